package e2e

import (
	"testing"

	"github.com/vmware/govmomi/vim25/mo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// These tests hold the rule that a guard which cannot look refuses, and blames nobody. See also reads_test.go.

// withStaleNodeAndNoDeletion ends with a CPI that deletes no nodes, a run before that whose CPI did, and a Ready
// node whose providerID matches no VM.
func (e *env) withStaleNodeAndNoDeletion() {
	e.Helper()

	e.ok("install")
	e.ok("install --set cpi.nodeDeletion=false")
	addingNode("replaced", 0, "vsphere://"+lab.UUID("its earlier VM"))(e)
}

func (e *env) deletesNodes() bool {
	return driver.OfDaemonSet(e.daemonSet("kube-system", cpiName)).DeletesNodes()
}

func TestNodeDeletionIsNotTurnedOnBlind(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.withStaleNodeAndNoDeletion()

	e.vc.Close()
	e.refuses("rollback", "the check provider-id could not run (cannot reach vCenter").lacks("--skip-checks")
	e.refuses("rollback --skip-checks login,provider-id", "install with cpi.nodeDeletion: false")
}

func TestAnAutomaticRollbackDoesNotTurnNodeDeletionOn(t *testing.T) {
	e := installed(t, setup{})
	addingNode("replaced", 0, "vsphere://"+lab.UUID("its earlier VM"))(e)
	e.settle(untilReady)

	const failing = "install --timeout 2s --set images.syncer.tag=" + lab.MissingImage
	e.run(failing+" --skip-checks provider-id --set cpi.nodeDeletion=false").exits(1).
		has("The upgrade was rolled back", "node deletion stays off")

	if e.deletesNodes() {
		t.Error("the CPI deletes nodes again")
	}
}

func TestTheClusterIDOutlivesTheReleaseAndTheSecret(t *testing.T) {
	t.Parallel()

	const (
		other   = " --set clusterID=other"
		refusal = `registered under "lab"`
	)

	e := installed(t, setup{})
	secret := e.secret(csiNamespace, "vsphere-config-secret")

	// Only the release knows it.
	e.remove("secrets.v1./" + csiNamespace + "/vsphere-config-secret")
	e.refuses("render --secrets only"+other, refusal)
	e.run("doctor" + other).exits(2).has(refusal)
	e.ok("render --secrets only")

	// Only vCenter knows it.
	e.helm("3", "uninstall", "vsphere-csi", "-n", csiNamespace).exits(0)
	e.refuses("render --secrets only"+other, "under the cluster ID lab", "--facts")
	e.ok("render --secrets only")

	// Only the Secret knows it.
	secret.ResourceVersion = ""
	get(e.CoreV1().Secrets(csiNamespace).Create(t.Context(), secret, metav1.CreateOptions{}))(e)
	e.vc.Close()
	e.refuses("install --vsphere-version 8.0U3 --skip-checks login,provider-id"+other, refusal)

	// Without volumes, it binds nobody.
	e.remove("persistentvolumes.v1.//pv-data")
	e.ok("render --vsphere-version 8.0U3 --secrets only" + other)
}

// withEarlyNodeOnAnUntaggedHost has a CPI with zones, which could not initialize the node "early".
func (e *env) withEarlyNodeOnAnUntaggedHost() {
	e.Helper()

	e.must(e.vc.Tag(e.Context(), "region", "r", 0))
	e.must(e.vc.Tag(e.Context(), "zone", "a", 0))
	e.configure(zones)
	e.ok("install")
	addingNode("early", 1, "")(e)
}

func TestFixDoesNotTaintANodeThatTheCPICannotInitialize(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{workers: -1})
	e.withEarlyNodeOnAnUntaggedHost()
	e.run("doctor --fix --yes").has("not tainting early: the check topology-tags shows").writesNothing()

	// It is the live CPI that would have to do it.
	e.configure("")
	e.run("doctor --fix --yes").has("not tainting early: the live CPI has other settings").writesNothing()
}

func TestAVMWhoseHostIsDisconnectedIsNotTakenForDeleted(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})
	e.vc.Disconnect("worker-1")
	e.vc.EditVM("cp-1", func(vm *mo.VirtualMachine) { vm.Config.Version = "vmx-13" })

	e.run("doctor").
		has("vCenter has the VM of node worker-1, but not its settings", "VM cp-1: it has hardware version 13").
		lacks("stale", "delete node")

	// It holds up nothing but turning node deletion on.
	e.rotatePassword("s3cond")
	e.ok("install --set cpi.nodeDeletion=false")
	e.refuses("install", "the check provider-id could not run")
}
