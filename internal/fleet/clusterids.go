package fleet

import (
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// registration is a cluster ID on one vCenter. Two clusters that share one would unregister each other's volumes.
type registration struct{ clusterID, vcenter string }

// refuseSharedClusterIDs fails each planned member that shares a registration with another.
func refuseSharedClusterIDs(members []*Member) {
	planned := slices.DeleteFunc(slices.Clone(members), func(m *Member) bool { return m.plan == nil })

	holders := map[registration][]*Member{}

	for _, m := range planned {
		for _, own := range registrationsOf(m.plan.Config) {
			holders[own] = append(holders[own], m)
		}
	}

	for _, m := range planned {
		m.Err = refuseSharedClusterID(m, holders)
	}
}

// refuseSharedClusterID names the first other member that holds one of a member's registrations, or returns nil.
func refuseSharedClusterID(m *Member, holders map[registration][]*Member) error {
	cfg := m.plan.Config

	for _, own := range registrationsOf(cfg) {
		for _, other := range holders[own] {
			if other == m {
				continue
			}

			return cfg.Problem("clusterID", "the cluster %s also has the ID %q on %s, and they would unregister "+
				"each other's volumes", other.Name, own.clusterID, own.vcenter).
				WithFix("give the newer one its own")
		}
	}

	return nil
}

// registrationsOf spells each vCenter in one way, since DNS ignores case and a final dot.
func registrationsOf(cfg *config.Config) []registration {
	if !cfg.Installs(driver.CSI) || cfg.ClusterID == "" {
		return nil
	}

	var registrations []registration

	for _, vc := range cfg.VCenters {
		vc.Server = strings.TrimSuffix(strings.ToLower(vc.Server), ".")
		registrations = append(registrations, registration{clusterID: cfg.ClusterID, vcenter: vc.Address()})
	}

	return registrations
}
