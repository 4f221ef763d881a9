package main

import (
	"github.com/vmware/govmomi/vim25/mo"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// undoPreparation leaves the site as a newcomer may find it. The drivers' account can only read, and one VM lacks
// disk.EnableUUID.
func undoPreparation(vcenter *lab.VCenter, vm string) {
	vcenter.SetPermissions(lab.Username, lab.Permission{
		On:        vcenter.PlacesOf(vm).Datacenter,
		Principal: lab.Username,
		Role:      "ReadOnly",
		Propagate: true,
	})

	vcenter.EditVM(vm, func(vm *mo.VirtualMachine) { vm.Config.ExtraConfig = nil })
}
