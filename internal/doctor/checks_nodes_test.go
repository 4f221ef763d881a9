package doctor

import (
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func TestNodeChecks(t *testing.T) { nodeTable().run(t) }

const (
	otherUUID  = "42000000-0000-0000-0000-000000000001"
	vmIsLost   = "the VM of some node was not found"
	inTheAnnex = "its VM worker-1 is in the datacenter 'Annex', which is not listed"
)

func hostname(name string) change { return func(s site) { s.vm().Hostname = name } }

func workerVMReplaced(s site) { s.vm().UUID = otherUUID }

// workerCloned adds a running VM that reports the same host name.
func workerCloned(s site) {
	clone := *s.vm()
	clone.Ref, clone.Name, clone.UUID = "VirtualMachine:vm-clone", "clone", "42000000-0000-0000-0000-000000000002"

	s.login().VMs.Value = append(s.login().VMs.Value, clone)
}

func nodeTable() table {
	return table{
		ProviderIDCheck:    providerIDScenarios(),
		"node-vm":          nodeVMScenarios(),
		"guest-info":       guestInfoScenarios(),
		"node-name":        nodeNameScenarios(),
		"node-initialized": initializedScenarios(),
	}
}

func providerIDScenarios() []scenario {
	const rejoin = "kubectl drain worker-1 --ignore-daemonsets && kubectl delete node worker-1"

	noDeletion := container(driver.RoleCPI, cpiName, withEnv("SKIP_NODE_DELETION=true"))

	return []scenario{
		given("a healthy site").passes(),
		given("upper case", providerID("vsphere://"+strings.ToUpper(workerUUID))).passes(),
		given("a malformed one", providerID("vsphere://a")).
			fails(onWorker(), "its providerID vsphere://a is malformed; the CPI deletes such a node", rejoin),
		given("one from RKE2", providerID("rke2://a")).
			fails(onWorker(), "rke2://a is from another cloud controller", rejoin),
		given("one from RKE2, and no deletion", providerID("rke2://a"), noDeletion).
			fails(onWorker(), "unless node deletion stays off", rejoin),
		given("a deleted VM", workerHasNoVM).fails(onWorker(), "is stale: the account sees no VM", rejoin),
		given("a replaced VM", workerVMReplaced).fails(onWorker(), "is stale: the account sees no VM", rejoin),
		given("another datacenter", workerInAnnex).fails(onWorker(), inTheAnnex).advising("Add 'Annex' to datacenters"),
		given("a hidden datacenter", workerInAnnex, invisible("Datacenter:datacenter-28")).
			fails(onWorker(), "the account may not read the datacenter of its VM worker-1"),
		given("a misspelled datacenter", fileVCenter(searching("Lba"))).
			cannotTell("a listed datacenter does not exist"),
		given("a disconnected host", workerVMUnavailable).
			cannotTell("vCenter has the VM of node worker-1, but not its settings"),
		given("no session", noSession).isBlind(),
		given("no nodes", noNodes).isIdle(),
	}
}

func nodeVMScenarios() []scenario {
	const noVM = "the account sees no VM with its UUID (9e9f0213-d183-3d5b-437c-2a7568fc1ca7) or host name"

	return []scenario{
		given("a healthy site").passes(),
		given("a waiting node without a VM", workerWaits, workerHasNoVM).fails(onWorker(), noVM),
		given("a dead node without a VM", workerWaits, workerHasNoVM, workerNotReady).warns(onWorker(), noVM),
		given("another datacenter", without(driver.CPI), workerInAnnex).fails(onWorker(), inTheAnnex),
		given("a machine that the driver is kept off", workerJoinedEarly, workerHasNoVM, pluginOnlyOnControlPlane).
			passes(),
		given("a stale providerID", workerHasNoVM).cannotTell(vmIsLost),
		given("no session", noSession).isBlind(),
		given("only a CPI, which has found all", without(driver.CSI)).isIdle(),
	}
}

func guestInfoScenarios() []scenario {
	return []scenario{
		given("a waiting node", workerWaits).passes(),
		given("no host name", workerWaits, hostname("")).
			fails(onWorker(), "VMware Tools report no host name for its VM worker-1"),
		given("no address", workerWaits, reports()).
			fails(onWorker(), "VMware Tools report no NIC with an address for its VM worker-1"),
		given("no host name on a node that does not wait", workerJoinedEarly, hostname("")).
			warns(onWorker(), "VMware Tools report no host name"),
		given("no VM", workerWaits, workerHasNoVM).cannotTell(vmIsLost),
		given("no VMs seen", workerWaits, vmsUnseen).isBlind(),
		given("no node waits").isIdle(),
	}
}

func nodeNameScenarios() []scenario {
	const bind = `kubectl patch node worker-1 -p '{"spec":{"providerID":"vsphere://` + workerUUID + `"}}'`

	return []scenario{
		given("a waiting node", workerWaits).passes(),
		given("a domain in the host name", workerWaits, hostname("worker-1.example.com")).
			fails(onWorker(), `its VM worker-1 reports the host name "worker-1.example.com"`, bind),
		given("a clone", workerWaits, workerCloned).
			warns(onWorker(), "besides its VM worker-1, clone reports this host name", bind),
		// No command may bind the node to a VM that is perhaps not its own.
		given("two VMs, and neither has the UUID", workerWaits, workerVMReplaced, workerCloned).
			fails(onWorker(), "no VM has its UUID, and both worker-1 and clone report its host name"),
		given("no host name", workerWaits, hostname("")).cannotTell("the VM of some node reports no host name"),
		given("no VMs seen", workerWaits, vmsUnseen).isBlind(),
		given("no node waits").isIdle(),
	}
}

func initializedScenarios() []scenario {
	const (
		passedOver = "it has neither a providerID nor the uninitialized taint"
		fix        = "vsphere-install doctor --fix"
	)

	bareMetal := together(workerJoinedEarly, workerHasNoVM, pluginOnlyOnControlPlane)
	noProviderIDs := func(s site) { s.Cluster.Nodes.Value[0].Spec.ProviderID, s.worker().Spec.ProviderID = "", "" }

	return []scenario{
		given("a healthy site").passes(),
		given("a waiting node", workerWaits).passes(),
		given("a waiting node, and no CPI", workerWaits, without(driver.CPI)).
			fails(onWorker(), "it is tainted and waits for a cloud provider, but there is none", runInstall),
		given("a node that joined early", workerJoinedEarly).
			fails(onWorker(), passedOver, fix).advising("--cloud-provider=external"),
		given("the same, before the CPI runs", workerJoinedEarly, notInstalled).warns(onWorker(), passedOver, fix),
		given("the same, and an old CSI driver",
			workerJoinedEarly, without(driver.CPI), driverVersion(driver.CSI, "2.4.3")).
			fails(onWorker(), passedOver, fix),
		given("bare metal", bareMetal).passes(),
		given("what may be bare metal", bareMetal, vmsUnseen).isBlind(),
		given("no nodes seen", nodesUnseen).isBlind(),
		given("a CSI driver that needs none", noProviderIDs, without(driver.CPI)).isIdle(),
	}
}
