package vcenter

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// vmProperties lists what summarize reads.
func vmProperties() []string {
	return []string{
		"name", "parent", "resourcePool", "snapshot", "runtime.host", "runtime.powerState",
		"guest.hostName", "guest.net",
		"config.uuid", "config.version", "config.changeTrackingEnabled", "config.extraConfig",
		"config.hardware.device", "config.flags.diskUuidEnabled",
	}
}

func summarize(m mo.VirtualMachine) evidence.VM {
	vm := evidence.VM{
		Ref:            refOf(&m.Self),
		Name:           m.Name,
		UUID:           strings.ToLower(m.Config.Uuid),
		Host:           refOf(m.Runtime.Host),
		Pool:           refOf(m.ResourcePool),
		Folder:         refOf(m.Parent),
		PoweredOn:      m.Runtime.PowerState == types.VirtualMachinePowerStatePoweredOn,
		Metadata:       readGuestMetadata(m.Config.ExtraConfig),
		DiskUUID:       hasDiskUUID(m.Config),
		ChangeTracking: ptr.Deref(m.Config.ChangeTrackingEnabled, false),
		HasSnapshot:    m.Snapshot != nil && len(m.Snapshot.RootSnapshotList) > 0,
	}
	vm.Hardware, _ = strconv.Atoi(strings.TrimPrefix(m.Config.Version, "vmx-"))
	vm.Disks, vm.Controllers = countDisks(m.Config.Hardware.Device)

	if m.Guest == nil {
		return vm
	}

	vm.Hostname = m.Guest.HostName

	for _, nic := range m.Guest.Net {
		if nic.DeviceConfigId >= 0 { // as the CPI does, pass over links that are not the VM's NICs
			vm.IPs = append(vm.IPs, nic.IpAddress...)
		}
	}

	return vm
}

// hasDiskUUID accepts either of the two places in which vCenter shows disk.EnableUUID.
func hasDiskUUID(settings *types.VirtualMachineConfigInfo) bool {
	if ptr.Deref(settings.Flags.DiskUuidEnabled, false) {
		return true
	}

	return slices.ContainsFunc(settings.ExtraConfig, func(option types.BaseOptionValue) bool {
		o := option.GetOptionValue()
		value := strings.ToLower(fmt.Sprint(o.Value))
		on := value == "true" || value == "1"

		return on && strings.EqualFold(o.Key, "disk.EnableUUID")
	})
}

func countDisks(devices []types.BaseVirtualDevice) (disks, controllers int) {
	const mostControllers = 4

	controllers = mostControllers

	paravirtual := map[int32]bool{}
	for _, device := range devices {
		switch controller := device.(type) {
		case *types.ParaVirtualSCSIController:
			paravirtual[controller.Key] = true
		case types.BaseVirtualSCSIController:
			controllers--
		}
	}

	for _, device := range devices {
		if disk, ok := device.(*types.VirtualDisk); ok && paravirtual[disk.ControllerKey] {
			disks++
		}
	}

	return disks, controllers
}
