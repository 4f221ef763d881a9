package verify

import (
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// tunnelTo is a proxy that needs a login, and leads every CONNECT to one server on loopback.
func tunnelTo(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("me:secret")) {
			w.WriteHeader(http.StatusProxyAuthRequired)

			return
		}

		server, err := new(net.Dialer).DialContext(r.Context(), "tcp", address)
		if err != nil {
			return
		}
		defer server.Close()

		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()

		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")

		go func() { _, _ = io.Copy(server, client) }()

		_, _ = io.Copy(client, server)
	}
}

// probeHere runs a probe's own command with this machine's curl, and judges the result.
func probeHere(t *testing.T, p probe) string {
	t.Helper()

	dir, pod := t.TempDir(), testSandbox().probePod("test", p)
	if err := os.WriteFile(filepath.Join(dir, "ca.pem"), []byte(p.vcenter.CA), 0o600); err != nil {
		t.Fatal(err)
	}

	// As a webhook might, this adds a proxy that the driver does not have.
	env := []string{"HTTPS_PROXY=127.0.0.1:1", "https_proxy=" + p.proxy()}
	for _, variable := range pod.Spec.Containers[0].Env {
		if variable.Name == "no_proxy" {
			env = append(env, "no_proxy="+variable.Value)
		}
	}

	seen, err := p.judge(runHere(t, pod, dir, env, "/settings", dir))
	if ended, ok := errors.AsType[*outcome](err); ok {
		return string(ended.status) + ": " + ended.message + ": " + ended.quoted
	}

	return "pass: " + seen
}

func TestProbe(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()

	proxy := httptest.NewServer(tunnelTo(server.Listener.Addr().String()))
	defer proxy.Close()

	var (
		port        = int(netip.MustParseAddrPort(server.Listener.Addr().String()).Port())
		ca          = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
		thumbprints = thumbprintsOf(server.Certificate())
		withLogin   = "me:secret@" + proxy.Listener.Addr().String()
	)

	direct := func(trust config.Trust) probe {
		return probe{vcenter: config.VCenter{Server: "127.0.0.1", Port: port, Trust: trust}}
	}

	// The name is in the server's certificate, and only the proxy is told of it.
	proxied := func(url string, trust config.Trust) probe {
		return probe{
			Vantage: collect.Vantage{Proxy: kubeapi.ProxyEnv{HTTPS: kubeapi.Variable{Value: url}}},
			vcenter: config.VCenter{Server: "example.com", Trust: trust},
		}
	}

	for name, c := range map[string]struct {
		probe probe
		want  []string
	}{
		"its CA":             {direct(config.Trust{CA: ca}), []string{"pass", "directly", "is trusted"}},
		"another CA":         {direct(config.Trust{CA: lab.NewAuthority().PEM}), []string{"fail", "curl: (60)"}},
		"no trust":           {direct(config.Trust{}), []string{"fail", "is not trusted"}},
		"insecure":           {direct(config.Trust{Insecure: true}), []string{"pass", "not to verify"}},
		"its SHA-1":          {direct(config.Trust{Thumbprint: thumbprints[0]}), []string{"pass", "the thumbprint"}},
		"its SHA-256":        {direct(config.Trust{Thumbprint: thumbprints[1]}), []string{"pass", "the thumbprint"}},
		"another thumbprint": {direct(config.Trust{Thumbprint: "AA"}), []string{"fail", thumbprints[0]}},
		"a closed port": {
			probe{vcenter: config.VCenter{Server: "127.0.0.1", Port: 1}}, []string{"fail: cannot reach", "curl: (7)"},
		},
		"a proxy": {proxied(withLogin, config.Trust{CA: ca}), []string{"pass", "through the proxy"}},
		"a proxy that wants a login": {
			proxied(proxy.URL, config.Trust{CA: ca}), []string{"fail: cannot reach", "407"},
		},
		"a thumbprint behind a proxy": {
			proxied(withLogin, config.Trust{Thumbprint: thumbprints[0]}), []string{"fail", "ignore a thumbprint"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.probe.Role = driver.RoleCPI
			got := probeHere(t, c.probe)

			for _, part := range c.want {
				if !strings.Contains(got, part) {
					t.Errorf("%q lacks %q", got, part)
				}
			}
		})
	}
}

func TestACertificateThatCurlDistrusts(t *testing.T) {
	var (
		sha1Pin   = config.Trust{Thumbprint: strings.Repeat("AA:", 19) + "AA"}
		sha256Pin = config.Trust{Thumbprint: strings.Repeat("AA:", 31) + "AA"}
		both      = config.Trust{Thumbprint: sha1Pin.Thumbprint, CA: "another"}

		cpi = collect.Vantage{Role: driver.RoleCPI, Version: "1.30.0"}
		csi = collect.Vantage{Role: driver.RoleController, Version: "3.1.2"}
	)

	// No certificate is reported, as with an old curl. So a thumbprint that the driver would use cannot be judged.
	for name, c := range map[string]struct {
		vantage collect.Vantage
		trust   config.Trust
		want    Status
	}{
		"a thumbprint":                  {csi, sha1Pin, Skipped},
		"SHA-256, and a new driver":     {cpi, sha256Pin, Skipped},
		"SHA-256, and an old driver":    {csi, sha256Pin, Fail},
		"a CA too, and the CPI":         {cpi, both, Skipped},
		"a CA too, and the CSI driver":  {csi, both, Fail},
		"no trust":                      {csi, config.Trust{}, Fail},
		"roots that come from its node": {collect.Vantage{HasHiddenRoots: true}, config.Trust{}, Skipped},
	} {
		p := probe{Vantage: c.vantage, vcenter: config.VCenter{Trust: c.trust}}

		_, err := p.judge(result{text: "certificate=\ndistrust=curl: (60)\nstatus=200\n"})
		if ended, _ := errors.AsType[*outcome](err); ended == nil || ended.status != c.want {
			t.Errorf("%s: got %+v", name, ended)
		}
	}
}
