package volumes

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// judgeOwnership is for a disk to which nothing refers. It asks whether the disk is this cluster's, and returns the
// zero verdict if so.
func (s *site) judgeOwnership(d disk) verdict {
	switch {
	case len(d.clusterIDs) == 0:
		return verdict{Unclaimed, "CNS has it under no cluster, so it may be the retained data of any"}
	case !s.OwnsClusterID:
		return verdict{Unclaimed, "only vsphere.yaml says that the cluster ID " + s.ClusterID + " is this cluster's"}
	case !s.ClusterCreated.Seen:
		return unknownFor(s.ClusterCreated.Gap())
	case s.predatesCluster(d):
		return verdict{Unclaimed, "it is older than this cluster, so it may be the data of an earlier one with the " +
			"same cluster ID, and wait for a restore"}
	default:
		return s.twin
	}
}

func (s *site) otherClusterIDsOf(d disk) []string {
	return slices.DeleteFunc(slices.Clone(d.clusterIDs), func(id string) bool { return id == s.ClusterID })
}

// otherClustersAmong sums up the disks of each other cluster ID, sorted by that.
func (s *site) otherClustersAmong(disks []disk) []OtherCluster {
	byID := map[string]OtherCluster{}

	for _, d := range disks {
		for _, id := range s.otherClusterIDsOf(d) {
			sum := byID[id]
			sum.ClusterID, sum.Disks, sum.Bytes = id, sum.Disks+1, sum.Bytes+d.bytes()

			if len(d.holders) > 0 {
				sum.Attached++
			}

			byID[id] = sum
		}
	}

	byClusterID := func(a, b OtherCluster) int { return cmp.Compare(a.ClusterID, b.ClusterID) }

	return slices.SortedFunc(maps.Values(byID), byClusterID)
}

// predatesCluster compares both the dates and the ages, so that it takes two wrong clocks to miss such a disk.
func (s *site) predatesCluster(d disk) bool {
	age, gap := d.age()
	if gap != nil {
		return false
	}

	created := s.ClusterCreated.Value

	return d.stored.Created.Before(created) || age > s.Time.Sub(created)
}

// lookForTwin looks for a disk under the cluster's ID on a VM that is no ready node. A disk with a PV counts too: a
// copy of a cluster has the PVs of the original, and may have its nodes, which then are not ready.
func (s *site) lookForTwin() verdict {
	if s.Twin != "" {
		return verdict{Unclaimed, "the cluster " + s.Twin + " has the same cluster ID"}
	}

	if gap := s.Nodes.Gap(); gap != nil {
		return unknownFor(gap)
	}

	unseen := s.firstGap(func(vc *evidence.VCenterStorage) *evidence.Gap { return vc.ClusterDisks.Gap() })

	for _, vc := range s.VCenters {
		for _, id := range vc.ClusterDisks.Value {
			d := s.disk(id)

			if i := slices.IndexFunc(d.holders, func(h holder) bool { return !h.isReadyNode }); i >= 0 {
				return verdict{Unclaimed, "another cluster may have the same cluster ID: the VM " + d.holders[i].name +
					" is no ready node here, and holds a disk of that ID; if that is a backup proxy, list again later"}
			}

			mayBeOnHiddenVM := len(d.holders) == 0 && !d.isShare() && !s.hasVanished(d)
			if mayBeOnHiddenVM {
				unseen = cmp.Or(unseen, s.whyAttachmentUnseen(d))
			}
		}
	}

	if unseen != nil {
		return verdict{Unknown, "cannot tell whether another cluster has the same cluster ID: " + unseen.Err().Error()}
	}

	return verdict{}
}

// driversSnapshot matches the description that the CSI driver gives a snapshot, which has its VolumeSnapshot's UID.
var driversSnapshot = regexp.MustCompile(`^snapshot-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// judgeRetention is for a disk of this cluster. It asks whether someone may be keeping the disk on purpose, and
// returns the zero verdict if nothing suggests that.
func (s *site) judgeRetention(d disk) verdict {
	if !s.HasReadyController {
		return verdict{Unclaimed, "the CSI controller is not ready, so it may be the disk of a deleted PV with " +
			"Retain that the syncer has yet to unregister"}
	}

	for _, snapshot := range d.stored.Snapshots {
		switch {
		case snapshot.Description == "":
			return verdict{Unclaimed, "its snapshot " + snapshot.ID + " shows no description, and may be a backup"}
		case !driversSnapshot.MatchString(snapshot.Description):
			return verdict{Unclaimed, fmt.Sprintf("its snapshot %s, %q, is not the driver's, and may be a backup",
				snapshot.ID, snapshot.Description)}
		}
	}

	return verdict{}
}
