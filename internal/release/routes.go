package release

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// lostRouteWarnings tell where the new pods would go to the internet or to vCenter directly, and the old ones do not.
// Either may be what the user wants, and we cannot tell whether the nodes have that route.
func (c workloadChange) lostRouteWarnings(vcenters []config.VCenter) []string {
	if c.after == nil {
		return nil
	}

	warnings := c.publicRegistryWarnings()

	if c.losesProxy(vcenters) {
		warnings = append(warnings, fmt.Sprintf("the %s reaches vCenter through HTTPS_PROXY, "+
			"and would now connect directly; if its pods cannot, set proxy", c.before.Role))
	}

	return warnings
}

func (c workloadChange) publicRegistryWarnings() []string {
	before := registriesOf(c.before)

	oldPrivate := slices.DeleteFunc(slices.Clone(before), kubeapi.IsPublicRegistry)
	newPublic := slices.DeleteFunc(registriesOf(c.after), func(registry string) bool {
		return !kubeapi.IsPublicRegistry(registry) || slices.Contains(before, registry)
	})

	var warnings []string

	for _, private := range oldPrivate {
		for _, public := range newPublic {
			warnings = append(warnings, fmt.Sprintf("the %s's images come from the private registry %s, "+
				"and would now come from the public %s; if the nodes cannot pull from there, set images.registry, "+
				"and mirror what this prints:\n  vsphere-install images",
				c.before.Role.Driver().Noun(), private, public))
		}
	}

	return warnings
}

// losesProxy is false for a node plugin, which does not talk to vCenter.
func (c workloadChange) losesProxy(vcenters []config.VCenter) bool {
	before, after := kubeapi.ProxyEnvOf(c.before.Main), kubeapi.ProxyEnvOf(c.after.Main)
	if c.before.Role.IsNodePlugin() || !before.HTTPS.IsSet() || after.HTTPS.IsSet() {
		return false
	}

	return slices.ContainsFunc(vcenters, func(vc config.VCenter) bool { return !before.Bypasses(vc.Address()) })
}

func registriesOf(w *driver.Workload) []string {
	var hosts []string
	for _, container := range w.Pod.Spec.Containers {
		hosts = appendMissing(hosts, strings.ToLower(kubeapi.RegistryOf(container.Image)))
	}

	return hosts
}
