package cli

import (
	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// pluginCommand is what the user types to run the Helm plugin.
const pluginCommand = "helm vsphere"

// isPlugin reports whether Helm has started us. It then keeps its own flags, and passes them in the environment.
func (a *app) isPlugin() bool { return a.Getenv("HELM_PLUGIN_NAME") == "vsphere" }

// helmDebugs reports whether Helm has started us, and was given --debug.
func (a *app) helmDebugs() bool { return a.isPlugin() && a.Getenv("HELM_DEBUG") == "true" }

// describeAsPlugin rewrites the help, so that it shows the commands as they are typed under Helm.
func (a *app) describeAsPlugin(root *cobra.Command) {
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: pluginCommand}

	for _, command := range append(root.Commands(), root) {
		command.Long = a.hints(command.Long)
		command.Example = a.hints(command.Example)
	}
}

// namedContext returns the context of --kube-context, whether we or Helm got that flag, or "".
func (a *app) namedContext() string {
	if a.flags.kubeContext != "" || !a.isPlugin() {
		return a.flags.kubeContext
	}

	return a.Getenv("HELM_KUBECONTEXT")
}

// helmsNamespace returns the namespace that Helm uses without -n. Helm knows nothing of kubeContext.
func (a *app) helmsNamespace() string {
	access := a.access()
	access.Overrides.CurrentContext = a.namedContext()

	return access.ContextNamespace()
}

// useHelmSettings applies those of Helm's flags that say how to reach the cluster.
func (a *app) useHelmSettings(access *kube.Access) {
	overrides := &access.Overrides

	user := &overrides.AuthInfo
	user.Token = a.Getenv("HELM_KUBETOKEN")
	user.Impersonate = a.Getenv("HELM_KUBEASUSER")
	user.ImpersonateGroups = driverconf.SplitList(a.Getenv("HELM_KUBEASGROUPS"))

	cluster := &overrides.ClusterInfo
	cluster.Server = a.Getenv("HELM_KUBEAPISERVER")
	cluster.CertificateAuthority = a.Getenv("HELM_KUBECAFILE")
	cluster.TLSServerName = a.Getenv("HELM_KUBETLS_SERVER_NAME")
	cluster.InsecureSkipTLSVerify = a.Getenv("HELM_KUBEINSECURE_SKIP_TLS_VERIFY") == "true"
}

// namespace returns the namespace that the user chose for both drivers, or "".
func (a *app) namespace() string {
	if a.flags.namespace != "" || !a.isPlugin() {
		return a.flags.namespace
	}

	// Helm always sets HELM_NAMESPACE, so only one that differs from the context's can have come from -n.
	namespace := a.Getenv("HELM_NAMESPACE")
	if namespace == a.helmsNamespace() {
		return ""
	}

	return namespace
}

// explainNamespaces tells a user of the Helm plugin where the drivers go, since Helm itself would use the context's
// namespace.
func (a *app) explainNamespaces(p profiles.Profile) {
	if !a.isPlugin() {
		return
	}

	if chosen := a.namespace(); chosen != "" {
		a.ui.Say("Both drivers go to the namespace %s, from Helm's -n. "+
			"Leave that out to use the profile's namespaces.", chosen)

		return
	}

	a.ui.Say("The CPI goes to the namespace %s and the CSI driver to %s. For another, pass -n NAME; "+
		"for the context's own (%s), set cpi.namespace and csi.namespace.",
		p.CPI.Namespace, p.CSI.Namespace, a.helmsNamespace())
}
