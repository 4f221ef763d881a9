package volumes

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// gapsOf lists the reads that have failed, each cause once. A failed search is only in the reasons of the
// disks that it was for, since most accounts may not list every datastore.
func gapsOf(survey *evidence.Survey) []Gap {
	var gaps []Gap

	add := func(vcenter string, failures ...*evidence.Gap) {
		for _, failure := range failures {
			if failure != nil && !slices.Contains(gaps, Gap{VCenter: vcenter, Gap: *failure}) {
				gaps = append(gaps, Gap{VCenter: vcenter, Gap: *failure})
			}
		}
	}

	add("", survey.Nodes.Failure, survey.PVCs.Failure, survey.Migrations.Failure, survey.InlineVolumes.Failure,
		survey.SnapshotContents.Failure, survey.AttachedTo.Failure, survey.ClusterCreated.Failure,
		survey.PVsUnconfirmed)

	for _, vc := range survey.VCenters {
		add(vc.Server, vc.NoSession, vc.Inventory.Failure, vc.Datastores.Failure, vc.Holders.Failure,
			vc.PolicyNames.Failure, vc.ClusterDisks.Failure, vc.CatalogDisks.Failure, vc.VMSnapshots.Failure,
			vc.Clock.Failure)

		// One failure of each source will do, however many disks it has failed for.
		var registration, catalog, attachments, datastore *evidence.Gap

		for _, id := range slices.Sorted(maps.Keys(vc.Disks)) {
			records := vc.Disks[id]
			registration = cmp.Or(registration, records.Registration.Failure)
			catalog = cmp.Or(catalog, records.Catalog.Failure)
			attachments = cmp.Or(attachments, records.AttachedTo.Failure)
			datastore = cmp.Or(datastore, records.OnDatastore.Failure)
		}

		add(vc.Server, registration, catalog, attachments, datastore)
	}

	return gaps
}

// firstGap returns the first reason why something was not seen in some vCenter, or nil.
func (s *site) firstGap(of func(*evidence.VCenterStorage) *evidence.Gap) *evidence.Gap {
	for _, vc := range s.VCenters {
		if gap := cmp.Or(vc.NoSession, of(vc)); gap != nil {
			return gap
		}
	}

	return nil
}
