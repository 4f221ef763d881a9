package volumes

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// List reports on every PV.
func List(survey *evidence.Survey) *Report {
	s := newSite(survey)

	report := s.newReport()
	report.Volumes, report.Datastores = s.pvVolumes(anyPV), s.datastores()

	return report
}

func anyPV(evidence.SurveyedPV) bool { return true }

// Orphans reports on the disks that nothing uses, and on the PVs whose disk is gone or may be. A disk that is younger
// than minAge is not judged.
func Orphans(survey *evidence.Survey, minAge time.Duration) *Report {
	s := newSite(survey)

	report := s.newReport()
	report.Datastores = s.datastores()
	report.Volumes = slices.DeleteFunc(s.pvVolumes(anyPV), func(v Volume) bool {
		return v.State != Missing && v.State != Unknown
	})

	s.addLoose(report, minAge)

	return report
}

// addLoose adds the disks that have no PV to a report, and sorts it by state.
func (s *site) addLoose(report *Report, minAge time.Duration) {
	loose := s.looseDisks()
	report.OtherClusters = s.otherClustersAmong(loose)

	for _, d := range loose {
		volume := s.looseVolume(d, minAge)

		if volume.State == Used {
			report.UsedElsewhere++
		} else {
			report.Volumes = append(report.Volumes, volume)
		}
	}

	order := []State{Orphaned, Unclaimed, Recent, Missing, Unknown}
	slices.SortStableFunc(report.Volumes, func(a, b Volume) int {
		return cmp.Compare(slices.Index(order, a.State), slices.Index(order, b.State))
	})
}

// Show reports on the PVC, PV or disk of a name. It has several volumes if PVs share a disk, or if a PVC has the name
// of an earlier one whose PV was retained.
func Show(survey *evidence.Survey, name string, minAge time.Duration) (*Report, error) {
	s := newSite(survey)

	report := s.newReport()
	report.Volumes = s.pvVolumes(func(pv evidence.SurveyedPV) bool { return pv.IsNamed(name) })

	if len(report.Volumes) > 0 {
		return report, refuseAmbiguity(name, report.Volumes)
	}

	d := s.disk(name)
	if d.home == nil {
		return nil, s.notFound(name)
	}

	report.Volumes = []Volume{s.looseVolume(d, minAge)}

	return report, nil
}

// refuseAmbiguity fails for the name of PVCs in several namespaces.
func refuseAmbiguity(name string, volumes []Volume) error {
	var pvcs []string

	for _, v := range volumes {
		if strings.HasSuffix(v.PVC, "/"+name) && !slices.Contains(pvcs, v.PVC) {
			pvcs = append(pvcs, v.PVC)
		}
	}

	if len(pvcs) < 2 {
		return nil
	}

	return problem.New("%d namespaces have a PVC named %s", len(pvcs), name).
		WithFix("name one: %s", problem.FirstFew(pvcs))
}

// notFound says what is known of a name that no volume has.
func (s *site) notFound(name string) error {
	for _, pvc := range s.PVCs.Value {
		switch key := pvc.Namespace + "/" + pvc.Name; {
		case name != key && name != pvc.Name:
		case pvc.VolumeName == "":
			return problem.New("the PVC %s has no PV yet", key).WithFix("to see why, run: vsphere-install doctor")
		default:
			return problem.New("the PV %s of the PVC %s is gone, or is no vSphere volume", pvc.VolumeName, key).
				WithFix("to list the disks that have no PV, run: vsphere-install volumes --orphans")
		}
	}

	const listThem = "to list the volumes, run: vsphere-install volumes"

	if !evidence.IsDiskID(name) {
		return problem.New("no vSphere volume has the PVC, PV or disk ID %q", name).
			WithFix("for a disk of --orphans, give the ID under DISK and not its NAME; " + listThem)
	}

	if gap := s.whyNotSearched(name); gap != nil {
		return problem.New("no PV has the disk %s, and vCenter could not be searched for it: %s", name, gap.Cause).
			WithFix("%s", gap.Fix)
	}

	return problem.New("neither the cluster nor vCenter has the disk %s", name).WithFix(listThem + " --orphans")
}

func (s *site) newReport() *Report {
	return &Report{Time: s.Time, ClusterID: s.ClusterID, Gaps: gapsOf(s.Survey)}
}
