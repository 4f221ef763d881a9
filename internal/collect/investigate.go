package collect

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// investigate asks vCenter about the volumes. While all is well with them, it reads only the datastores' state.
func (c *collector) investigate(ctx context.Context, session *vcenter.Session, login *evidence.Login) {
	e := c.result
	failures := e.Failures()

	var failing []string

	for _, failure := range failures {
		if id := failure.DiskID(); id != "" && !driver.IsFileVolume(id) {
			failing = append(failing, id)
		}
	}

	var reads sync.WaitGroup
	defer reads.Wait()

	held := slices.Clone(failing)
	for _, disk := range e.DisksWithoutPV(login) {
		held = append(held, disk.ID)
	}

	if len(held) > 0 {
		reads.Go(func() {
			login.Holders = evidence.Map(evidence.Read(session.DiskHolders(ctx)),
				func(all evidence.DiskHolders) evidence.DiskHolders { return trimHolders(all, held) })
		})
	}

	if len(failures) > 0 || e.Volumes().HasPVs() {
		login.Datastores = evidence.Read(session.Datastores(ctx))
		login.Search = c.searchDatastores(ctx, session, login.Datastores, failing)
	}
}

// trimHolders keeps only the VMs that have one of some disks, and only those disks.
func trimHolders(all evidence.DiskHolders, ids []string) evidence.DiskHolders {
	isWanted := map[string]bool{}
	for _, id := range ids {
		isWanted[id] = true
	}

	isUnwanted := func(disk evidence.HeldDisk) bool { return !isWanted[disk.ID] }

	var kept evidence.DiskHolders

	for _, vm := range all.VMs {
		vm.Disks = slices.DeleteFunc(slices.Clone(vm.Disks), isUnwanted) // Other clusters may share the scan.
		if len(vm.Disks) > 0 {
			kept.VMs = append(kept.VMs, vm)
		}
	}

	for _, vm := range all.Unread {
		kept.Unread = append(kept.Unread, evidence.DiskHolder{Ref: vm.Ref})
	}

	return kept
}

// searchDatastores looks for the disks that fail, and for those that are registered nowhere.
func (c *collector) searchDatastores(
	ctx context.Context, session *vcenter.Session, datastores evidence.Part[[]evidence.Datastore], failing []string,
) evidence.Part[evidence.DiskSearch] {
	unregistered, err := c.unregisteredDisks(ctx)
	if err != nil {
		return evidence.Read(evidence.DiskSearch{}, err)
	}

	if !datastores.Seen {
		return evidence.Missed[evidence.DiskSearch](datastores.Gap())
	}

	search := evidence.DiskSearch{Found: map[string]evidence.Ref{}}
	for _, id := range slices.Concat(failing, unregistered) {
		search.Found[id] = ""
	}

	// No datastore lists a file share.
	isDisk := func(id string) bool { return !driver.IsFileVolume(id) }
	if !slices.ContainsFunc(slices.Collect(maps.Keys(search.Found)), isDisk) {
		return evidence.Saw(search)
	}

	for i, list := range listDisksOnEach(ctx, session, datastores.Value) {
		datastore := datastores.Value[i]

		err = confirmDisks(ctx, session, datastore.Ref, list.Value, search.Found)
		if err != nil || !list.Seen {
			search.Unsearched = append(search.Unsearched, datastore.Name)
		}
	}

	return evidence.Saw(search)
}

// confirmDisks enters a datastore for those of the wanted disks that it has listed, and whose file it has.
func confirmDisks(
	ctx context.Context, session *vcenter.Session, datastore evidence.Ref, listed []string,
	wanted map[string]evidence.Ref,
) error {
	// The list also has disks whose file was deleted. Telling takes a request each, so only a few are tried.
	const mostTried = 20

	ids := slices.DeleteFunc(listed, func(id string) bool {
		_, isWanted := wanted[id]

		return !isWanted
	})

	for i, id := range ids {
		var err error

		hasFile := true
		if i < mostTried {
			hasFile, err = session.HasDisk(ctx, datastore, id)
		}

		if err != nil {
			return err
		}

		if hasFile {
			wanted[id] = datastore
		}
	}

	return nil
}

// unregisteredDisks reads the PVs again if some disk is missing, since a volume may have been deleted meanwhile.
func (c *collector) unregisteredDisks(ctx context.Context) ([]string, error) {
	isUnread := func(login *evidence.Login) bool { return !login.Disks.Seen }
	suspects := c.result.UnregisteredPVs()

	if len(suspects) == 0 || slices.ContainsFunc(c.result.LoginsOf(driver.CSI), isUnread) {
		return nil, nil
	}

	now, err := c.cluster.Client.PVs(ctx)

	remains := map[string]bool{}
	for _, pv := range now {
		remains[pv.Name] = evidence.NeedsItsDisk(&pv)
	}

	var ids []string

	for _, pv := range suspects {
		if remains[pv.Name] {
			ids = append(ids, pv.Spec.CSI.VolumeHandle)
		}
	}

	return ids, err
}
