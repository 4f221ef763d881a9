package doctor

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

const datastoreSpaceID = "datastore-space"

func freeSpace() Remedy {
	return remedy("Free some space, or expand the datastore. This lists the disks that nothing uses:",
		tool("volumes", "--orphans"))
}

func gibibytes(bytes int64) string { return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30)) }

func datastoreSpaceCheck() Check {
	return Check{
		ID:    datastoreSpaceID,
		Title: "the volumes' datastores are accessible, and have room",
		Idle:  "no volume is on a datastore that the account sees",
		Cause: "The disks are thin, so a datastore can fill up under them. ESXi then pauses each VM that writes to it.",
		Fix:   freeSpace(),
		needs: driver.CSI,
		run:   checkDatastores,
	}
}

func checkDatastores(v *view, r *recorder) {
	pvs := v.Cluster.PVsByDisk()
	if !r.sees(v.Cluster.PVs.Gap()) || len(pvs) == 0 {
		return
	}

	for _, login := range v.loginsOf(r, v.csi) {
		if !r.sees(login.Disks.Gap(), login.Datastores.Gap()) {
			continue
		}

		pvsOn := map[string][]*corev1.PersistentVolume{}

		for _, disk := range login.Disks.Value {
			if pv := pvs[disk.ID]; pv != nil && disk.DatastoreURL != "" {
				pvsOn[disk.DatastoreURL] = append(pvsOn[disk.DatastoreURL], pv)
			}
		}

		for _, datastore := range login.Datastores.Value {
			if len(pvsOn[datastore.URL]) > 0 {
				r.judged()
				checkDatastore(r, datastore, pvsOn[datastore.URL])
			}
		}
	}
}

func checkDatastore(r *recorder, datastore evidence.Datastore, pvs []*corev1.PersistentVolume) {
	const (
		fullBelowBytes  = 1 << 30
		lowBelowPercent = 5
	)

	about := called("datastore", evidence.Object{Kind: evidence.TypeDatastore, Name: datastore.Name})
	free, capacity := datastore.FreeBytes, datastore.CapacityBytes
	room := gibibytes(free) + " free of " + gibibytes(capacity)

	switch {
	case !datastore.Accessible:
		f := r.fail(about, "it is inaccessible, and holds PVs (%d)", len(pvs)).
			advise("Restore the hosts' connection to it. Then restart the pods, whose filesystems may be read-only.")

		for _, pv := range pvs {
			f.explain(*pvSubject(pv.Name).object)
		}
	case datastore.MaintenanceMode != "":
		r.warn(about, "it is in maintenance mode or entering it, and holds PVs (%d)", len(pvs)).
			advise("End the maintenance, or move the volumes off it first.")
	case free < fullBelowBytes:
		r.fail(about, "it is full, with %s, and holds PVs (%d)", room, len(pvs))
	case free < capacity/100*lowBelowPercent:
		r.warn(about, "it has only %s, and holds PVs (%d)", room, len(pvs))
	}
}

func diskCheck() Check {
	return Check{
		ID:    "volume-disk",
		Title: "every PV has its disk in vCenter",
		Idle:  noDriverPV,
		Cause: "A disk is lost with a VM that is deleted while it is attached, or by hand. Storage vMotion can move " +
			"it without vCenter's list of volumes following.",
		Fix:   remedy("Look for the disk's VMDK in the datastores. If it is gone, restore the data from a backup."),
		needs: driver.CSI,
		run:   checkDisks,
	}
}

func checkDisks(v *view, r *recorder) {
	if !r.sees(v.Cluster.PVs.Gap()) {
		return
	}

	pvs := slices.DeleteFunc(slices.Clone(v.Cluster.PVs.Value), func(pv corev1.PersistentVolume) bool {
		return !evidence.NeedsItsDisk(&pv)
	})
	if len(pvs) == 0 {
		return
	}

	logins := v.loginsOf(r, v.csi)
	isBlind := func(login *evidence.Login) bool {
		return !r.sees(login.Disks.Gap(), login.Datastores.Gap(), login.Search.Gap())
	}

	if len(logins) == 0 || slices.ContainsFunc(logins, isBlind) {
		return
	}

	r.judged()

	for _, pv := range pvs {
		checkDisk(r, pvSubject(pv.Name), pv.Spec.CSI.VolumeHandle, v.disks())
	}
}

// diskLocations is what all vCenters say of the disks, by ID.
type diskLocations struct {
	registered map[string]evidence.Disk
	// recorded has the datastore that a disk is registered on, and found the one that has it. Both lack a disk that
	// is on none that the account sees.
	recorded, found map[string]evidence.Datastore
	isSearchedFor   map[string]bool
	unsearched      []string
}

func locateDisks(logins []*evidence.Login) diskLocations {
	all := diskLocations{
		registered:    map[string]evidence.Disk{},
		recorded:      map[string]evidence.Datastore{},
		found:         map[string]evidence.Datastore{},
		isSearchedFor: map[string]bool{},
	}

	for _, login := range logins {
		byURL, byRef := map[string]evidence.Datastore{}, map[evidence.Ref]evidence.Datastore{}
		for _, datastore := range login.Datastores.Value {
			byURL[datastore.URL], byRef[datastore.Ref] = datastore, datastore
		}

		for _, disk := range login.Disks.Value {
			all.registered[disk.ID] = disk

			if datastore, isVisible := byURL[disk.DatastoreURL]; isVisible && disk.DatastoreURL != "" {
				all.recorded[disk.ID] = datastore
			}
		}

		for id, ref := range login.Search.Value.Found {
			all.isSearchedFor[id] = true

			if ref != "" {
				all.found[id] = byRef[ref]
			}
		}

		all.unsearched = append(all.unsearched, login.Search.Value.Unsearched...)
	}

	return all
}

func checkDisk(r *recorder, pv subject, id string, all diskLocations) {
	disk, isRegistered := all.registered[id]
	recorded, isRecorded := all.recorded[id]
	found, isFound := all.found[id]
	isRecordChecked := all.isSearchedFor[id] && isRecorded && !slices.Contains(all.unsearched, recorded.Name)

	var f *Finding

	switch {
	case isRecorded && !recorded.Accessible: // datastore-space has that
		return
	case isRecordChecked && isFound && found.URL != recorded.URL:
		f = r.fail(pv, "its disk has moved to the datastore %s, and vCenter still lists it on %s",
			found.Name, recorded.Name).
			advise("Have vCenter reconcile the disks of both datastores, with govc disk.ls -R -ds and each name.")
	case isRecordChecked && !isFound && !driver.IsFileVolume(id):
		f = r.fail(pv, "its disk is gone from the datastore %s, and %s", recorded.Name, all.noneHasIt())
	case disk.IsInaccessible():
		f = r.fail(pv, "vCenter reports its disk as inaccessible").
			advise("See its health under Monitor, Cloud Native Storage in vCenter, and that of its datastore.")
	case isRegistered, !all.isSearchedFor[id]: // the latter was deleted while doctor ran
		return
	case isFound:
		r.warn(pv, "its disk is on the datastore %s, but is not among vCenter's registered volumes", found.Name).
			advise("The syncer registers it within an hour, or when the controller restarts. If that does not " +
				"last, another cluster has the same ID.")

		return
	case driver.IsFileVolume(id):
		f = r.fail(pv, "vCenter has no volume %s", id).
			advise("Look for the share under vSAN's File Shares. If it is gone, restore the data from a backup.")
	default:
		f = r.fail(pv, "vCenter has no volume %s, and %s", id, all.noneHasIt())
	}

	f.explain(*pv.object)
}

func (all diskLocations) noneHasIt() string {
	if len(all.unsearched) > 0 {
		return "no datastore that could be searched has it (not searched: " + problem.FirstFew(all.unsearched) + ")"
	}

	return "no datastore that the account sees has it"
}
