package vcenter

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// DiskHolders reads the disks of every VM that the account sees, in one paged scan.
func (s *Session) DiskHolders(ctx context.Context) (evidence.DiskHolders, error) {
	return scanOnce(s, "holders", func() (evidence.DiskHolders, error) { return s.scanHolders(ctx) })
}

func (s *Session) scanHolders(ctx context.Context) (evidence.DiskHolders, error) {
	var holders evidence.DiskHolders

	properties := map[string][]string{
		evidence.TypeVM: {"name", "config.uuid", "config.hardware.device", "runtime.powerState"},
	}

	err := s.scan(ctx, properties, func(content types.ObjectContent) error {
		vm, hasDevices := decodeHolder(content)

		switch {
		case !hasDevices:
			holders.Unread = append(holders.Unread, vm)
		case len(vm.Disks) > 0:
			holders.VMs = append(holders.VMs, vm)
		}

		return nil
	})
	if err != nil {
		return evidence.DiskHolders{}, fmt.Errorf("reading the VMs' disks: %w", err)
	}

	byName := func(a, b evidence.DiskHolder) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Ref, b.Ref))
	}

	slices.SortFunc(holders.VMs, byName)
	slices.SortFunc(holders.Unread, byName)

	return holders, nil
}

// decodeHolder also reports whether vCenter has sent the VM's devices.
func decodeHolder(content types.ObjectContent) (vm evidence.DiskHolder, hasDevices bool) {
	vm.Ref = refOf(&content.Obj)

	for _, property := range content.PropSet {
		switch value := property.Val.(type) {
		case types.VirtualMachinePowerState:
			vm.PoweredOn = value == types.VirtualMachinePowerStatePoweredOn
		case types.ArrayOfVirtualDevice:
			vm.Disks, hasDevices = heldDisks(value.VirtualDevice), true
		case string:
			switch property.Name {
			case "name":
				vm.Name = value
			case "config.uuid":
				vm.UUID = strings.ToLower(value)
			}
		}
	}

	return vm, hasDevices
}

func heldDisks(devices []types.BaseVirtualDevice) []evidence.HeldDisk {
	var disks []evidence.HeldDisk

	for _, device := range devices {
		disk, isDisk := device.(*types.VirtualDisk)
		if !isDisk {
			continue
		}

		var held evidence.HeldDisk
		if disk.VDiskId != nil {
			held.ID = disk.VDiskId.Id
		}

		if file, isFile := disk.Backing.(types.BaseVirtualDeviceFileBackingInfo); isFile {
			held.Path = file.GetVirtualDeviceFileBackingInfo().FileName
		}

		held.ParentPaths = parentPaths(disk.Backing)
		disks = append(disks, held)
	}

	return disks
}

// parentPaths follows the chain of a disk's snapshots down to the base disk.
func parentPaths(backing types.BaseVirtualDeviceBackingInfo) []string {
	var paths []string

	switch file := backing.(type) {
	case *types.VirtualDiskFlatVer2BackingInfo:
		for parent := file.Parent; parent != nil; parent = parent.Parent {
			paths = append(paths, parent.FileName)
		}
	case *types.VirtualDiskSeSparseBackingInfo:
		for parent := file.Parent; parent != nil; parent = parent.Parent {
			paths = append(paths, parent.FileName)
		}
	case *types.VirtualDiskSparseVer2BackingInfo:
		for parent := file.Parent; parent != nil; parent = parent.Parent {
			paths = append(paths, parent.FileName)
		}
	}

	return paths
}
