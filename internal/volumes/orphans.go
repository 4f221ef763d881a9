package volumes

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// DefaultMinAge is two of the syncer's full syncs, which is longer than any provisioning takes.
const DefaultMinAge = time.Hour

// looseDisks returns the disks that vCenter has listed and that have no PV of the driver, sorted by ID.
func (s *site) looseDisks() []disk {
	var ids []string
	for _, vc := range s.VCenters {
		ids = slices.Concat(ids, vc.ClusterDisks.Value, vc.CatalogDisks.Value)
	}

	ids = slices.DeleteFunc(ids, func(id string) bool { return s.hasPV[id] })
	slices.Sort(ids)

	var disks []disk

	for _, id := range slices.Compact(ids) {
		if d := s.disk(id); !s.hasVanished(d) {
			disks = append(disks, d)
		}
	}

	return disks
}

// hasVanished reports whether a disk was deleted after it had been listed.
func (s *site) hasVanished(d disk) bool {
	unasked := s.firstGap(func(vc *evidence.VCenterStorage) *evidence.Gap {
		records := vc.Disks[d.id]
		if d.isShare() {
			return records.Registration.Gap()
		}

		return cmp.Or(records.Registration.Gap(), records.Catalog.Gap())
	})

	return d.home == nil && unasked == nil
}

func (s *site) looseVolume(d disk, minAge time.Duration) Volume {
	judged := s.judgeLoose(d, minAge)

	v := s.describe(d)
	v.State, v.Reason = judged.state, judged.reason
	v.Commands = commandsFor(d, v.State)

	if d.registered != nil {
		v.LastPVC = d.registered.PVC
	}

	return v
}

// judgeLoose passes a disk without a PV through the guards. Only one that passes them all is orphaned.
func (s *site) judgeLoose(d disk, minAge time.Duration) verdict {
	if users := s.usersOf(d); len(users) > 0 {
		return verdict{Used, users[0].reason}
	}

	if gap := s.whyUsersUnseen(d); gap != nil {
		return unknownFor(gap)
	}

	switch age, gap := d.age(); {
	case d.isShare():
		return verdict{Unclaimed, "vCenter shows neither the age of a file share, nor who has it mounted"}
	case gap != nil:
		return unknownFor(gap)
	case age < minAge:
		return verdict{Recent, "it is younger than --min-age, and its PV may be on the way"}
	default:
		orphaned := verdict{Orphaned, "it is registered to this cluster alone, and nothing refers to it"}

		return cmp.Or(s.judgeOwnership(d), s.judgeRetention(d), orphaned)
	}
}

// usersOf returns all that is known to refer to a disk. A mere registration comes last.
func (s *site) usersOf(d disk) []user {
	users := slices.Clone(s.usersByID[strings.ToLower(d.id)])

	if d.path != "" {
		users = append(users, s.usersByFile[fileNameOf(d.path)]...)
		users = append(users, s.usersByBaseFile[baseFileOf(d.path)]...)
	}

	if d.stored != nil {
		users = append(users, s.usersByName[d.stored.Name]...)
	}

	if d.registered != nil {
		users = append(users, s.usersByName[d.registered.Name]...)
	}

	if cluster := s.PVsInFleet[d.id]; cluster != "" {
		users = append(users, user{reason: "the cluster " + cluster + " has a PV for it"})
	}

	if len(d.holders) > 0 {
		users = append(users, user{reason: "the VM " + namesOf(d.holders) + " holds it"})
	}

	if others := s.otherClusterIDsOf(d); len(others) > 0 {
		reason := "it is registered under the cluster ID " + problem.FirstFew(others)
		users = append(users, user{reason: reason, isRegistration: true})
	}

	return users
}

// whyUsersUnseen returns why something may refer to a disk unnoticed, or nil. If it is nil for a block volume, the
// disk is stored on a datastore that can be read.
func (s *site) whyUsersUnseen(d disk) *evidence.Gap {
	inCluster := cmp.Or(s.PVCs.Gap(), s.Migrations.Gap(), s.InlineVolumes.Gap(), s.SnapshotContents.Gap())
	inCNS := s.firstGap(func(vc *evidence.VCenterStorage) *evidence.Gap { return vc.Disks[d.id].Registration.Gap() })

	if gap := cmp.Or(inCluster, inCNS); gap != nil || d.isShare() {
		return gap
	}

	inSnapshots := s.firstGap(func(vc *evidence.VCenterStorage) *evidence.Gap { return vc.VMSnapshots.Gap() })

	return cmp.Or(s.whyHoldersUnseen(), inSnapshots, d.whyUnread(), s.whyAttachmentUnseen(d))
}

// whyUnread returns why a disk itself has not been seen well enough, or nil.
func (d disk) whyUnread() *evidence.Gap {
	cannotTell := func(cause string) *evidence.Gap { return evidence.NewGap(evidence.CannotTell, "%s", cause) }

	switch {
	case d.records.IsGoneFromDatastore():
		return cannotTell("vCenter has a record of it, but its datastore does not have the file")
	case d.stored == nil:
		unlisted := cannotTell("the catalog of disks does not describe it")

		return cmp.Or(d.records.OnDatastore.Failure, d.records.Catalog.Failure, unlisted)
	case d.records.Catalog.Seen && d.records.Catalog.Value == nil:
		return cannotTell("the catalog of disks lacks it, and so cannot say which VM holds it")
	case d.path == "":
		return cannotTell("vCenter does not show its file, which a VM or an in-tree volume may name")
	case d.datastore == nil:
		return cmp.Or(d.home.Datastores.Gap(), cannotTell("the account cannot read its datastore"))
	case d.health() == Inaccessible:
		return cannotTell("it is inaccessible on the datastore " + d.datastore.Name)
	default:
		return nil
	}
}
