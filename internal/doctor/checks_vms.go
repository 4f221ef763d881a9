package doctor

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func vmChecks() []Check {
	checks := []Check{{
		ID: "disk-uuid", Title: "every VM has disk.EnableUUID", run: eachVM(checkDiskUUID),
		Errors: []string{"not attached to node"},
		Cause:  "Without disk.EnableUUID the guest cannot tell which disk is which, so an attach works and the mount fails.",
		Fix:    "Set it, power the VM off and on, and set it in the template too.",
	}, {
		ID: "vm-hardware", Title: "every VM has hardware version 15 or later", run: eachVM(checkHardware),
		Errors: []string{"DeviceUnsupportedForVmVersion"},
		Cause:  "Older virtual hardware cannot attach the driver's disks.",
		Fix:    "Power the VM off and upgrade it.",
	}, {
		ID: "esxi-version", Title: "the hosts are as new as the features in use need", run: checkHosts,
		Errors: []string{"vmodl.fault.NotSupported"},
		Cause:  "The driver looks only at vCenter's version, but every host that mounts a volume's datastore needs 6.7U3, and a node's host needs the release of each feature.",
		Fix:    "Upgrade the host, or unmount the datastore from it.",
	}, {
		ID: "change-tracking", Title: "changed block tracking is the same on all VMs", run: checkChangeTracking,
		Errors: []string{"VSLM task failed", "InvalidState"},
		Cause:  "A backup tool has turned on change tracking for some VMs. A disk that has been on one of them cannot attach to the others.",
		Fix:    "Set ctkEnabled alike on all node VMs, and in the template.",
	}, {
		ID: "vm-snapshots", Title: "no node's VM has a snapshot", run: eachVM(checkVMSnapshot),
		Errors: []string{"Invalid configuration for device"},
		Cause:  "A snapshot of the VM includes the attached volumes, which then cannot detach or grow.",
		Fix:    "Remove the VM's snapshots.",
	}, {
		ID: "disk-slots", Title: "every VM has room for another disk", run: checkDiskSlots,
		Errors: []string{"missing SCSI controller"},
		Cause: "A VM has four SCSI controllers of 15 disks, and the driver uses only paravirtual ones. " +
			"For 64 disks on each, a node needs vSphere 8, a limit above 59 volumes, " +
			"and vCenter's setting pvscsiCtrlr256DiskSupportEnabled.",
		Fix: "Spread the pods over more nodes, and make the boot disk's controller paravirtual.",
	}}
	for i := range checks {
		checks[i].Stage, checks[i].needs = Advises, driver.CSI
	}
	return checks
}

func eachVM(check func(machine, *report)) func(*Evidence, *report) {
	return func(e *Evidence, r *report) {
		for _, m := range e.storageMachines(r) {
			check(m, r)
		}
	}
}

func checkDiskUUID(m machine, r *report) {
	if !m.vm.DiskUUID {
		r.fail("VM "+m.vm.Name, "disk.EnableUUID is not set, so volumes will attach but not mount").
			fix("govc vm.change -vm.uuid %s -e disk.EnableUUID=TRUE, then power the VM off and on", m.vm.UUID)
	}
}

func checkHardware(m machine, r *report) {
	if m.vm.Hardware < 15 {
		r.fail("VM "+m.vm.Name, "it has hardware version %d, and the driver's disks need 15", m.vm.Hardware).
			fix("Power it off, then: govc vm.upgrade -version=15 -vm.uuid %s", m.vm.UUID)
	}
}

func checkVMSnapshot(m machine, r *report) {
	if m.vm.HasSnapshot {
		r.warn("VM "+m.vm.Name, "it has a snapshot, which keeps its volumes from detaching and growing").fix("govc snapshot.remove -vm.uuid %s '*'", m.vm.UUID)
	}
}

func checkDiskSlots(e *Evidence, r *report) {
	for _, m := range e.storageMachines(r) {
		slots := m.vm.Controllers * e.disksPerController(m)
		if m.vm.Disks >= slots {
			r.warn("VM "+m.vm.Name, "all %d slots of its paravirtual SCSI controllers are in use", slots)
		}
	}
}

func (e *Evidence) disksPerController(m machine) int {
	release, _ := profiles.ParseVSphereVersion(m.login.Client.Value.About.Version)
	if release.AtLeast(profiles.VSphereVersion{Major: 8}) && e.volumeLimit(m.node) > usualVolumeLimit {
		return 64
	}
	return 15
}

// The most volumes on a node, without and with the feature state high-pv-node-density.
const (
	usualVolumeLimit = 59
	highVolumeLimit  = 255
)

// volumeLimit returns the limit that the node plugin has registered, or else the one that it is to have.
func (e *Evidence) volumeLimit(node *corev1.Node) int {
	if registered := e.Registered.Value[node.Name].Allocatable; registered != nil && registered.Count != nil {
		return int(*registered.Count)
	}
	if e.csi().Config.CSI.FeatureStates["high-pv-node-density"] {
		return highVolumeLimit
	}

	if plugin := e.workload(driver.RoleNode); plugin != nil {
		limit, err := strconv.Atoi(kubeapi.Env(plugin.Main, "MAX_VOLUMES_PER_NODE"))
		if err == nil {
			return limit
		}
	}
	return usualVolumeLimit
}

func checkChangeTracking(e *Evidence, r *report) {
	machines := e.storageMachines(r)
	tracking := slices.IndexFunc(machines, func(m machine) bool { return m.vm.ChangeTracking })
	for _, m := range machines {
		if tracking >= 0 && !m.vm.ChangeTracking {
			r.warn("VM "+m.vm.Name, "change tracking is off here but on for %s, so a volume may not be able to move between them", machines[tracking].vm.Name).
				fix("govc vm.change -vm.uuid %s -e ctkEnabled=TRUE, then power the VM off and on", m.vm.UUID)
		}
	}
}

func checkHosts(e *Evidence, r *report) {
	machines := e.storageMachines(r)
	oldest, since := profiles.VSphereVersions()[0], profiles.FeatureMinimums()
	for _, z := range e.zones(machines) {
		inventory := z.login.Inventory.Value
		vcenterRelease, _ := profiles.ParseVSphereVersion(z.login.Client.Value.About.Version)
		for _, ref := range inventory.OfType("HostSystem") {
			host := inventory.Entities[ref]
			release, err := profiles.VSphereVersionOfAPI(host.APIVersion)
			runsNode := slices.ContainsFunc(z.machines, func(m machine) bool { return m.vm.Host == ref })
			mounts := slices.ContainsFunc(host.Datastores, func(ds vcenter.Ref) bool { return slices.Contains(z.shared, ds) })
			lags := func(feature profiles.VSphereVersion) bool {
				return vcenterRelease.AtLeast(feature) && !release.AtLeast(feature)
			}
			switch subject := "host " + host.Name; {
			case err != nil || !runsNode && !mounts: // a disconnected host has no version
			case !release.AtLeast(oldest):
				r.fail(subject, "it runs ESXi %s and mounts the nodes' datastore; volumes need %s on every such host", release, oldest)
			case runsNode && lags(since.Resize):
				r.warn(subject, "it runs ESXi %s, so volumes on it cannot grow; that needs %s", release, since.Resize)
			case runsNode && (lags(since.OnlineResize) || lags(since.Snapshots)):
				r.warn(subject, "it runs ESXi %s; growing attached volumes needs %s, and snapshots need %s", release, since.OnlineResize, since.Snapshots)
			}
		}
	}
}
