package golden

import (
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/http/httpproxy"
	corev1 "k8s.io/api/core/v1"
)

const withProxy = "proxy: {https: 'http://proxy.example.com:3128', noProxy: [.direct.example.com]}"

// proxied returns the containers that have HTTPS_PROXY, by name.
func (r rendered) proxied() map[string]corev1.Container {
	found := map[string]corev1.Container{}

	for _, w := range r.workloads().Workloads {
		for _, c := range w.Pod.Spec.Containers {
			if slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == "HTTPS_PROXY" }) {
				found[c.Name] = c
			}
		}
	}

	return found
}

// usesProxy reports whether Go's client in a container sends a host's traffic to a proxy. Like the kubelet, it
// expands each variable from the earlier ones and from the address of the Service "kubernetes".
func usesProxy(c corev1.Container, serviceIP, host string) bool {
	env := map[string]string{"KUBERNETES_SERVICE_HOST": serviceIP}
	for _, v := range c.Env {
		env[v.Name] = strings.ReplaceAll(v.Value, "$(KUBERNETES_SERVICE_HOST)", env["KUBERNETES_SERVICE_HOST"])
	}

	rules := httpproxy.Config{HTTPSProxy: env["HTTPS_PROXY"], NoProxy: env["NO_PROXY"]}

	return must(rules.ProxyFunc()(&url.URL{Scheme: "https", Host: net.JoinHostPort(host, "443")})) != nil
}

func TestOnlyVCenterGoesThroughTheProxy(t *testing.T) {
	containers := mustRender(t, newest, vcenters(""), withProxy, "csi: {windows: {enabled: true}}").proxied()

	want := []string{"vsphere-cloud-controller-manager", "vsphere-csi-controller", "vsphere-syncer"}
	if got := slices.Sorted(maps.Keys(containers)); !slices.Equal(got, want) {
		t.Fatalf("the proxy is set in %q, want %q", got, want)
	}

	for name, c := range containers {
		for _, api := range []string{"10.43.0.1", "fd00:10:96::1"} {
			if usesProxy(c, api, api) || usesProxy(c, api, "vc.direct.example.com") || !usesProxy(c, api, "vc0") {
				t.Errorf("%s routes wrongly beside the API server %s: %v", name, api, c.Env)
			}
		}
	}
}

func TestTheUsersAPIAddressStaysOffTheProxy(t *testing.T) {
	const env = "cpi: {env: [{name: KUBERNETES_SERVICE_HOST, value: api.example.com}]}"

	cpi := mustRender(t, newest, vcenters(""), withProxy, env).proxied()["vsphere-cloud-controller-manager"]
	if !usesProxy(cpi, "10.43.0.1", "vc0") || usesProxy(cpi, "10.43.0.1", "api.example.com") {
		t.Errorf("the env is %v", cpi.Env)
	}
}

func TestAProxyLoginComesFromASecret(t *testing.T) {
	const env = "cpi: {env: [{name: HTTPS_PROXY, valueFrom: {secretKeyRef: {name: proxy, key: url}}}]}"

	text := mustRender(t, newest, vcenters(""), withProxy, env, "csi: {enabled: false}").text()
	contains(t, text, "secretKeyRef", "$(KUBERNETES_SERVICE_HOST),.direct.example.com", "!proxy.example.com")
}

// The chart must accept a thumbprint exactly where Go's own rules send the connection past the proxy.
func TestAThumbprintNeedsADirectConnection(t *testing.T) {
	for server, entries := range map[string][]string{
		"VC.example.com": {
			"vc.example.com", "Example.com", ".example.com", "*.example.com", "*", "vc.example.com:443",
			"vc.example.com:8443", "ample.com", ".vc.example.com",
		},
		"192.0.2.5":   {"192.0.2.5", "2.5"},
		"2001:db8::5": {"2001:db8::5", "[2001:db8::5]:443", "2001:db8::6"},
	} {
		for _, entry := range sample(entries, 2) {
			_, err := tryRender(newest, "csi: {enabled: false}",
				vcenters(fmt.Sprintf("server: %q, %s", server, thumbprint("AA", sha1Length))),
				fmt.Sprintf("proxy: {https: 'proxy:3128', noProxy: [%q]}", entry))

			env := []corev1.EnvVar{{Name: "HTTPS_PROXY", Value: "proxy:3128"}, {Name: "NO_PROXY", Value: entry}}

			want := "<nil>"
			if usesProxy(corev1.Container{Env: env}, "", server) {
				want = "vcenters[0].thumbprint: the drivers ignore a thumbprint behind a proxy"
			}

			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s with %s in noProxy gives %v, want %s", server, entry, err, want)
			}
		}
	}
}

func TestPlainHelmAndTheProxy(t *testing.T) {
	for name, c := range map[string]struct{ chart, file, want string }{
		"the CPI":         {"cpi", "{}", "$(KUBERNETES_SERVICE_HOST),.direct.example.com"},
		"the CSI driver":  {"csi", "{}", "$(KUBERNETES_SERVICE_HOST),.direct.example.com"},
		"a login":         {"cpi", "proxy: {https: 'http://me:hunter2@proxy'}", "proxy.https: it holds a login"},
		"a reference":     {"csi", "proxy: {https: '$(hunter2)'}", "proxy.https: it is not a proxy's URL"},
		"a thumbprint":    {"csi", vcenters(thumbprint("AA", sha1Length)), "add vc0 itself to proxy.noProxy"},
		"own NO_PROXY":    {"csi", "csi: {controller: {env: [{name: no_proxy}]}}", "csi.controller.env: its no_proxy"},
		"own https_proxy": {"cpi", "cpi: {env: [{name: https_proxy}]}", "cpi.env: its https_proxy competes"},
	} {
		for _, major := range helmMajors() {
			t.Run(name+" with Helm "+major, func(t *testing.T) {
				t.Parallel()

				layers := []string{testdata("base.yaml"), newest, vcenters(""), withProxy, c.file}
				out, _ := helm(t, major, layers, "template", "../charts/vsphere-"+c.chart)
				contains(t, out, c.want, "!hunter2")
			})
		}
	}
}
