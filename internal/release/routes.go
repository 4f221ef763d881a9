package release

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// lostRoutes warns where the new pods would go to the internet or to vCenter directly, and the old ones do not.
// Either may be what the user wants, and we cannot tell whether the nodes have that route.
func (s succession) lostRoutes(settings *config.Config) (warnings []string) {
	if s.after == nil {
		return nil
	}

	for _, private := range registriesOf(s.before) {
		for _, public := range registriesOf(s.after) {
			if kubeapi.IsPublicRegistry(private) || !kubeapi.IsPublicRegistry(public) || slices.Contains(registriesOf(s.before), public) {
				continue
			}

			warnings = append(warnings, fmt.Sprintf("the %s's images come from the private registry %s, and would now come "+
				"from the public %s; if the nodes cannot pull from there, set images.registry, and mirror what this prints: "+
				"vsphere-install images", s.before.Role.Driver().Title(), private, public))
		}
	}

	was, is := kubeapi.ProxyEnvOf(s.before.Main), kubeapi.ProxyEnvOf(s.after.Main)
	proxied := slices.ContainsFunc(settings.VCenters, func(vc config.VCenter) bool { return !was.Bypasses(vc.Address()) })

	if was.HTTPS.IsSet() && proxied && !is.HTTPS.IsSet() && !s.before.Role.IsNodePlugin() {
		warnings = append(warnings, fmt.Sprintf("the %s reaches vCenter through HTTPS_PROXY, and would now connect directly; "+
			"if its pods cannot, set proxy", s.before.Role))
	}

	return warnings
}

func registriesOf(w *driver.Workload) (hosts []string) {
	for _, container := range w.Pod.Spec.Containers {
		hosts = appendNew(hosts, strings.ToLower(kubeapi.RegistryOf(container.Image)))
	}

	return hosts
}
