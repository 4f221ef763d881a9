package volumes

import (
	"time"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// Unregistered reports on the disks that CNS has under no cluster, and to which no cluster of a fleet refers. None of
// them is ever orphaned.
func Unregistered(vcenters []*evidence.VCenterStorage, surveys []*evidence.Survey, minAge time.Duration) *Report {
	all := &evidence.Survey{
		VCenters:         vcenters,
		Nodes:            evidence.Saw[[]evidence.SurveyedNode](nil),
		PVCs:             evidence.Saw[[]evidence.SurveyedPVC](nil),
		Migrations:       evidence.Saw[[]evidence.Migration](nil),
		InlineVolumes:    evidence.Saw[[]evidence.InlineVolume](nil),
		SnapshotContents: evidence.Saw[[]evidence.SnapshotContent](nil),
	}

	for _, s := range surveys {
		all.Time, all.PVs = s.Time, append(all.PVs, s.PVs...)

		extend(&all.Nodes, s.Nodes)
		extend(&all.PVCs, s.PVCs)
		extend(&all.Migrations, s.Migrations)
		extend(&all.InlineVolumes, s.InlineVolumes)
		extend(&all.SnapshotContents, s.SnapshotContents)
	}

	s := newSite(all)

	report := s.newReport()
	report.Volumes = []Volume{}
	s.addLoose(report, minAge)

	return report
}

// extend adds one cluster's items to those of all. They are seen only if every cluster's were.
func extend[T any](all *evidence.Part[[]T], more evidence.Part[[]T]) {
	switch {
	case !all.Seen:
	case more.Seen:
		all.Value = append(all.Value, more.Value...)
	default:
		*all = evidence.Missed[[]T](more.Gap())
	}
}
