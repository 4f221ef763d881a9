package driverconf

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
)

// The CSI driver takes no more of these.
const mostVCenters, mostCategories = 5, 5

// Flaw is a value that is missing or wrong, so that the driver exits at start.
type Flaw struct {
	// Cause is a clause that names the driver's own key.
	Cause string
	// Variable is the one from which the CSI driver would take the missing value instead, if there is one. The CPI
	// validates its file before it reads any.
	Variable string
}

func flaw(format string, args ...any) Flaw { return Flaw{Cause: fmt.Sprintf(format, args...)} }

// loginFlaws lists the parts of a login that neither a vCenter's section nor the global one has.
func loginFlaws(vc config.VCenter) []Flaw {
	const missing = " is empty or missing for "

	var flaws []Flaw

	if vc.Username == "" {
		flaws = append(flaws, Flaw{Cause: "user" + missing + vc.Server, Variable: "VSPHERE_USER"})
	}

	if vc.Password == "" {
		flaws = append(flaws, Flaw{Cause: "password" + missing + vc.Server, Variable: "VSPHERE_PASSWORD"})
	}

	return flaws
}

// csiFlaws follows the CSI driver's validateConfig, apart from the user's domain and the cluster ID.
func csiFlaws(cfg config.Config, file iniFile) []Flaw {
	var flaws []Flaw

	for _, vc := range cfg.VCenters {
		flaws = append(flaws, loginFlaws(vc)...)
	}

	if len(cfg.VCenters) > mostVCenters {
		flaws = append(flaws, flaw("it has %d vCenters, which is more than %d", len(cfg.VCenters), mostVCenters))
	}

	for _, name := range slices.Sorted(maps.Keys(file.NetPermissions)) {
		access := file.NetPermissions[name].Permissions
		if !slices.Contains([]string{"", "READ_WRITE", "READ_ONLY", "NO_ACCESS"}, access) {
			flaws = append(flaws,
				flaw("permissions in [NetPermissions %q] is not READ_WRITE, READ_ONLY or NO_ACCESS", name))
		}
	}

	return append(flaws, file.topologyFlaws()...)
}

func (f iniFile) topologyFlaws() []Flaw {
	var flaws []Flaw

	categories := SplitList(f.Labels.Categories)
	hasOldKeys := strings.TrimSpace(f.Labels.Region+f.Labels.Zone) != ""

	switch {
	case len(categories) == 0 && len(f.VirtualCenter) > 1:
		flaws = append(flaws, flaw("topology-categories is empty or missing, though it has several vCenters"))
	case len(categories) > 0 && hasOldKeys:
		flaws = append(flaws, flaw("it has region or zone beside topology-categories"))
	case len(categories) > mostCategories:
		flaws = append(flaws, flaw("topology-categories has more than %d", mostCategories))
	}

	domains := []string{"topology.kubernetes.io", "failure-domain.beta.kubernetes.io", "topology.csi.vmware.com"}

	for _, name := range slices.Sorted(maps.Keys(f.TopologyCategory)) {
		domain, _, _ := strings.Cut(f.TopologyCategory[name].Label, "/")
		if !slices.Contains(domains, domain) {
			flaws = append(flaws, flaw("label in [TopologyCategory %q] is missing, or under none of %s",
				name, strings.Join(domains, ", ")))
		}
	}

	return flaws
}

// cpiLoginFlaws is for the vCenters whose login is nowhere else.
func (c *Conf) cpiLoginFlaws() []Flaw {
	namesDirectory := func(setting string) bool {
		return setting == "global.secretsDirectory" || strings.HasSuffix(setting, " secrets-directory")
	}

	if slices.ContainsFunc(c.Unsupported, namesDirectory) {
		return nil
	}

	var flaws []Flaw

	for _, vc := range c.Config.VCenters {
		if _, hasSecret := c.Secrets[vc.Server]; !hasSecret {
			flaws = append(flaws, loginFlaws(vc)...)
		}
	}

	return flaws
}

// cpiServerFlaws is for YAML, in which the name of a vCenter's section does not stand in for its server.
func cpiServerFlaws(withoutServer []string) []Flaw {
	var flaws []Flaw

	for _, name := range withoutServer {
		flaws = append(flaws, flaw("server is empty or missing under vcenter.%s", name))
	}

	return flaws
}

func sectionsWithoutServer(sections map[string]Login) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(sections)), func(name string) bool {
		return sections[name].Server != ""
	})
}
