package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vmware/govmomi/vim25/mo"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/ops"
)

// These tests change a driver that runs. drivers_test.go makes the main changes with the real programs.

const (
	controllerPods = "app=vsphere-csi-controller"
	nodePods       = "app=vsphere-csi-node"
	zones          = "topology: {region: region, zone: zone}\n"
	restartCommand = "-n " + csiNamespace + " rollout restart deployment vsphere-csi-controller"
)

// tagHosts puts both hosts in the region and the zone that zones names.
func (e *env) tagHosts() {
	e.Helper()

	e.must(e.vc.Tag(e.Context(), "region", "r", 0, 1))
	e.must(e.vc.Tag(e.Context(), "zone", "a", 0, 1))
}

// join adds a tainted node with a healthy VM.
func (e *env) join(name string) { joining(name, func(*mo.VirtualMachine) {})(e) }

// addLostNode adds a NotReady node whose providerID matches no VM.
func (e *env) addLostNode() {
	e.Helper()

	lost := lab.Node("lost", "kubeadm", lab.Worker)
	lost.Spec = corev1.NodeSpec{ProviderID: "vsphere://" + lab.UUID("lost")}
	lost.Status.Conditions[0].Status = corev1.ConditionUnknown
	e.must(e.AddNode(e.Context(), lost))
}

func (e *env) hasNode(name string) bool {
	_, err := e.CoreV1().Nodes().Get(e.Context(), name, metav1.GetOptions{})
	return !apierrors.IsNotFound(err)
}

func (e *env) requireTopologyKeys(keys ...string) {
	e.Helper()

	nodes := get(e.StorageV1().CSINodes().List(e.Context(), metav1.ListOptions{}))(e).Items
	for _, node := range nodes {
		if drivers := node.Spec.Drivers; len(drivers) != 1 || !slices.Equal(drivers[0].TopologyKeys, keys) {
			e.Errorf("the CSINode %s has %v, want the keys %v", node.Name, drivers, keys)
		}
	}

	if len(nodes) == 0 {
		e.Error("there is no CSINode")
	}
}

// log returns the log of a container in the first pod with a label.
func (e *env) log(namespace, label, container string) string {
	options := &corev1.PodLogOptions{Container: container}
	return string(get(e.CoreV1().Pods(namespace).GetLogs(e.pods(label)[0], options).DoRaw(e.Context()))(e))
}

func (e *env) cpiLog() string { return e.log("kube-system", "name="+cpiName, cpiName) }

func (e *env) controllerLog() string {
	return e.log(csiNamespace, controllerPods, "vsphere-csi-controller")
}

// lockOut changes the password in vCenter, and waits until the CSI controller has tried the old one.
func (e *env) lockOut(password string) {
	e.Helper()

	e.rotatePassword(password)
	e.eventually("a login has failed", func() bool {
		return strings.Contains(e.controllerLog(), "Cannot complete login")
	})
}

func (e *env) requireRestarted(old []string) {
	e.Helper()

	if now := e.pods(controllerPods); slices.Equal(now, old) {
		e.Errorf("the controller still has the pods %v", old)
	}
}

func TestANewPasswordRestartsTheController(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})
	for i, command := range []string{"install", "install --credentials-only"} {
		controller := e.pods(controllerPods)
		nodes := e.pods(nodePods)

		e.lockOut(fmt.Sprint("passw0rd-", i))
		e.run("diff").exits(2).has("update Deployment")
		e.ok(command)

		e.requireRestarted(controller)

		if !slices.Equal(e.pods(nodePods), nodes) {
			t.Errorf("%s restarted the node plugin", command)
		}

		got := e.controller(csiNamespace).Spec.Template.Annotations["vsphere-install/password-change"]
		if got != fmt.Sprint(i+1) {
			t.Errorf("after change %d the annotation is %q; it must be a count, and no hash", i+1, got)
		}

		e.ok("doctor")
		e.ok("install").has("Nothing to change")
	}
}

func TestARunCutAfterTheSecretStillRestartsTheController(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})
	e.rotatePassword("s3cond")
	writes := e.ok("install").writes
	secretWrite := slices.IndexFunc(writes, func(w string) bool {
		return strings.HasSuffix(w, "/vsphere-config-secret")
	})

	controller := e.pods(controllerPods)
	e.lockOut("th1rd")
	e.proxy.CutAt(secretWrite+1, lab.Delivered)
	e.run("install").exits(1)
	e.requirePassword("th1rd")
	e.eventually("the driver is stuck", func() bool { return strings.Contains(e.controllerLog(), "not authenticated") })
	e.run("doctor").exits(2).has("FAIL [driver-logs]", restartCommand)

	e.expireLock()
	e.ok("install")
	e.requireRestarted(controller)
	e.ok("doctor")
}

func TestANewPasswordInAnExistingSecretRestartsTheController(t *testing.T) {
	t.Parallel()

	const theirs = " --set csi.existingSecret=vsphere-config-secret"

	e := installed(t, setup{})
	e.ok("install" + theirs)
	rotate := func(from, to string) {
		// The API server's times are in seconds.
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
		e.rotatePassword(to)
		editingCSIConfig(from, to)(e)
	}

	controller := e.pods(controllerPods)
	rotate(`lab \"pass\\word#1`, "s3cond")
	e.ok("install --credentials-only" + theirs)
	e.requireRestarted(controller)
	e.ok("diff" + theirs)

	// A user who restarts it needs no second restart.
	rotate("s3cond", "th1rd")
	e.kubectl("", strings.Fields(restartCommand)...).exits(0)
	e.settle(untilReady)
	e.ok("install" + theirs).lacks("updated Deployment")
}

func TestTopologyIsNotTurnedOnOverVolumes(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{workers: 2})
	e.tagHosts()
	e.configure(zones)
	e.refuses("install", "FAIL [topology-change]", "--skip-checks topology-change")

	// The old syncer goes on answering while its pod shuts down.
	e.Kubelet.SlowShutdown(time.Second)
	e.ok("install --skip-checks topology-change").has("WARN [zone-labels]", "revision 2: ready")
	e.requireTopologyKeys("topology.csi.vmware.com/region", "topology.csi.vmware.com/zone")
	e.ok("install").has("Nothing to change")

	e.must(e.RegisterPlugin(t.Context(), "worker-2", lab.UUID("worker-2"), nil))

	const fix = "-n " + csiNamespace + " rollout restart daemonset -l app.kubernetes.io/name=vsphere-csi"

	e.run("install").exits(2).has("the CSINode of worker-2 differ", fix).writesNothing()
	e.kubectl("", strings.Fields(fix)...).exits(0)
	e.ok("install")
}

func TestAPodThatIsReadyForAMomentDoesNotReplaceAGoodOne(t *testing.T) {
	e := installed(t, setup{})
	good := e.pods("role=vsphere-csi")
	e.Kubelet.KeepRealTime()

	var started time.Time
	e.Kubelet.Crash(func(_ *corev1.Pod, c corev1.Container) string {
		if !slices.Contains(c.Args, "--no-such-flag") {
			return ""
		}

		if started.IsZero() {
			started = time.Now()
		}

		if time.Since(started) > time.Second {
			return "flag provided but not defined"
		}

		return ""
	})

	e.run("install --timeout 3s --set csi.node.logLevel=2 --set csi.controller.sidecarArgs.attacher[0]=--no-such-flag").
		exits(1).has("The upgrade was rolled back")

	if now := e.pods("role=vsphere-csi"); !slices.Equal(now, good) {
		t.Errorf("the pods were %v, and are %v", good, now)
	}
}

func TestANewServerIsAnnounced(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})
	e.configure("", "127.0.0.1", "localhost")
	e.ok("install --dry-run").has("exits on the new server localhost")
	e.ok("install").has("CSI 3.7.3 is running")
}

func TestAnUpgradeTurnsNoFeatureOffForTheOldPods(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	states := func() map[string]string {
		const name = "internal-feature-states.csi.vsphere.vmware.com"
		return get(e.CoreV1().ConfigMaps(csiNamespace).Get(t.Context(), name, metav1.GetOptions{}))(e).Data
	}

	e.ok("install --set csi.version=3.1.2 --set csi.snapshots.enabled=false")

	if log := e.controllerLog(); strings.Contains(log, "forbidden") {
		t.Errorf("without the snapshotter, the driver lacks a right:\n%s", log)
	}

	before := states()

	e.ok("install")

	after := states()
	for feature, on := range before {
		if after[feature] != on {
			t.Errorf("%s was %q and is %q", feature, on, after[feature])
		}
	}
}

func TestLeasesOfTheOldController(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})
	attacher := func() string {
		const name = "external-attacher-leader-csi-vsphere-vmware-com"
		lease := get(e.CoordinationV1().Leases(csiNamespace).Get(t.Context(), name, metav1.GetOptions{}))(e)

		return *lease.Spec.HolderIdentity
	}

	e.ok("install --set csi.controller.logLevel=2").lacks("Leases")

	if pod := e.pods(controllerPods)[0]; attacher() != pod {
		t.Errorf("after install has seen the old pod end, the holder is %s and not %s", attacher(), pod)
	}

	// It has not seen this pod end, so it only says how long the Leases will last.
	holder := attacher()
	e.kubectl("", strings.Fields(restartCommand)...).exits(0)
	e.settle(untilReady)
	r := e.ok("install --set csi.controller.logLevel=2").
		has("has not yet taken over the Leases of", "csi-attacher", "for up to 2m")
	r.writesNothing()

	if attacher() != holder {
		t.Errorf("the holder was %s, and is %s", holder, attacher())
	}

	// A new pod waits just as long for a Lease that ran out long ago.
	long := time.Now().Add(-time.Hour)
	e.Kubelet.RunWith(nil) // No pod runs, so the times stay as they are set here.
	e.patch(
		"leases.v1.coordination.k8s.io/"+csiNamespace+"/vsphere-syncer",
		`{"spec":{"renewTime":"`+long.Format(metav1.RFC3339Micro)+`"}}`,
	)

	e.ok("install --set csi.controller.logLevel=2").has("has not yet taken over the Leases of", "vsphere-syncer")

	pod := get(e.CoreV1().Pods(csiNamespace).Get(t.Context(), e.pods(controllerPods)[0], metav1.GetOptions{}))(e)
	for _, status := range pod.Status.ContainerStatuses {
		status.State.Running.StartedAt.Time = long
	}

	get(e.CoreV1().Pods(csiNamespace).UpdateStatus(t.Context(), pod, metav1.UpdateOptions{}))(e)
	e.run("install --set csi.controller.logLevel=2").exits(2).has("vsphere-syncer does nothing")
}

func TestACPIThatCannotReachVCenter(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})
	e.Kubelet.Route(e.vc.Port(), nil)
	e.eventually("the CPI has tried", func() bool { return strings.Contains(e.cpiLog(), "Cannot connect to vCenter") })

	// No node is tainted, and its pod is ready.
	e.run("doctor").exits(2).has("FAIL [pod-network]", "its pods cannot reach 127.0.0.1")

	r := e.run("install -o json").exits(2).lacks("CPI 1.34.0 is running")

	cpi := decode[ops.Result](r).Releases[0]
	if cpi.Verified || len(cpi.Faults) != 1 {
		t.Errorf("the CPI's result is %+v", cpi)
	}

	e.run("install --set cpi.logLevel=3").exits(1).has("cannot connect to vCenter", "The upgrade was rolled back")

	e.Kubelet.Route(e.vc.Port(), e.vc)
	e.eventually("the fault has ended", func() bool { return e.run("doctor").code == 0 })
}

func TestACPIThatLogsNoSuccessIsNotBlamedForAnOldFailure(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.configure("cpi: {logLevel: 1}\n")
	e.ok("install")

	e.Kubelet.Route(e.vc.Port(), nil)
	e.eventually("the CPI has tried", func() bool { return strings.Contains(e.cpiLog(), "Cannot connect to vCenter") })
	e.Kubelet.Route(e.vc.Port(), e.vc)
	e.settle(untilReady)

	e.ok("install").has("may have recovered")
	e.ok("doctor").has("WARN [pod-network]")
}

func TestTheCPINeedsItsTagsAndDeletesLostNodes(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.configure(zones + "csi: {enabled: false}\n")
	e.run("install --timeout 2s --skip-checks topology-tags").exits(1).has("keeps its taint")

	e.tagHosts()
	e.addLostNode()
	e.eventually("the lost node is deleted", func() bool { return !e.hasNode("lost") })
	e.ok("install --set cpi.nodeDeletion=false")

	if got := e.node("worker-1").Labels[corev1.LabelTopologyZone]; got != "a" {
		t.Errorf("the zone is %q", got)
	}

	e.addLostNode()
	e.join("worker-2")
	e.eventually("the CPI has looked at the nodes again", func() bool {
		return e.node("worker-2").Spec.ProviderID != ""
	})

	if !e.hasNode("lost") {
		t.Error("with cpi.nodeDeletion false, the lost node was deleted")
	}
}
