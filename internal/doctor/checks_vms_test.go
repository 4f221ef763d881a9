package doctor

import (
	"testing"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func TestVMChecks(t *testing.T) { vmTable().run(t) }

func vmHasSnapshot(s site) { s.vm().HasSnapshot = true }

// vmScenarios adds those that every check of the VMs has.
func vmScenarios(own ...scenario) []scenario {
	return append(own,
		given("a healthy site").passes(),
		given("a node without a VM", workerHasNoVM).cannotTell(vmIsLost),
		given("a disconnected host", workerVMUnavailable).cannotTell("but not its settings"),
		given("no VMs seen", vmsUnseen).isBlind(),
		given("no nodes", noNodes).isIdle(),
	)
}

func vmTable() table {
	const where = " -dc '/Lab Datacenter' -vm.uuid " + workerUUID

	noDiskUUID := func(s site) { s.vm().DiskUUID = false }
	trackedFirst := func(s site) { s.login().VMs.Value[0].ChangeTracking = true }

	return table{
		"disk-uuid": vmScenarios(
			given("it is not set", noDiskUUID).
				fails(onVM(), "disk.EnableUUID is not set", "govc vm.change"+where+" -e disk.EnableUUID=TRUE"),
			given("a VM that the driver is kept off", noDiskUUID, pluginOnlyOnControlPlane).passes(),
		),
		"vm-hardware": vmScenarios(
			given("version 14", func(s site) { s.vm().Hardware = 14 }).
				fails(onVM(), "it has hardware version 14", "govc vm.upgrade"+where+" -version=15"),
		),
		"change-tracking": vmScenarios(
			given("on for one", trackedFirst).
				warns(onVM(), "is off here but on for cp-1", "govc vm.change"+where+" -e ctkEnabled=TRUE"),
			given("on for all", trackedFirst, func(s site) { s.vm().ChangeTracking = true }).passes(),
		),
		"vm-snapshots": vmScenarios(
			given("a snapshot", vmHasSnapshot).warns(onVM(), "it has a snapshot", "govc snapshot.remove"+where+" '*'"),
		),
		"esxi-version": esxiScenarios(),
		"disk-slots":   diskSlotScenarios(),
	}
}

func esxiScenarios() []scenario {
	esxi := func(ref evidence.Ref, api string) change {
		return entity(ref, func(host *evidence.Entity) { host.APIVersion = api })
	}
	annexMounts := entity(annexHost, func(host *evidence.Entity) { host.Datastores = []evidence.Ref{sharedDatastore} })
	host := target{subject: "host DC0_C0_H1", object: "HostSystem DC0_C0_H1"}

	return vmScenarios(
		given("an old host elsewhere", esxi(annexHost, "6.5")).passes(),
		given("an old host that mounts the datastore", esxi(annexHost, "6.5"), annexMounts).
			fails(target{subject: "host DC1_C0_H0", object: "HostSystem DC1_C0_H0"}, "volumes need 6.7U3"),
		given("a disconnected host that mounts it", esxi(annexHost, ""), annexMounts).passes(),
		given("6.7U3", esxi(workerHost, "6.7.3")).warns(host, "it runs ESXi 6.7U3, so volumes on it cannot expand"),
		given("6.7U3 under vCenter 6.7U3", esxi(workerHost, "6.7.3"), vsphere("6.7U3")).passes(),
		given("7.0U2", esxi(workerHost, "7.0.2.0")).warns(host, "snapshots need 7.0U3"),
		given("no version", esxi(workerHost, "")).cannotTell("does not tell the version of some node's host"),
	)
}

func diskSlotScenarios() []scenario {
	disks := func(count int) change { return func(s site) { s.vm().Disks = count } }
	registered := func(s site) {
		limit := &storagev1.VolumeNodeResources{Count: new(int32(255))}
		s.Registrations.Value["worker-1"] = storagev1.CSINodeDriver{Allocatable: limit}
	}
	planned := func(s site) { s.File.Value.FeatureStates = map[string]bool{"high-pv-node-density": true} }
	variable := container(driver.RoleNode, "vsphere-csi-node", withEnv("MAX_VOLUMES_PER_NODE=255"))

	return vmScenarios(
		given("59 disks", disks(59)).passes(),
		given("60 disks", disks(60)).warns(onVM(), "all 60 slots of its paravirtual SCSI controllers are in use"),
		given("a high limit in the CSINode", disks(60), registered).passes(),
		given("a high limit in vsphere.yaml", disks(60), planned, beforeInstall).passes(),
		given("a high limit in the DaemonSet", disks(60), variable).passes(),
		given("a high limit on vSphere 7", disks(60), registered, vsphere("7.0U3")).warns(onVM(), "all 60 slots"),
		given("256 disks", disks(256), registered).warns(onVM(), "all 256 slots"),
	)
}
