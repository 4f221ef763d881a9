package vcenter

import (
	"context"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// VMSnapshots reads the disk files that the snapshots of the VMs need. A VM has many files, so they are read only for
// the VMs that have a snapshot.
func (s *Session) VMSnapshots(ctx context.Context) ([]evidence.VMSnapshots, error) {
	return scanOnce(s, "snapshots", func() ([]evidence.VMSnapshots, error) { return s.scanSnapshots(ctx) })
}

func (s *Session) scanSnapshots(ctx context.Context) ([]evidence.VMSnapshots, error) {
	vms, err := s.vmsWithSnapshots(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the VMs' snapshots: %w", err)
	}

	if len(vms) == 0 {
		return nil, nil
	}

	var all []evidence.VMSnapshots

	properties := map[string][]string{evidence.TypeVM: {"name", "layoutEx.file", "layoutEx.snapshot"}}

	err = s.retrieve(ctx, vms, properties, func(content types.ObjectContent) error {
		all = append(all, decodeVMSnapshots(content))

		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading the files of the VMs' snapshots: %w", err)
	}

	return all, nil
}

func (s *Session) vmsWithSnapshots(ctx context.Context) ([]types.ObjectSpec, error) {
	var vms []types.ObjectSpec

	properties := map[string][]string{evidence.TypeVM: {"layoutEx.snapshot"}}

	err := s.scan(ctx, properties, func(content types.ObjectContent) error {
		if len(snapshotLayoutsOf(content)) > 0 {
			vms = append(vms, types.ObjectSpec{Obj: content.Obj})
		}

		return nil
	})

	return vms, err
}

func snapshotLayoutsOf(content types.ObjectContent) []types.VirtualMachineFileLayoutExSnapshotLayout {
	for _, property := range content.PropSet {
		if layouts, isLayouts := property.Val.(types.ArrayOfVirtualMachineFileLayoutExSnapshotLayout); isLayouts {
			return layouts.VirtualMachineFileLayoutExSnapshotLayout
		}
	}

	return nil
}

func decodeVMSnapshots(content types.ObjectContent) evidence.VMSnapshots {
	var vm evidence.VMSnapshots

	isNeeded := diskFileKeysOf(snapshotLayoutsOf(content))

	for _, property := range content.PropSet {
		switch value := property.Val.(type) {
		case string:
			vm.VM = value
		case types.ArrayOfVirtualMachineFileLayoutExFileInfo:
			for _, file := range value.VirtualMachineFileLayoutExFileInfo {
				if isNeeded[file.Key] {
					vm.Paths = append(vm.Paths, file.Name)
				}
			}
		}
	}

	return vm
}

func diskFileKeysOf(snapshots []types.VirtualMachineFileLayoutExSnapshotLayout) map[int32]bool {
	keys := map[int32]bool{}

	for _, snapshot := range snapshots {
		for _, disk := range snapshot.Disk {
			for _, link := range disk.Chain {
				for _, key := range link.FileKey {
					keys[key] = true
				}
			}
		}
	}

	return keys
}
