package evidence

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// Fleet is what the checks across clusters read. It is never saved.
type Fleet struct {
	Claims []Claim
	// Identities has a text for each vCenter's address that has answered. It is equal for two addresses of one vCenter.
	Identities map[string]string
	// Registered has an entry for each vCenter whose disks were listed. It is nil if none was to be.
	Registered []RegisteredDisks
}

// Claim is what one cluster takes for its own in vCenter.
type Claim struct {
	// Cluster is its name in the fleet.
	Cluster string
	// ClusterID is empty if it has no CSI driver, or if Unseen hides it.
	ClusterID string
	// VCenters are the CSI driver's, by their canonical address.
	VCenters []string
	// DiskIDs are those of its PVs.
	DiskIDs []string
	// Unseen is true if the cluster could not be read. The rest is then what its vsphere.yaml says, if it has one.
	Unseen bool
}

// RegisteredDisks is all that Cloud Native Storage has in one vCenter.
type RegisteredDisks struct {
	Address string
	Disks   Part[[]Disk]
}

// Claim returns that of the live CSI driver.
func (c *Cluster) Claim() Claim {
	claim := Claim{
		ClusterID: c.Facts("").CSI.ClusterID,
		DiskIDs:   slices.Collect(maps.Keys(c.PVsByDisk())),
		Unseen:    cmp.Or(c.Installed.Gap(), c.KeptIDs.Gap()) != nil,
	}

	if csi := c.Driver(driver.CSI); csi != nil {
		claim.Unseen = claim.Unseen || !csi.Config.Value.Parses()

		for _, vc := range csi.Config.Value.Settings.VCenters {
			claim.VCenters = append(claim.VCenters, config.VCenter{Server: vc.Server, Port: vc.Port}.CanonicalAddress())
		}
	}

	return claim
}

// VCenterOf returns a text that is equal for all addresses of one vCenter, as far as that was seen.
func (f *Fleet) VCenterOf(address string) string { return cmp.Or(f.Identities[address], address) }

// SharedID is a cluster ID that several clusters have on one vCenter.
type SharedID struct {
	ClusterID, Address string
	Clusters           []string
}

// SharedIDs lists them in the order of the claims.
func (f *Fleet) SharedIDs() []SharedID {
	type registration struct{ clusterID, vcenter string }

	var all []SharedID

	index := map[registration]int{}

	for _, claim := range f.Claims {
		for _, address := range claim.VCenters {
			key := registration{clusterID: claim.ClusterID, vcenter: f.VCenterOf(address)}

			if _, isListed := index[key]; !isListed {
				index[key] = len(all)
				all = append(all, SharedID{ClusterID: claim.ClusterID, Address: address})
			}

			if shared := &all[index[key]]; !slices.Contains(shared.Clusters, claim.Cluster) {
				shared.Clusters = append(shared.Clusters, claim.Cluster)
			}
		}
	}

	return slices.DeleteFunc(all, func(s SharedID) bool { return s.ClusterID == "" || len(s.Clusters) < 2 })
}
