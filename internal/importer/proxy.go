package importer

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// vcenterClient is a workload that talks to vCenter, and the settings that are to replace it.
type vcenterClient struct {
	workload *driver.Workload
	pod      *config.Pod
}

// addProxy turns the clients' proxy variables into the key proxy. If one key cannot say what they do, each
// client keeps its variables.
func (im *importer) addProxy(clients []vcenterClient) {
	for _, client := range clients {
		im.noteProxiedThumbprints(client.workload)
	}

	env, shared := sharedProxy(clients)
	if !shared {
		for _, client := range clients {
			im.keepProxyVariables(client)
		}

		return
	}

	im.Config.Proxy = config.Proxy{HTTPS: withoutLogin(env), NoProxy: im.noProxyOf(env, clients[0].workload)}

	for _, client := range clients {
		if kubeapi.ProxyEnvOf(client.workload.Main).HasLogin() {
			im.dropProxyLogin(client.workload, "HTTPS_PROXY")
		}
	}
}

// sharedProxy returns the clients' variables, and whether all have the same and show them in full.
func sharedProxy(clients []vcenterClient) (first kubeapi.ProxyEnv, shared bool) {
	for i, client := range clients {
		env := kubeapi.ProxyEnvOf(client.workload.Main)
		if i == 0 {
			first = env
		}

		_, err := config.CleanProxyURL(withoutLogin(env))
		usable := err == nil && !env.HTTPS.Hidden && !env.NoProxy.Hidden

		same := withoutLogin(env) == withoutLogin(first) && slices.Equal(env.Exceptions(), first.Exceptions())
		if !usable || !same {
			return first, false
		}
	}

	return first, len(clients) > 0
}

func withoutLogin(env kubeapi.ProxyEnv) string {
	return redact.WithoutLogin(env.HTTPS.Value)
}

// noProxyOf returns the entries for proxy.noProxy.
func (im *importer) noProxyOf(env kubeapi.ProxyEnv, source *driver.Workload) []string {
	var entries []string

	for _, entry := range env.Exceptions() {
		_, err := config.CleanNoProxy(entry)

		switch {
		case entry == kubeapi.APIHostReference:
			continue // The charts add it.
		case err != nil:
			im.drop(source.String(), "an entry of NO_PROXY: "+err.Error())
		default:
			entries = appendNew(entries, entry)
		}
	}

	// The charts accept a thumbprint only if they see its vCenter here, and they cannot look into a subnet.
	for _, vc := range im.Config.VCenters {
		if vc.Thumbprint != "" && isIPAddress(vc.Server) && env.Bypasses(vc.Address()) {
			entries = appendNew(entries, vc.Server)
		}
	}

	return entries
}

func isIPAddress(server string) bool {
	_, err := netip.ParseAddr(server)

	return err == nil
}

// keepProxyVariables copies a client's proxy variables into its settings, but for those that hold a login.
func (im *importer) keepProxyVariables(client vcenterClient) {
	for _, v := range client.workload.Main.Env {
		switch {
		case !isProxyVariable(v.Name):
			continue
		case strings.Contains(v.Value, "@"):
			im.dropProxyLogin(client.workload, v.Name)
		default:
			client.pod.Env = append(client.pod.Env, v)
		}
	}
}

func (im *importer) dropProxyLogin(w *driver.Workload, variable string) {
	im.drop(w.String(), "the proxy's login in "+variable+"; put the URL into a Secret, and set "+variable+
		" from it with valueFrom in cpi.env and csi.controller.env")
}

// dropProxyVariables notes the variables of a node plugin, which does not talk to vCenter in our chart.
func (im *importer) dropProxyVariables(w *driver.Workload) {
	if kubeapi.ProxyEnvOf(w.Main).HTTPS.IsSet() {
		im.drop(w.String(), "its proxy variables, since the node plugin talks only to the API server")
	}
}

func (im *importer) noteProxiedThumbprints(w *driver.Workload) {
	env := kubeapi.ProxyEnvOf(w.Main)
	if !env.HTTPS.IsSet() || env.NoProxy.Hidden {
		return
	}

	for _, vc := range im.Config.VCenters {
		if vc.Thumbprint != "" && !env.Bypasses(vc.Address()) {
			im.fault(vc.Server, "the drivers ignore its thumbprint behind the proxy; replace thumbprint by caFile")
		}
	}
}

func isProxyVariable(name string) bool { return strings.HasSuffix(strings.ToUpper(name), "_PROXY") }
