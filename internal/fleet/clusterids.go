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

// refuseSharedClusterIDs fails each member that has the same cluster ID as another on one vCenter, since they would
// unregister each other's volumes. It takes their settings from settingsOf, which returns nil for a member without any.
func refuseSharedClusterIDs(members []*Member, settingsOf func(*Member) *config.Config) {
	var configured evidence.Fleet

	byName := map[string]*Member{}

	for _, m := range members {
		byName[m.Name] = m
		configured.Claims = append(configured.Claims, configuredClaim(m.Name, settingsOf(m)))
	}

	for _, shared := range configured.SharedIDs() {
		for _, name := range shared.Clusters {
			if m := byName[name]; m.Err == nil {
				m.Err = settingsOf(m).Problem("clusterID", "the cluster %s also has the ID %q on %s, and they would "+
					"unregister each other's volumes", otherHolder(shared, name), shared.ClusterID, shared.Address).
					WithFix("give the newer one its own")
			}
		}
	}
}

// otherHolder returns the first cluster that shares an ID with the named one.
func otherHolder(shared evidence.SharedID, name string) string {
	if shared.Clusters[0] == name {
		return shared.Clusters[1]
	}

	return shared.Clusters[0]
}

// configuredClaim returns what a cluster's settings take for its own in vCenter. cfg may be nil.
func configuredClaim(cluster string, cfg *config.Config) evidence.Claim {
	claim := evidence.Claim{Cluster: cluster}
	if cfg == nil || !cfg.Installs(driver.CSI) || cfg.ClusterID == "" {
		return claim
	}

	claim.ClusterID = cfg.ClusterID
	for _, vc := range cfg.VCenters {
		claim.VCenters = append(claim.VCenters, vc.CanonicalAddress())
	}

	return claim
}

// claimOf completes what was seen of a member's cluster with what its file says. seen is nil if the member has failed.
func claimOf(m *Member, seen *evidence.Claim) evidence.Claim {
	claim := ptr.Deref(seen, evidence.Claim{Unseen: !errors.Is(m.Err, ops.ErrNoDriver)})
	claim.Cluster = m.Name

	if claim.ClusterID != "" && len(claim.VCenters) > 0 {
		return claim
	}

	configured := configuredClaim(m.Name, m.config)
	claim.ClusterID = cmp.Or(claim.ClusterID, configured.ClusterID)
	claim.VCenters = append(claim.VCenters, configured.VCenters...)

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
