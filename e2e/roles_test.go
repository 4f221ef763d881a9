package e2e

import (
	"testing"

	"github.com/vmware/govmomi/vim25/mo"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// The scripts themselves are run in the package e2e/vcenter. These tests are about the commands that print them.

func TestRolesOfALiveCluster(t *testing.T) {
	e := newEnv(t, setup{})
	e.ok("install")
	e.ok("roles --format terraform").has("the account has that there, and other rights").lacks(`role    = "`)

	e.ok("roles --no-cluster").has("fill in K8S_VM_FOLDERS").lacks("worker-1")

	e.withoutConfig()
	e.ok("roles").writesNothing().lacks("has to fill in").has(
		"The nodes are those of the context lab.",
		"grant CNS-VM false VirtualMachine '/Lab Datacenter/vm/worker-1'",
		"grant CNS-DATASTORE false Datastore '/Lab Datacenter/datastore/shared'",
	)
}

func TestDoctorsScriptForAFleet(t *testing.T) {
	s := newSite(t, "7.0U3")
	s.addOurs("east")
	s.addDead("south", closedPort)

	east := s.clusters["east"]
	east.kubectl("", "-n", "vmware-system-csi", "scale", "deployment/vsphere-csi-controller", "--replicas=0").exits(0)
	s.vc.EditVM("east-worker-1", func(vm *mo.VirtualMachine) { vm.Config.ExtraConfig = nil })

	setUUID := "\ngovc vm.change -dc '/Lab Datacenter' -vm.uuid " + lab.UUID("east-worker-1")

	s.onFleet("doctor -o script").exits(1).writesNothing().has(
		"# south is NOT COVERED: ",
		"# FAIL [disk-uuid] VM east-worker-1 in east: ", setUUID,
		"\n# kubectl -n vmware-system-csi scale ", " --context east\n",
	)
	s.onFleet("doctor -o script --only east").exits(2)

	// This also requires the same script from the saved evidence.
	east.run("doctor -o script").exits(2).has(setUUID, " --context lab\n")
}
