package vcenter

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// VM is what the drivers depend on in a virtual machine.
type VM struct {
	Ref  Ref
	Name string
	// Unavailable is true if vCenter finds the VM by its UUID, but tells nothing else of it.
	Unavailable bool
	// UUID is the BIOS UUID, in lower case.
	UUID               string
	Host, Pool, Folder Ref
	PoweredOn          bool
	// Hostname and IPs come from VMware Tools.
	Hostname       string
	IPs            []string
	Metadata       GuestMetadata
	Hardware       int
	DiskUUID       bool
	ChangeTracking bool
	HasSnapshot    bool
	// Disks counts the disks on paravirtual SCSI controllers, the only kind that the CSI driver uses.
	Disks int
	// Controllers counts those that the VM has, and those that it has room for.
	Controllers int
}

// SwapUUID reverses the bytes of the first three groups, as newer firmware does in what the guest sees.
func SwapUUID(uuid string) string {
	groups := strings.Split(strings.ToLower(uuid), "-")
	if len(groups) != 5 {
		return uuid
	}
	for i := range 3 {
		pairs := slices.Collect(slices.Chunk([]byte(groups[i]), 2))
		slices.Reverse(pairs)
		groups[i] = string(slices.Concat(pairs...))
	}
	return strings.Join(groups, "-")
}

// vmProperties lists what summarize reads.
func vmProperties() []string {
	return []string{
		"name", "parent", "resourcePool", "snapshot", "runtime.host", "runtime.powerState", "guest.hostName", "guest.net",
		"config.uuid", "config.version", "config.changeTrackingEnabled", "config.extraConfig", "config.hardware.device",
		"config.flags.diskUuidEnabled",
	}
}

func summarize(m mo.VirtualMachine) *VM {
	vm := &VM{
		Ref: refOf(&m.Self), Name: m.Name, UUID: strings.ToLower(m.Config.Uuid),
		Host: refOf(m.Runtime.Host), Pool: refOf(m.ResourcePool), Folder: refOf(m.Parent),
		PoweredOn:      m.Runtime.PowerState == types.VirtualMachinePowerStatePoweredOn,
		ChangeTracking: m.Config.ChangeTrackingEnabled != nil && *m.Config.ChangeTrackingEnabled,
		HasSnapshot:    m.Snapshot != nil && len(m.Snapshot.RootSnapshotList) > 0,
	}
	vm.Metadata = readGuestMetadata(m.Config.ExtraConfig)
	vm.Hardware, _ = strconv.Atoi(strings.TrimPrefix(m.Config.Version, "vmx-"))
	if m.Guest != nil {
		vm.Hostname = m.Guest.HostName
		for _, nic := range m.Guest.Net {
			if nic.DeviceConfigId >= 0 { // as the CPI does, pass over links that are not the VM's NICs
				vm.IPs = append(vm.IPs, nic.IpAddress...)
			}
		}
	}
	vm.DiskUUID = hasDiskUUID(m.Config)
	vm.Disks, vm.Controllers = countDisks(m.Config.Hardware.Device)
	return vm
}

// hasDiskUUID accepts either of the two places in which vCenter shows disk.EnableUUID.
func hasDiskUUID(settings *types.VirtualMachineConfigInfo) bool {
	if flag := settings.Flags.DiskUuidEnabled; flag != nil && *flag {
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
