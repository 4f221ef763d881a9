package doctor

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/script"
	"github.com/vsphere-install/vsphere-install/profiles"
)

const (
	noStorageNode = "no node runs the CSI node plugin"
	// oldestHardware is the first version of virtual hardware that can attach the driver's disks.
	oldestHardware = 15
)

// eachVM makes a check of one that judges a single VM.
func eachVM(check func(*recorder, evidence.Machine)) func(*view, *recorder) {
	return func(v *view, r *recorder) {
		for _, m := range v.storageMachines(r) {
			r.judged()
			check(r, m)
		}
	}
}

// govcOnVM runs a command on a machine's VM. govc looks for a UUID in one datacenter only.
func govcOnVM(m evidence.Machine, name string, args ...string) command {
	inventory := m.Login.Inventory.Value
	datacenter := script.GovcPattern(inventory.Path(inventory.DatacenterOf(m.VM)))
	where := []string{name, "-dc", datacenter, "-vm.uuid", m.VM.UUID}

	return govc(m.Login.VCenter.Address(), append(where, args...)...)
}

func diskUUIDCheck() Check {
	return Check{
		ID:     "disk-uuid",
		Title:  "every VM has disk.EnableUUID",
		Idle:   noStorageNode,
		Errors: []string{"not attached to node"},
		Cause: "Without disk.EnableUUID the guest cannot tell which disk is which, so an attach works and the mount " +
			"fails.",
		Fix:   remedy("Set disk.EnableUUID to TRUE, and power the VM off and on. Set it in the VM template too."),
		Stage: Advises,
		needs: driver.CSI,
		run:   eachVM(checkDiskUUID),
	}
}

func checkDiskUUID(r *recorder, m evidence.Machine) {
	if !m.VM.DiskUUID {
		r.fail(vmSubject(m.VM), "disk.EnableUUID is not set, so volumes will attach but not mount").
			advise("Set it with govc, logged in to %s. Then power the VM off and on.", m.Login.VCenter.Server).
			run(govcOnVM(m, "vm.change", "-e", "disk.EnableUUID=TRUE").marked(harmless))
	}
}

func vmHardwareCheck() Check {
	return Check{
		ID:     "vm-hardware",
		Title:  "every VM has hardware version 15 or later",
		Idle:   noStorageNode,
		Errors: []string{"DeviceUnsupportedForVmVersion"},
		Cause:  "Older virtual hardware cannot attach the driver's disks.",
		Fix:    remedy("Power the VM off and upgrade it."),
		Stage:  Advises,
		needs:  driver.CSI,
		run:    eachVM(checkHardware),
	}
}

func checkHardware(r *recorder, m evidence.Machine) {
	if m.VM.Hardware < oldestHardware {
		r.fail(vmSubject(m.VM), "it has hardware version %d, and the driver's disks need %d",
			m.VM.Hardware, oldestHardware).
			advise("Drain the node and power the VM off. Then upgrade it with govc, logged in to %s:",
				m.Login.VCenter.Server).
			run(govcOnVM(m, "vm.upgrade", "-version="+strconv.Itoa(oldestHardware)))
	}
}

func esxiVersionCheck() Check {
	return Check{
		ID:     "esxi-version",
		Title:  "the hosts are as new as the features in use need",
		Idle:   noStorageNode,
		Errors: []string{"vmodl.fault.NotSupported"},
		Cause: "The driver looks only at vCenter's version, but every host that mounts a volume's datastore needs " +
			"6.7U3, and a node's host needs the version of each feature.",
		Fix:   remedy("Upgrade the host, or unmount the datastore from it."),
		Stage: Advises,
		needs: driver.CSI,
		run:   checkHosts,
	}
}

func checkHosts(v *view, r *recorder) {
	for _, z := range v.zones(r) {
		if !r.sees(z.login.About.Gap()) {
			continue
		}

		for _, host := range z.inventory().OfType(evidence.TypeHost) {
			checkHost(r, z, host)
		}
	}
}

func checkHost(r *recorder, z *zone, ref evidence.Ref) {
	host, about := z.inventory().Entities[ref], entitySubject("host", z.login, ref)

	runsNode := z.hosts[ref]
	mounts := slices.ContainsFunc(host.Datastores, func(ds evidence.Ref) bool { return slices.Contains(z.shared, ds) })

	esxi, err := profiles.VSphereVersionOfAPI(host.APIVersion)
	oldest, since := profiles.VSphereVersions()[0], profiles.FeatureMinimums()

	lags := func(feature profiles.VSphereVersion) bool {
		return runsNode && z.login.About.Value.VSphereVersion().AtLeast(feature) && !esxi.AtLeast(feature)
	}

	switch {
	case !runsNode && !mounts:
	case err != nil && runsNode:
		reportHostWithoutVersion(r)
	case err != nil: // a disconnected host has no version, and takes no part
	case !esxi.AtLeast(oldest):
		r.fail(about, "it runs ESXi %s and mounts the nodes' datastore; volumes need %s on every such host",
			esxi, oldest)
	case lags(since.Resize):
		r.warn(about, "it runs ESXi %s, so volumes on it cannot expand; that needs %s", esxi, since.Resize)
	case lags(since.OnlineResize), lags(since.Snapshots):
		r.warn(about, "it runs ESXi %s; expanding attached volumes needs %s, and snapshots need %s",
			esxi, since.OnlineResize, since.Snapshots)
	default:
		r.judged()
	}
}

func changeTrackingCheck() Check {
	return Check{
		ID:     "change-tracking",
		Title:  "changed block tracking is the same on all VMs",
		Idle:   noStorageNode,
		Errors: []string{"VSLM task failed", "InvalidState"},
		Cause: "A backup tool has turned on change tracking for some VMs. A disk that has been on one of them cannot " +
			"attach to the others.",
		Fix:   remedy("Set ctkEnabled alike on all node VMs, and in the template."),
		Stage: Advises,
		needs: driver.CSI,
		run:   checkChangeTracking,
	}
}

func checkChangeTracking(v *view, r *recorder) {
	machines := v.storageMachines(r)
	tracking := slices.IndexFunc(machines, func(m evidence.Machine) bool { return m.VM.ChangeTracking })

	for _, m := range machines {
		r.judged()

		if tracking >= 0 && !m.VM.ChangeTracking {
			r.warn(vmSubject(m.VM), "change tracking is off here but on for %s, so a volume may not be able to move "+
				"between them", machines[tracking].VM.Name).
				advise("Turn it on with govc, logged in to %s. Then power the VM off and on.", m.Login.VCenter.Server).
				run(govcOnVM(m, "vm.change", "-e", "ctkEnabled=TRUE"))
		}
	}
}

func vmSnapshotsCheck() Check {
	return Check{
		ID:     "vm-snapshots",
		Title:  "no node's VM has a snapshot",
		Idle:   noStorageNode,
		Errors: []string{"Invalid configuration for device"},
		Cause:  "A snapshot of the VM includes the attached volumes, which then cannot detach or expand.",
		Fix:    remedy("Remove the VM's snapshots."),
		Stage:  Advises,
		needs:  driver.CSI,
		run:    eachVM(checkVMSnapshot),
	}
}

func checkVMSnapshot(r *recorder, m evidence.Machine) {
	if m.VM.HasSnapshot {
		r.warn(vmSubject(m.VM), "it has a snapshot, which keeps its volumes from detaching and expanding").
			advise("If nobody needs them, remove all its snapshots with govc, logged in to %s:",
				m.Login.VCenter.Server).
			run(govcOnVM(m, "snapshot.remove", "*"))
	}
}

func diskSlotsCheck() Check {
	return Check{
		ID:     "disk-slots",
		Title:  "every VM has room for another disk",
		Idle:   noStorageNode,
		Errors: []string{"missing SCSI controller"},
		Cause: "A VM has four SCSI controllers of 15 disks, and the driver uses only paravirtual ones. " +
			"For 64 disks on each, a node needs vSphere 8, a limit above 59 volumes, " +
			"and vCenter's setting pvscsiCtrlr256DiskSupportEnabled.",
		Fix: remedy("Spread the pods over more nodes, and make every SCSI controller paravirtual. From CSI 2.4, the " +
			"node plugin's MAX_VOLUMES_PER_NODE keeps the scheduler from overfilling a node."),
		Stage: Advises,
		needs: driver.CSI,
		run:   checkDiskSlots,
	}
}

// The disks on a controller and the volumes on a node, without and with the feature state high-pv-node-density.
const (
	usualSlots, usualVolumeLimit = 15, 59
	highSlots, highVolumeLimit   = 64, 255
)

func checkDiskSlots(v *view, r *recorder) {
	for _, m := range v.storageMachines(r) {
		r.judged()

		slots := m.VM.Controllers * usualSlots
		if m.VM.Disks < slots || !r.sees(m.Login.About.Gap()) {
			continue
		}

		isOnVSphere8 := m.Login.About.Value.VSphereVersion().AtLeast(profiles.VSphereVersion{Major: 8})
		if isOnVSphere8 && v.volumeLimit(m.Node) > usualVolumeLimit {
			slots = m.VM.Controllers * highSlots
		}

		if m.VM.Disks >= slots {
			r.warn(vmSubject(m.VM), "all %d slots of its paravirtual SCSI controllers are in use", slots)
		}
	}
}

// volumeLimit returns the limit that the node plugin has registered, or else the one that it is to have.
func (v *view) volumeLimit(node *corev1.Node) int {
	if registered := v.Registrations.Value[node.Name].Allocatable; registered != nil && registered.Count != nil {
		return int(*registered.Count)
	}

	if v.FromFile().FeatureStates["high-pv-node-density"] {
		return highVolumeLimit
	}

	plugin := v.workload(driver.RoleNode)
	if plugin == nil {
		return usualVolumeLimit
	}

	limit, err := strconv.Atoi(kubeapi.Env(plugin.Main, "MAX_VOLUMES_PER_NODE"))
	if err != nil {
		return usualVolumeLimit
	}

	return limit
}

func reportHostWithoutVersion(r *recorder) {
	r.cannotTell("vCenter does not tell the version of some node's host").advise("See whether it is disconnected.")
}
