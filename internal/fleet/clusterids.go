package fleet

import (
	"cmp"
	"errors"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/ops"
)

// registration is a cluster ID on one vCenter. Two clusters that share one would unregister each other's volumes.
type registration struct{ clusterID, vcenter string }

// refuseSharedClusterIDs fails each member that shares a registration with another. It takes their settings from
// settingsOf, which returns nil for a member that has none.
func refuseSharedClusterIDs(members []*Member, settingsOf func(*Member) *config.Config) {
	holders := map[registration][]*Member{}

	for _, m := range members {
		for _, own := range registrationsOf(settingsOf(m)) {
			holders[own] = append(holders[own], m)
		}
	}

	for _, m := range healthy(members) {
		m.Err = refuseSharedClusterID(m, settingsOf(m), holders)
	}
}

// refuseSharedClusterID names the first other member that holds one of a member's registrations, or returns nil.
func refuseSharedClusterID(m *Member, cfg *config.Config, holders map[registration][]*Member) error {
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

func registrationsOf(cfg *config.Config) []registration {
	if cfg == nil || !cfg.Installs(driver.CSI) || cfg.ClusterID == "" {
		return nil
	}

	var registrations []registration
	for _, vc := range cfg.VCenters {
		registrations = append(registrations, registration{clusterID: cfg.ClusterID, vcenter: vc.CanonicalAddress()})
	}

	return registrations
}

// claimOf completes what was seen of a member's cluster with what its file says. seen is nil if the member has failed.
func claimOf(m *Member, seen *evidence.Claim) evidence.Claim {
	claim := ptr.Deref(seen, evidence.Claim{Unseen: !errors.Is(m.Err, ops.ErrNoDriver)})
	claim.Cluster = m.Name

	if claim.ClusterID != "" && len(claim.VCenters) > 0 {
		return claim
	}

	for _, own := range registrationsOf(m.config) {
		claim.ClusterID = cmp.Or(claim.ClusterID, own.clusterID)
		claim.VCenters = append(claim.VCenters, own.vcenter)
	}

	return claim
}

// claimsOf returns one for each cluster. others are the members that Only leaves out, of which only the files are
// known.
func claimsOf[T any](outcomes []Outcome[T], others []*Member, seenIn func(*T) *evidence.Claim) []evidence.Claim {
	var claims []evidence.Claim

	// A context that only repeats another has no claim of its own.
	hasContext := map[kube.Endpoint]bool{}

	for _, o := range outcomes {
		if hasContext[o.endpoint] {
			continue
		}

		if o.isOnlyContext() && !o.isOffline() {
			hasContext[o.endpoint] = true
		}

		var seen *evidence.Claim
		if o.Value != nil {
			seen = seenIn(o.Value)
		}

		claims = append(claims, claimOf(o.Member, seen))
	}

	for _, m := range others {
		if claim := claimOf(m, nil); claim.ClusterID != "" {
			claims = append(claims, claim)
		}
	}

	return claims
}
