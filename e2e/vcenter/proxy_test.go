package vcenter_test

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// Go sends nothing for loopback through a proxy. Only the tests' proxy is given this name, and it does not look it up.
const proxiedServer = "vcenter.invalid"

// tunnel is a proxy that connects every request to the site's vCenter.
func (s *site) tunnel(w http.ResponseWriter, r *http.Request) {
	vc, err := new(net.Dialer).DialContext(r.Context(), "tcp", s.address())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer func() { _ = vc.Close() }()

	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer func() { _ = client.Close() }()

	// Each of these ends when either side closes, which the test then sees for itself.
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(client, vc) }()
	_, _ = io.Copy(vc, client)
}

func TestThroughAProxy(t *testing.T) {
	const password = "pr0xy-secret"
	refusing := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusProxyAuthRequired) }

	for name, test := range map[string]struct {
		cert *tls.Certificate
		// handler is a tunnel if it is nil.
		handler http.HandlerFunc
		renewed bool
		// want are parts of the error.
		want []string
	}{
		"http":  {},
		"https": {cert: companyCA.Issue(nextYear())},
		"https, with a certificate that is not trusted": {
			cert: lab.NewAuthority().Issue(nextYear()),
			want: []string{"HTTPS_PROXY", "add the proxy's CA"},
		},
		"https, to a vCenter that does not match its pin": {
			cert: companyCA.Issue(nextYear()), renewed: true,
			want: []string{"HTTPS_PROXY", "does not match the configured thumbprint"},
		},
		"refusing": {
			handler: refusing,
			want:    []string{"HTTPS_PROXY", "Proxy Authentication Required", "add vcenter.invalid to NO_PROXY"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)

			target := config.VCenter{Server: proxiedServer, Trust: config.Trust{Thumbprint: s.vc.Thumbprint()}}
			if test.renewed {
				s.vc.Renew(nextYear())
			}

			if test.handler == nil {
				test.handler = s.tunnel
			}

			proxy := s.serve(test.cert, test.handler)
			proxy.User = url.UserPassword("me", password)
			t.Setenv("HTTPS_PROXY", proxy.String())
			t.Setenv("NO_PROXY", "")
			t.Setenv("no_proxy", "")

			client, err := vcenter.Dial(t.Context(), target, time.Minute)
			if test.want == nil {
				s.must(err)
				account := config.Account{Username: lab.Username, Password: lab.Password}
				session, err := client.Login(t.Context(), account)
				s.must(err)
				session.Close(t.Context())

				return
			}

			if err == nil || strings.Contains(err.Error(), password) {
				t.Fatalf("want an error without the password, got %v", err)
			}
			s.contains(err.Error(), append(test.want, proxy.Host)...)
		})
	}
}
