package verify

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// diskRecord is what vCenter showed under the name of a PV, before that was deleted.
type diskRecord struct {
	// handle is empty if there was no PV yet, or its deletion had begun. Otherwise vCenter must have shown that disk,
	// or its absence later would prove nothing.
	handle string
	seen   evidence.Part[[]collect.Sighting]
}

// noteDisks looks up each disk that is new. A PVC without a PV may have one all the same, if its creation has failed
// halfway.
func (t *territory) noteDisks(ctx context.Context, found remains) {
	inUse := map[string]bool{}

	for _, pvc := range found.pvcs {
		inUse[pvc.Spec.VolumeName] = pvc.DeletionTimestamp == nil
	}

	for i := range found.pvs {
		handle := ""
		if pv := &found.pvs[i]; driver.IsCSIVolume(pv) && inUse[pv.Name] {
			handle = pv.Spec.CSI.VolumeHandle
		}

		t.noteDisk(ctx, found.pvs[i].Name, handle)
	}

	for _, pvc := range found.pvcs {
		if pvc.Spec.VolumeName == "" {
			t.noteDisk(ctx, "pvc-"+string(pvc.UID), "")
		}
	}
}

func (t *territory) noteDisk(ctx context.Context, pv, handle string) {
	t.mu.Lock()
	defer t.mu.Unlock()

	if _, isKnown := t.disks[pv]; !isKnown {
		t.disks[pv] = diskRecord{handle: handle, seen: t.Disks.Named(ctx, pv)}
	}
}

// confirmDisksGone allows vCenter a moment. It may list a volume for a while after the driver has deleted it.
func (t *territory) confirmDisksGone(ctx context.Context) (string, error) {
	if len(t.disks) == 0 {
		return "", skip("there was no volume")
	}

	seen := 0

	for _, name := range slices.Sorted(maps.Keys(t.disks)) {
		record := t.disks[name]
		if err := record.whyUnconfirmable(name); err != nil {
			return "", err
		}

		if err := t.await(ctx, func() (*unmet, error) { return t.findLeftDisk(ctx, name, record) }); err != nil {
			return "", err
		}

		seen += len(record.seen.Value)
	}

	if seen == 0 {
		return "vCenter has no disk under the name of a PVC", nil
	}

	return fmt.Sprintf("vCenter no longer has the disks (%d)", seen), nil
}

func (r diskRecord) whyUnconfirmable(pv string) error {
	isOfPV := func(disk collect.Sighting) bool { return disk.ID == r.handle }

	switch gap := r.seen.Gap(); {
	case gap != nil && gap.Kind == evidence.NoAccess:
		return skip("vCenter cannot be asked from here: %s", gap.Cause)
	case gap != nil:
		return gap.Err()
	case r.handle != "" && !slices.ContainsFunc(r.seen.Value, isOfPV):
		return inability("vCenter did not list the disk %s while its PV %s existed", r.handle, pv)
	default:
		return nil
	}
}

func (t *territory) findLeftDisk(ctx context.Context, name string, record diskRecord) (*unmet, error) {
	registered := t.Disks.Named(ctx, name)
	if !registered.Seen {
		return nil, registered.Gap().Err()
	}

	if len(registered.Value) > 0 {
		disk := registered.Value[0]

		return leftBehind(disk, "volume.rm", disk.ID), nil
	}

	for _, disk := range record.seen.Value {
		exists := disk.IsStillThere(ctx)
		if !exists.Seen {
			return nil, exists.Gap().Err()
		}

		if exists.Value {
			return leftBehind(disk, "disk.rm", "-dc", disk.Datacenter, "-ds", disk.Datastore, disk.ID), nil
		}
	}

	return nil, nil
}

func leftBehind(disk collect.Sighting, govcArgs ...string) *unmet {
	fix := fmt.Sprintf("it holds only test data; delete it with govc, logged in to %s:\n  govc %s",
		disk.VCenter, shellescape.QuoteCommand(govcArgs))

	return &unmet{outcome: failure("vCenter still has the disk %s (%s)", disk.ID, disk.Name).withFix(fix), isDefinite: true}
}
