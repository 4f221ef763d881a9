package cli

import (
	"cmp"

	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

// isPlugin reports whether Helm has started us. It then keeps its own flags, and passes them in the environment.
func (a *app) isPlugin() bool { return a.Getenv("HELM_PLUGIN_NAME") == "vsphere" }

func (a *app) useHelmSettings(access *kube.Access) {
	o := &access.Overrides
	o.CurrentContext = cmp.Or(o.CurrentContext, a.Getenv("HELM_KUBECONTEXT"))
	o.AuthInfo.Token = a.Getenv("HELM_KUBETOKEN")
	o.AuthInfo.Impersonate = a.Getenv("HELM_KUBEASUSER")
	o.AuthInfo.ImpersonateGroups = driverconf.SplitList(a.Getenv("HELM_KUBEASGROUPS"))
	o.ClusterInfo.Server = a.Getenv("HELM_KUBEAPISERVER")
	o.ClusterInfo.CertificateAuthority = a.Getenv("HELM_KUBECAFILE")
	o.ClusterInfo.TLSServerName = a.Getenv("HELM_KUBETLS_SERVER_NAME")
	o.ClusterInfo.InsecureSkipTLSVerify = a.Getenv("HELM_KUBEINSECURE_SKIP_TLS_VERIFY") == "true"
}

// namespace returns the namespace that the user chose for both drivers, or "".
//
// Helm always sets HELM_NAMESPACE, so only one that differs from the context's can have come from -n.
func (a *app) namespace() string {
	if a.flags.namespace != "" || !a.isPlugin() {
		return a.flags.namespace
	}
	if namespace := a.Getenv("HELM_NAMESPACE"); namespace != a.access().ContextNamespace() {
		return namespace
	}
	return ""
}

func (a *app) explainNamespaces(cpi, csi string) {
	if !a.isPlugin() {
		return
	}
	if a.namespace() != "" {
		a.ui.Say("Both drivers go to the namespace %s, from Helm's -n. Leave that out to use the profile's namespaces.", a.namespace())
		return
	}
	a.ui.Say("The CPI goes to the namespace %s and the CSI driver to %s. For another, pass -n NAME; for the context's own (%s), set cpi.namespace and csi.namespace.",
		cpi, csi, a.access().ContextNamespace())
}
