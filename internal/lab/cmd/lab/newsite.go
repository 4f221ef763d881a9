package main

import (
	"strings"

	"github.com/vmware/govmomi/vim25/mo"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// diskUUIDKey is spelled as vCenter reports it, which is the spelling that the lab's mounts look for.
const diskUUIDKey = "disk.enableUUID"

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

	// The simulator keeps a key as it was typed, so this respells it before each later call.
	vcenter.Intercept(func(string) int {
		vcenter.EditVM(vm, respellDiskUUID)
		return 0
	})
}

func respellDiskUUID(vm *mo.VirtualMachine) {
	for _, entry := range vm.Config.ExtraConfig {
		option := entry.GetOptionValue()
		if strings.EqualFold(option.Key, diskUUIDKey) {
			option.Key = diskUUIDKey
		}
	}
}
