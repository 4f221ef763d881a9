package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/mo"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// failure is a check, and a part of what it says.
type failure struct{ check, text string }

// requireFailures requires exactly these, in this order.
func (e *env) requireFailures(want ...failure) {
	e.Helper()

	failed := e.diagnose("").Only(func(f *doctor.Finding) bool { return f.Status == doctor.Fail })
	matches := func(f *doctor.Finding, w failure) bool {
		return f.ID == w.check && strings.Contains(said(failed, f.ID), w.text)
	}

	if !slices.EqualFunc(failed.Checks, want, matches) {
		e.Errorf("want %q, got:\n%s", want, said(failed, ""))
	}
}

func TestCaseResizerAndCPIOn67(t *testing.T) {
	t.Parallel()
	e := newEnv(t, setup{vsphere: "6.7U3"})
	e.installOld(upstreamChartCPI.with(func(o *old) {
		o.Namespace, o.ReaderNamespace = "vsphere", "vsphere"
		o.Config, o.WithoutConfig, o.Broken = "cloud-config", true, true
	}))
	e.installOld(cormachoganCSI.with(func(o *old) { o.Namespace, o.Broken = "vsphere", true }))
	e.withoutConfig()
	e.requireFailures(
		failure{check: "config-present", text: `configmap "cloud-config" not found`},
		failure{check: "authentication-reader", text: "--serviceaccount=vsphere:cloud-controller-manager"},
		failure{check: "resizer", text: "unknown service csi.v1.Node"})

	onCluster := " --kubeconfig " + e.proxy.Kubeconfig
	e.run("doctor").has("\n      vsphere-install import --from-cluster" + onCluster + " > imported.yaml" +
		"\n      vsphere-install install --adopt -f imported.yaml" + onCluster + "\n")

	e.configure("")
	e.ok("install --adopt")
	e.settle(untilReady)
	e.requireFailures()
}

func TestCaseFoldedConfigOnRKE2(t *testing.T) {
	t.Parallel()
	e := newEnv(t, setup{cluster: rke2})
	e.proxy.ReportVersion("v1.28.14+rke2r1")
	e.vc.SetPassword("k8s", lab.Password)
	e.installOld(rancherCPI.with(func(o *old) { o.Version, o.User = "1.28.0", "k8s" }))
	e.installOld(rancherCSI.with(func(o *old) { o.Folded, o.User, o.Broken = true, "k8s", true }))
	e.withoutConfig()
	e.requireFailures(
		failure{check: "config-syntax", text: "failed to get CsiNodeTopology"},
		failure{check: "username", text: "failed to get CsiNodeTopology"},
	)
	e.run("doctor").
		exits(2).
		has(`Write "configTemplate: |"`, "Still connecting", "k8s@vsphere.local", "0 warned").
		lacks("[datacenters]", "[pods]").
		writesNothing()
}

// addResize adds a PVC that wants to expand, with a condition and the message of a failure.
func (e *env) addResize(name, condition, failure string, replacements ...string) {
	e.Helper()
	e.addVolume(
		name,
		append(
			replacements,
			`"1Gi"`,
			"2Gi",
			"phase: Bound",
			"phase: Bound, conditions: [{type: "+condition+", status: 'True'}]",
		)...)

	if failure != "" {
		e.create(
			fmt.Sprintf(
				`{apiVersion: v1, kind: Event, metadata: {name: %s, namespace: default}, type: Warning,
			reason: VolumeResizeFailed, message: %q,
			involvedObject: {kind: PersistentVolumeClaim, namespace: default, name: %[1]s}}`,
				name,
				failure,
			),
		)
	}
}

func TestCasePVCStuckResizing(t *testing.T) {
	t.Parallel()
	e := installed(t, setup{vsphere: "7.0"})
	e.addResize("stuck", "Resizing", "rpc error")
	link := func(want string) { t.Helper(); e.requireFailures(failure{check: "claim-resize", text: want}) }
	link("it does not expand: rpc error")
	e.addSnapshotCRDs()
	e.create(
		`{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotContent, metadata: {name: s},
			spec: {driver: csi.vsphere.vmware.com, source: {volumeHandle: stuck}}}`,
	)
	e.run("doctor").has("its volume has snapshots")
	e.remove("volumesnapshotcontents.v1.snapshot.storage.k8s.io//s")
	e.create(
		`{apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: a},
			spec: {attacher: csi.vsphere.vmware.com, nodeName: cp-1, source: {persistentVolumeName: pv-stuck}}}`,
	)
	link("expanding an attached volume needs vSphere 7.0U2")
	e.ok("install --set csi.resizer.enabled=false")
	link("does not allow expansion")
	e.patch("storageclasses.v1.storage.k8s.io//vsphere-csi", `{"allowVolumeExpansion":true}`)
	link("waits for csi-resizer")
	e.vc.SetVersion("6.7U3")
	e.run("doctor").has("it cannot expand on vSphere 6.7U3")

	const ours = "csi: {driver: csi.vsphere.vmware.com, volumeHandle: "
	e.addResize(
		"ceph",
		"Resizing",
		"rbd info failed, error: parse rbd info output failed",
		ours,
		"rbd: {monitors: [127.0.0.1], image: ",
	)
	e.addResize("other", "Resizing", "quota exceeded", ours, "csi: {driver: example.com, volumeHandle: ")
	e.run("doctor").
		has("in-tree Ceph RBD", "fixed in 1.20").
		has("not this driver's: its provisioner is example.com (last event: quota exceeded)")
}

func TestCasePendingFilesystemResize(t *testing.T) {
	t.Parallel()
	e := newEnv(t, setup{})
	e.installOld(upstreamCPI)
	e.installOld(upstreamCSI)
	e.addResize("deleted-with-its-claim", "FileSystemResizePending", "")
	e.ok("doctor").has("0 warned")
	e.addResize("kept", "FileSystemResizePending", "", "Delete", "Retain")
	e.ok("doctor").
		has("PVC default/kept", "can lose that, because the resizer lacks the gate AnnotateFsResize").
		has("Start a pod that mounts it")
	e.proxy.ReportVersion("v1.20.15")
	e.run("doctor").has("only Kubernetes 1.21 and later")
	e.patch(
		"persistentvolumes.v1.//pv-kept",
		`{"metadata":{"annotations":{"volume.alpha.kubernetes.io/pre-resize-capacity":"512Mi"}}}`,
	)
	e.patch("persistentvolumes.v1.//pv-kept", `{"status":{"phase":"Released"}}`, "status")
	e.run("doctor").
		has("PV pv-kept: it is released and still carries pre-resize-capacity: its filesystem has 512Mi of 1Gi")
}

func TestCaseNodesThatJoinedEarly(t *testing.T) {
	t.Parallel()
	e := newEnv(t, setup{})
	addingNode("early", 0, "")(e)
	addingNode("lost", 0, "")(e)
	e.vc.EditVM("lost", func(vm *mo.VirtualMachine) { vm.Config.Uuid, vm.Guest.HostName = lab.UUID("other"), "other" })
	e.run("doctor --fix --yes").has("not tainting early: no CPI is ready").writesNothing()

	e.ok("install --skip-checks node-vm").has("[node-initialized] node early")
	e.settle(untilReady)
	e.refuses("doctor --fix", "Taint early as uninitialized?", "pass --yes")

	r := e.run("doctor --fix --yes").has("not tainting lost: its VM was not found", "tainted Node early")
	if fmt.Sprint(r.writes) != "[PUT /api/v1/nodes/early]" {
		t.Errorf("it wrote %v", r.writes)
	}
	e.eventually("the CPI has initialized it", func() bool { return e.node("early").Spec.ProviderID != "" })

	addingNode("a", 0, "vsphere://a")(e)
	addingNode("b", 0, "rke2://b")(e)
	addingNode("c", 0, "vsphere://"+lab.UUID("replaced"))(e)
	e.run("doctor --fix --yes").exits(2).writesNothing().
		has("vsphere://a is malformed", "rke2://b is from another cloud controller", "is stale").
		has("deletes such a node when it is NotReady", "kubectl delete node c")
}

func TestWhatCannotBeSeenIsUnknown(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})
	e.settle(untilReady)

	require := func(flags, unknown, passed string) {
		t.Helper()

		report := e.diagnose(flags)
		isAsExpected := report.Has(unknown, doctor.Unknown) && report.Has(passed, doctor.Pass)

		if !isAsExpected || report.Has(unknown, doctor.Pass) || report.Reaches(doctor.Warn) {
			t.Errorf("want %s unknown and %s passed:\n%s", unknown, passed, e.run("doctor -v "+flags))
		}
	}

	closed := "--kubeconfig " + get(e.WriteKubeconfig("https://127.0.0.1:"+closedPort, lab.AdminToken))(e)
	e.run("doctor "+closed).exits(1).has("the cluster was not checked", "pass --kube-version", "Checks: 0 failed")
	require(closed+" --kube-version 1.34", "login", "datacenters")
	e.ok("doctor --kube-version 1.34 "+closed).has("checked in part: ", "certificate, login").lacks("--kube-context")

	nobody := "--kubeconfig " + get(e.WriteKubeconfig(e.Server(), lab.NobodyToken))(e)
	require(nobody, "disk-uuid", "datacenters")

	e.vc.Close()
	require("", "provider-id", "rbac")
	e.ok("doctor --fail-on warn").has("UNKNOWN cannot reach vCenter")
	e.run("doctor --fail-on unknown").exits(2)
}

func TestUnusualClustersDoNotFail(t *testing.T) {
	t.Parallel()
	e := newEnv(t, setup{controlPlanes: -1, workers: -1})
	e.ok("install")
	e.settle(untilCalm)
	e.ok("doctor").has("WARN [pods]", "describe pod")

	e = newEnv(t, setup{workers: 2})
	metal := lab.Node("metal", "kubeadm", lab.Worker)
	metal.Spec.Taints, metal.Labels["metal"] = nil, "true"
	e.must(e.AddNode(t.Context(), metal))
	e.configure(
		"csi: {node: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
			"{nodeSelectorTerms: [{matchExpressions: [{key: metal, operator: DoesNotExist}]}]}}}}}",
	)
	e.ok("install")
	e.settle(untilReady)
	e.ok("doctor").has("0 failed, 0 warned, 0 unknown")

	// vCenter has a migrated in-tree volume under an ID that its PersistentVolume does not show.
	e.addVolume("old", "csi: {driver: csi.vsphere.vmware.com, volumeHandle: old",
		`vsphereVolume: {volumePath: "[shared] old.vmdk"`)
	e.ok("doctor").has("0 failed, 0 warned, 1 unknown", "migrated in-tree")
}
