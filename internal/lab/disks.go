package lab

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	cnsmethods "github.com/vmware/govmomi/cns/methods"
	cnssim "github.com/vmware/govmomi/cns/simulator"
	cnstypes "github.com/vmware/govmomi/cns/types"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// StorageFaults make vCenter or the nodes misbehave. The zero value has none.
type StorageFaults struct {
	// RefusesCreate, RefusesSnapshot, RefusesDetach and RefusesDelete fail those calls.
	RefusesCreate, RefusesSnapshot, RefusesDetach, RefusesDelete bool
	// RefusesExpand fails that call for lack of space.
	RefusesExpand bool
	// RefusesAttachTo fails an attach to the VM of that name.
	RefusesAttachTo string
	// StallsCreate makes each call of an imitated driver for a new volume time out.
	StallsCreate bool
	// DamagesData changes the files of a disk whenever it is detached.
	DamagesData bool
	// KeepsDisks only unregisters a volume that is deleted.
	KeepsDisks bool
	// KeepsFilesystems makes a node report that it has expanded a filesystem, without doing so.
	KeepsFilesystems bool
}

// BreakStorage replaces the faults.
func (v *VCenter) BreakStorage(faults StorageFaults) { v.faults.Store(&faults) }

// medium is the directory that stands for what is on a disk. It is named after the volume, which is named after its PV.
type medium string

func (v *VCenter) medium(name string) medium { return medium(filepath.Join(v.media, name)) }

func (m medium) files() string    { return filepath.Join(string(m), "files") }
func (m medium) snapshot() string { return filepath.Join(string(m), "snapshot") }

// sizeFile holds the size of the filesystem, in blocks of 4 KiB.
func (m medium) sizeFile() string { return filepath.Join(string(m), "blocks") }

func (m medium) hasSnapshot() bool {
	_, err := os.Stat(m.snapshot())
	return err == nil
}

// format makes a filesystem, unless there is one.
func (m medium) format(bytes int64) error {
	if _, err := os.Stat(m.sizeFile()); err == nil {
		return nil
	}

	return errors.Join(os.MkdirAll(m.files(), 0o755), m.resize(bytes))
}

// resize gives the filesystem a disk's size, less what it needs for itself.
func (m medium) resize(bytes int64) error {
	next := m.sizeFile() + ".next"

	return errors.Join(
		os.WriteFile(next, []byte(strconv.FormatInt(bytes/4096*95/100, 10)+"\n"), 0o644),
		os.Rename(next, m.sizeFile()),
	)
}

func (m medium) damage() error {
	return filepath.WalkDir(m.files(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}

		return os.Truncate(path, 1)
	})
}

// diskManager adds to the simulator's volumes what the drivers and the kubelets need: an attached disk is among its
// VM's devices, a disk has data, and there are file shares.
type diskManager struct {
	*cnssim.CnsVolumeManager
	v *VCenter
}

func refusal(message string) *soap.Fault {
	return simulator.Fault(message, &types.SystemError{Reason: message})
}

func (m *diskManager) CnsQueryVolume(ctx context.Context, request *cnstypes.CnsQueryVolume) soap.HasFault {
	body, _ := m.CnsVolumeManager.CnsQueryVolume(ctx, request).(*cnsmethods.CnsQueryVolumeBody)
	filter := request.Filter.GetCnsQueryFilter()

	m.v.mu.Lock()
	defer m.v.mu.Unlock()

	for _, share := range m.v.shares {
		if slices.Contains(filter.Names, share.Name) || slices.Contains(filter.VolumeIds, share.VolumeId) {
			body.Res.Returnval.Volumes = append(body.Res.Returnval.Volumes, share)
		}
	}

	// The simulator's own volumes all come with the first page.
	page := m.v.pageOfVolumes(filter)
	if filter.Cursor == nil || filter.Cursor.Offset == 0 {
		page.Volumes = append(page.Volumes, body.Res.Returnval.Volumes...)
	}

	body.Res.Returnval = page

	return body
}

// mediumOf returns that of a volume, or a directory that does not exist.
func (m *diskManager) mediumOf(ctx context.Context, id cnstypes.CnsVolumeId) medium {
	request := &cnstypes.CnsQueryVolume{Filter: &cnstypes.CnsQueryFilter{VolumeIds: []cnstypes.CnsVolumeId{id}}}
	body, _ := m.CnsQueryVolume(ctx, request).(*cnsmethods.CnsQueryVolumeBody)

	if volumes := body.Res.Returnval.Volumes; len(volumes) > 0 {
		return m.v.medium(volumes[0].Name)
	}

	return m.v.medium("unknown")
}

func (m *diskManager) CnsCreateVolume(ctx *simulator.Context, request *cnstypes.CnsCreateVolume) soap.HasFault {
	if m.v.faults.Load().RefusesCreate {
		return &cnsmethods.CnsCreateVolumeBody{Fault_: refusal("The datastore is full.")}
	}

	spec := request.CreateSpecs[0]
	if source, ok := spec.VolumeSource.(*cnstypes.CnsSnapshotVolumeSource); ok {
		err := os.CopyFS(m.v.medium(spec.Name).files(), os.DirFS(m.mediumOf(ctx, source.VolumeId).snapshot()))
		if err != nil {
			return &cnsmethods.CnsCreateVolumeBody{Fault_: refusal(err.Error())}
		}
	}

	return m.CnsVolumeManager.CnsCreateVolume(ctx, request)
}

func (m *diskManager) CnsDeleteVolume(ctx *simulator.Context, request *cnstypes.CnsDeleteVolume) soap.HasFault {
	faults := m.v.faults.Load()
	if faults.RefusesDelete {
		return &cnsmethods.CnsDeleteVolumeBody{Fault_: refusal("The disk is locked.")}
	}

	request.DeleteDisk = request.DeleteDisk && !faults.KeepsDisks

	answer := m.deleteOldDisk(ctx, request)
	if answer != nil {
		return answer
	}

	return m.CnsVolumeManager.CnsDeleteVolume(ctx, request)
}

func (m *diskManager) CnsExtendVolume(ctx *simulator.Context, request *cnstypes.CnsExtendVolume) soap.HasFault {
	if m.v.faults.Load().RefusesExpand {
		return &cnsmethods.CnsExtendVolumeBody{Fault_: refusal("Insufficient disk space on datastore 'shared'.")}
	}

	return m.CnsVolumeManager.CnsExtendVolume(ctx, request)
}

// CnsCreateSnapshots keeps the data of a volume's newest snapshot only.
func (m *diskManager) CnsCreateSnapshots(ctx *simulator.Context, request *cnstypes.CnsCreateSnapshots) soap.HasFault {
	if m.v.faults.Load().RefusesSnapshot {
		return &cnsmethods.CnsCreateSnapshotsBody{Fault_: refusal("The disk cannot be quiesced.")}
	}

	disk := m.mediumOf(ctx, request.SnapshotSpecs[0].VolumeId)

	err := errors.Join(os.RemoveAll(disk.snapshot()), os.CopyFS(disk.snapshot(), os.DirFS(disk.files())))
	if err != nil {
		return &cnsmethods.CnsCreateSnapshotsBody{Fault_: refusal(err.Error())}
	}

	return m.CnsVolumeManager.CnsCreateSnapshots(ctx, request)
}

func (m *diskManager) CnsDeleteSnapshots(ctx *simulator.Context, request *cnstypes.CnsDeleteSnapshots) soap.HasFault {
	os.RemoveAll(m.mediumOf(ctx, request.SnapshotDeleteSpecs[0].VolumeId).snapshot())

	return m.CnsVolumeManager.CnsDeleteSnapshots(ctx, request)
}

func (m *diskManager) CnsAttachVolume(ctx *simulator.Context, request *cnstypes.CnsAttachVolume) soap.HasFault {
	for _, spec := range request.AttachSpecs {
		vm := lookUp[*simulator.VirtualMachine](m.v, spec.Vm)
		if vm.Name == m.v.faults.Load().RefusesAttachTo {
			return &cnsmethods.CnsAttachVolumeBody{Fault_: refusal("The virtual machine is locked.")}
		}

		if hasDisk, _ := m.v.inspectVM(vm.Name, spec.VolumeId.Id); hasDisk {
			res := &cnstypes.CnsAttachVolumeResponse{Returnval: m.taskWithFault(ctx, &types.ResourceInUse{})}

			return &cnsmethods.CnsAttachVolumeBody{Res: res}
		}

		disk := &types.VirtualDisk{VDiskId: &types.ID{Id: spec.VolumeId.Id}}
		disk.Backing = &types.VirtualDiskFlatVer2BackingInfo{Uuid: spec.VolumeId.Id}
		editObject(m.v, vm, func(vm *simulator.VirtualMachine) {
			vm.Config.Hardware.Device = append(vm.Config.Hardware.Device, disk)
		})
	}

	return m.CnsVolumeManager.CnsAttachVolume(ctx, request)
}

func (m *diskManager) CnsDetachVolume(ctx *simulator.Context, request *cnstypes.CnsDetachVolume) soap.HasFault {
	if m.v.faults.Load().RefusesDetach {
		return &cnsmethods.CnsDetachVolumeBody{Fault_: refusal("The device is busy.")}
	}

	for _, spec := range request.DetachSpecs {
		vm := lookUp[*simulator.VirtualMachine](m.v, spec.Vm)
		if hasDisk, _ := m.v.inspectVM(vm.Name, spec.VolumeId.Id); !hasDisk {
			res := &cnstypes.CnsDetachVolumeResponse{Returnval: m.taskWithFault(ctx, &types.NotFound{})}

			return &cnsmethods.CnsDetachVolumeBody{Res: res}
		}

		editObject(m.v, vm, func(vm *simulator.VirtualMachine) {
			vm.Config.Hardware.Device = slices.DeleteFunc(vm.Config.Hardware.Device, isDisk(spec.VolumeId.Id))
		})

		if m.v.faults.Load().DamagesData {
			_ = m.mediumOf(ctx, spec.VolumeId).damage() // A disk that was never mounted has no files.
		}
	}

	return m.CnsVolumeManager.CnsDetachVolume(ctx, request)
}

// taskWithFault answers an attach or a detach that is done already. The driver expects the fault in the volume's
// result, and then looks at the VM. The simulator would fail the whole task, which makes the driver try forever.
func (m *diskManager) taskWithFault(ctx *simulator.Context, fault types.BaseMethodFault) types.ManagedObjectReference {
	return m.taskWithResult(ctx, &cnstypes.CnsVolumeOperationResult{Fault: &types.LocalizedMethodFault{Fault: fault}})
}

func (m *diskManager) taskWithResult(
	ctx *simulator.Context, result *cnstypes.CnsVolumeOperationResult,
) types.ManagedObjectReference {
	task := simulator.CreateTask(m, "CnsVolume", func(*simulator.Task) (types.AnyType, types.BaseMethodFault) {
		results := []cnstypes.BaseCnsVolumeOperationResult{result}

		return &cnstypes.CnsVolumeOperationBatchResult{VolumeResults: results}, nil
	})

	return task.Run(ctx)
}

func isDisk(id string) func(types.BaseVirtualDevice) bool {
	return func(device types.BaseVirtualDevice) bool {
		disk, ok := device.(*types.VirtualDisk)
		return ok && disk.VDiskId != nil && disk.VDiskId.Id == id
	}
}

func isShare(handle string) bool { return strings.HasPrefix(handle, "file:") }

// inspectVM reports whether a VM has a disk, and whether its guest can tell disks by their UUIDs.
func (v *VCenter) inspectVM(name, disk string) (hasDisk, showsUUIDs bool) {
	editObject(v, v.vm(name), func(vm *simulator.VirtualMachine) {
		hasDisk = slices.ContainsFunc(vm.Config.Hardware.Device, isDisk(disk))
		showsUUIDs = slices.ContainsFunc(vm.Config.ExtraConfig, func(entry types.BaseOptionValue) bool {
			option := entry.GetOptionValue()

			return strings.EqualFold(option.Key, "disk.EnableUUID") && option.Value == "TRUE"
		})
	})

	return hasDisk, showsUUIDs
}

// CountDisks counts the file shares and the first-class disks, registered or not.
func (v *VCenter) CountDisks() (count int) {
	v.withStoredDisks(func(all storedDisks) {
		for _, disks := range all {
			count += len(disks)
		}
	})

	v.mu.Lock()
	defer v.mu.Unlock()

	return count + len(v.shares)
}
