package volumes

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// verdict is a state, and why.
type verdict struct {
	state  State
	reason string
}

// unknownFor is the verdict of a guard that could not look.
func unknownFor(gap *evidence.Gap) verdict { return verdict{Unknown, gap.Err().Error()} }

// pvVolumes returns the wanted PVs of the driver, sorted by PVC.
func (s *site) pvVolumes(isWanted func(evidence.SurveyedPV) bool) []Volume {
	volumes := []Volume{}

	for _, pv := range s.PVs {
		if !pv.OfOtherDriver && isWanted(pv) {
			volumes = append(volumes, s.pvVolume(pv))
		}
	}

	slices.SortFunc(volumes, func(a, b Volume) int {
		return cmp.Or(cmp.Compare(a.PVC, b.PVC), cmp.Compare(a.PV, b.PV))
	})

	return volumes
}

func (s *site) pvVolume(pv evidence.SurveyedPV) Volume {
	d := s.diskOf(pv)
	judged := s.judgePV(pv, d)

	v := s.describe(d)
	v.State, v.Reason = judged.state, judged.reason
	v.PV, v.PVC, v.Nodes = pv.Name, pv.PVC, s.AttachedTo.Value[pv.Name]
	v.Phase, v.StorageClass, v.ReclaimPolicy = string(pv.Phase), pv.StorageClass, string(pv.ReclaimPolicy)
	v.Bytes = cmp.Or(v.Bytes, pv.Bytes)

	if pv.InTreePath != "" {
		v.Type, v.Path = InTree, cmp.Or(v.Path, pv.InTreePath)
	}

	return v
}

// diskOf goes by the path for an in-tree PV that has no ID, since there is nothing else.
func (s *site) diskOf(pv evidence.SurveyedPV) disk {
	if pv.DiskID != "" {
		return s.disk(pv.DiskID)
	}

	d := disk{path: evidence.CanonicalDiskPath(pv.InTreePath)}
	d.holders = s.holdersOf(d)

	return d
}

func phaseOf(pv evidence.SurveyedPV) State {
	return State(strings.ToLower(string(cmp.Or(pv.Phase, corev1.VolumePending))))
}

func (s *site) judgePV(pv evidence.SurveyedPV, d disk) verdict {
	switch {
	case pv.DiskID == "" && !s.Migrations.Seen:
		return unknownFor(s.Migrations.Gap())
	case pv.DiskID == "":
		return verdict{Unmigrated, "the syncer has not registered this in-tree volume, so its file was not looked for"}
	case d.exists():
		return verdict{phaseOf(pv), s.oddityOf(d)}
	default:
		return s.judgeAbsence(pv, d)
	}
}

// exists reports whether some source has a disk, and no better one denies it.
func (d disk) exists() bool {
	catalogLacksIt := d.records.Catalog.Seen && d.records.Catalog.Value == nil

	switch {
	case len(d.holders) > 0:
		return true
	case d.records.IsGoneFromDatastore():
		return false
	default:
		return d.records.IsStored() || (d.registered != nil && !catalogLacksIt)
	}
}

// oddityOf says what is wrong with the disk of a PV although it exists, or "".
func (s *site) oddityOf(d disk) string {
	isOfOthers := s.ClusterID != "" && len(d.clusterIDs) > 0 && !slices.Contains(d.clusterIDs, s.ClusterID)
	isOnStranger := s.Nodes.Seen && slices.ContainsFunc(d.holders, func(h holder) bool { return !h.isNode })

	switch {
	case d.datastore != nil && !d.datastore.Accessible:
		return "the datastore " + d.datastore.Name + " is inaccessible"
	case d.registered == nil && d.records.Registration.Seen:
		return "the disk exists, but CNS does not have it until the syncer registers it"
	case isOnStranger:
		return "a VM that is not known as a node of this cluster holds the disk"
	case isOfOthers:
		return "the disk is registered under the cluster ID " + problem.FirstFew(d.clusterIDs)
	default:
		return ""
	}
}

// judgeAbsence is for a PV's disk that was not found.
func (s *site) judgeAbsence(pv evidence.SurveyedPV, d disk) verdict {
	unasked := s.firstGap(func(vc *evidence.VCenterStorage) *evidence.Gap {
		return cmp.Or(vc.Disks[d.id].Registration.Gap(), vc.Holders.Gap())
	})

	unsearched := cmp.Or(s.whyNotSearched(d.id), s.PVsUnconfirmed)
	isBeingDeleted := pv.Phase == corev1.VolumeReleased && pv.ReclaimPolicy == corev1.PersistentVolumeReclaimDelete

	absence := "no datastore that the account sees has the disk"
	doubt := "the disk was not found, but "

	if d.records.IsGoneFromDatastore() && d.datastore != nil {
		absence = "the datastore " + d.datastore.Name + " no longer has the disk"
		doubt = absence + ", but "
	}

	switch {
	case unasked != nil:
		return unknownFor(unasked)
	case d.isShare():
		return verdict{Unknown, "CNS does not have this file share, and nothing else in vCenter was asked for it"}
	case d.registered != nil && d.datastore == nil:
		return verdict{Unknown, "the catalog lacks the disk, and the account does not see its datastore"}
	case unsearched != nil:
		return verdict{Unknown, doubt + unsearched.Err().Error()}
	case isBeingDeleted:
		return verdict{phaseOf(pv), absence + ", and the PV is due to be deleted"}
	default:
		return verdict{Missing, absence}
	}
}

// whyNotSearched returns why a disk that was not found may exist all the same, or nil.
func (s *site) whyNotSearched(id string) *evidence.Gap {
	return s.firstGap(func(vc *evidence.VCenterStorage) *evidence.Gap {
		if driver.IsFileVolume(id) {
			return vc.Disks[id].Registration.Gap()
		}

		// Only the catalog covers the datastores that the account does not see.
		return cmp.Or(vc.Search.Gap(), vc.Disks[id].Catalog.Gap())
	})
}
