package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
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
		if pvc.Spec.VolumeName == "" && !slices.Contains(found.provisioning, pvc.Name) {
			t.noteDisk(ctx, "pvc-"+string(pvc.UID), "")
		}
	}
}

// noteDisk asks again after a failed read, since there is no other chance.
func (t *territory) noteDisk(ctx context.Context, pv, handle string) {
	const attempts = 3

	t.mu.Lock()
	defer t.mu.Unlock()

	if _, isKnown := t.disks[pv]; isKnown {
		return
	}

	for range attempts {
		seen := t.Disks.Named(ctx, pv)
		t.disks[pv] = diskRecord{handle: handle, seen: seen}

		if seen.Seen || seen.Gap().Kind != evidence.ReadFailed {
			return
		}
	}
}

// confirmDisksGone allows vCenter a moment. It may list a volume for a while after the driver has deleted it.
func (t *territory) confirmDisksGone(ctx context.Context) (string, error) {
	if len(t.disks) == 0 {
		return "", skip("there was no volume")
	}

	var (
		doubt error
		names []string
		seen  int
	)

	for _, name := range slices.Sorted(maps.Keys(t.disks)) {
		record := t.disks[name]
		doubt = cmp.Or(doubt, record.whyUnconfirmable(name))
		seen += len(record.seen.Value)

		if record.seen.Seen {
			names = append(names, name)
		}
	}

	if err := cmp.Or(t.await(ctx, func() (*unmet, error) { return t.findLeftDisks(ctx, names) }), doubt); err != nil {
		return "", err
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

// findLeftDisks has a command for each, since no later run can find them.
func (t *territory) findLeftDisks(ctx context.Context, names []string) (*unmet, error) {
	var ids, commands []string

	for _, name := range names {
		left, err := t.leftOf(ctx, name)
		if err != nil {
			return nil, err
		}

		for _, disk := range left {
			ids = append(ids, disk.ID)
			commands = append(commands, "\n  "+disk.removal()+"  # in "+disk.VCenter)
		}
	}

	if len(ids) == 0 {
		return nil, nil
	}

	leak := failure("vCenter still has the disks %s", problem.FirstFew(ids)).
		withFix("they hold only test data, so delete them:" + strings.Join(commands, ""))

	return &unmet{outcome: leak, isDefinite: true}, nil
}

// leftDisk is one that should be gone.
type leftDisk struct {
	collect.Sighting

	isRegistered bool
}

func (d leftDisk) removal() string {
	if d.isRegistered {
		return shellescape.QuoteCommand([]string{"govc", "volume.rm", d.ID})
	}

	return shellescape.QuoteCommand([]string{"govc", "disk.rm", "-dc", d.Datacenter, "-ds", d.Datastore, d.ID})
}

// leftOf returns the disks that are still there of those that had a name.
func (t *territory) leftOf(ctx context.Context, name string) ([]leftDisk, error) {
	registered := t.Disks.Named(ctx, name)
	if !registered.Seen {
		return nil, registered.Gap().Err()
	}

	var left []leftDisk
	for _, disk := range registered.Value {
		left = append(left, leftDisk{Sighting: disk, isRegistered: true})
	}

	for _, disk := range t.disks[name].seen.Value {
		if slices.Contains(registered.Value, disk) {
			continue
		}

		exists := disk.IsStillThere(ctx)
		if !exists.Seen {
			return nil, exists.Gap().Err()
		}

		if exists.Value {
			left = append(left, leftDisk{Sighting: disk})
		}
	}

	return left, nil
}
