package e2e

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jstemmer/go-junit-report/v2/junit"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/verify"
)

// onlyWrite leaves out the steps that a test of something else does not need.
const onlyWrite = " --skip move,expand,snapshot,vcenter"

// stepsOf spells each step as in "move worker-2 pass".
func stepsOf(report *verify.Report) []string {
	var lines []string
	for _, step := range report.Steps {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(step.ID, " ", step.Node, " ", step.Status)), " "))
	}

	return lines
}

func (e *env) requireSteps(report *verify.Report, want ...string) {
	e.Helper()

	if got := stepsOf(report); !slices.Equal(got, want) {
		e.Errorf("the steps are %q, want %q", got, want)
	}
}

// verifyObjects lists what verify has made and not deleted, the PVs of its classes included.
func (e *env) verifyObjects() []string {
	e.Helper()

	var keys []string

	for _, o := range get(e.Objects(e.Context()))(e) {
		isVolume := o.GetKind() == "PersistentVolume" && strings.HasPrefix(o.GetName(), "pvc-")

		// The namespace controller deletes these with the namespace, five seconds later.
		goesWithNamespace := slices.Contains([]string{"Lease", "Secret"}, o.GetKind()) ||
			o.GetKind() == "Namespace" && o.GetDeletionTimestamp() != nil

		if isVolume || driver.IsOfVerify(o) && !goesWithNamespace {
			keys = append(keys, o.Key())
		}
	}

	return keys
}

func (e *env) requireNoLeftovers() {
	e.Helper()

	if left, disks := e.verifyObjects(), e.vc.CountDisks(); len(left) > 0 || disks > 0 {
		e.Errorf("verify has left %q, and %d disks", left, disks)
	}
}

func TestVerifyDoesEveryStep(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{cluster: withVolumes, workers: 2})
	e.refuses("verify", "has no vSphere CSI driver")

	// Both classes keep what they make, and a free PV of the StorageClass holds someone's data.
	e.configure(`storageClasses: [{name: gold, default: true, reclaimPolicy: Retain}]
csi: {snapshots: {enabled: true, class: {deletionPolicy: Retain}}}`)
	e.create(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: precious}, spec: {storageClassName: gold,
capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce],
csi: {driver: csi.vsphere.vmware.com, volumeHandle: precious}}}`)

	installed := e.ok("install --verify -o json").lacks("No volume has been tried").
		has("while it was mounted; its filesystem grew from 972 to 1945 MiB", "no longer has the disks (2)")

	report := decode[ops.Result](installed).Verify
	e.requireSteps(report, "provision pass", "write worker-1 pass", "move worker-2 pass", "expand worker-1 pass",
		"snapshot pass", "restore worker-1 pass", "vcenter cp-1 pass", "vcenter cp-1 pass", "delete pass", "disks pass")
	e.requireNoLeftovers()

	if !report.Works || report.Steps[1].Seconds == 0 {
		t.Errorf("the report is %+v", report)
	}

	pv := get(e.CoreV1().PersistentVolumes().Get(t.Context(), "precious", metav1.GetOptions{}))(e)
	if pv.Spec.ClaimRef != nil {
		t.Errorf("the free PV was bound to %s", pv.Spec.ClaimRef.Name)
	}

	e.ok("install").has("No volume has been tried", "vsphere-install verify --kubeconfig").lacks("works.")
	e.refuses("verify --class silver", `no StorageClass "silver"`, "gold")
}

func TestVerifySkipsWhatASiteCannotDo(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{cluster: withVolumes, vsphere: "6.7U3", workers: -1})
	e.ok("install")
	e.withoutConfig()

	var suites junit.Testsuites

	e.must(xml.Unmarshal([]byte(e.ok("verify -o junit").stdout), &suites))

	var skipped []string

	for _, testcase := range suites.Suites[0].Testcases {
		if testcase.Skipped != nil {
			skipped = append(skipped, testcase.Name+": "+testcase.Skipped.Message)
		}
	}

	want := []string{
		"move (vsphere-csi): there is no second node",
		"expand (vsphere-csi): expansion needs vSphere 7.0, and this is 6.7U3",
		"snapshot (vsphere-csi): snapshots need vSphere 7.0U3, and this is 6.7U3",
	}
	if !slices.Equal(skipped, want) || suites.Tests != 9 || suites.Failures+suites.Errors > 0 {
		t.Errorf("it has skipped %q of %+v", skipped, suites)
	}
}

func TestVerifyOnAnotherInstallersDriver(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{cluster: withVolumes, vsphere: "7.0"})
	e.installOld(upstreamCPI)
	e.installOld(upstreamCSI)
	e.settle(untilReady)
	e.withoutConfig()

	// Without a filesystem type on the PV, Kubernetes ignores the pod's fsGroup.
	e.create(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: theirs},
provisioner: csi.vsphere.vmware.com, allowVolumeExpansion: true}`)

	e.ok("verify --class theirs").has("as root", "while it was detached", "Storage works.")
	e.requireNoLeftovers()
}

func TestVerifyCoversZonesFileVolumesAndAllNodes(t *testing.T) {
	t.Parallel()

	// cp-1 and worker-2 are on host 0, and worker-1 is on host 1.
	e := newEnv(t, setup{cluster: withVolumes, workers: 2})
	e.must(e.vc.Tag(t.Context(), "region", "r", 0, 1))
	e.must(e.vc.Tag(t.Context(), "zone", "a", 0))
	e.must(e.vc.Tag(t.Context(), "zone", "b", 1))
	e.vc.EnableFileService()
	e.configure(zones + "storageClasses: [{name: block}, {name: files, fsType: nfs4}]")
	e.ok("install")

	e.refuses("verify", "none of the CSI driver's StorageClasses is the default", "block, files")

	e.ok("verify --class block,files --skip expand,vcenter").has(
		"block in zone r/a on cp-1: mounted it, and read the same data",
		"block in zone r/b on worker-1: mounted it, and wrote",
		"block in zone r/b: this zone has no second node",
		"files in zone r/a on cp-1: mounted it here and on worker-2 at once",
		"no longer has the disks (4)",
	)

	e.patch("nodes.v1.//cp-1", `{"spec":{"unschedulable":true}}`)
	e.ok("verify --class block --all-nodes"+onlyWrite).has(
		"node       block in zone r/a on cp-1: it is cordoned",
		"node       block in zone r/a on worker-2: mounted it",
		"node       block in zone r/b on worker-1: mounted it",
		"no longer has the disks (4)",
	)
	e.requireNoLeftovers()
}

func TestVerifyAllowsForTheLeasesOfANewController(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{cluster: withVolumes})
	e.ok("install --set csi.controller.sidecarArgs.provisioner[0]=--leader-election-lease-duration=15s")

	old := e.pods(controllerPods)[0]
	e.remove("pods.v1./" + csiNamespace + "/" + old)
	e.eventually("the controller is new", func() bool { return !slices.Contains(e.pods(controllerPods), old) })
	e.settle(untilReady)

	// Only the provisioner's Lease is to be waited for.
	for _, lease := range []string{"external-attacher-leader-csi-vsphere-vmware-com", "vsphere-syncer"} {
		e.remove("leases.v1.coordination.k8s.io/" + csiNamespace + "/" + lease)
	}

	report := decode[verify.Report](e.ok("verify -o json --timeout 8s" + onlyWrite).has("for its Leases"))
	if waited := report.Steps[0].Seconds; waited <= 8 {
		t.Errorf("the volume came after %.1fs, which shows nothing", waited)
	}
}

func TestVerifyKeepsToRestrictedPodsAndTheDriversImage(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{cluster: withVolumes})
	e.configure(`images: {registry: mirror.example.com, pullSecrets: [mirror]}
cpi: {hostAliases: [{ip: 192.0.2.7, hostnames: [vc]}]}
csi: {controller: {env: [{name: NO_PROXY, value: "$(KUBERNETES_SERVICE_HOST),127.0.0.1"},
  {name: HTTPS_PROXY, valueFrom: {secretKeyRef: {name: proxy, key: url}}}]}}`)
	e.ensurePrivilegedNamespace(csiNamespace)
	e.create(`{apiVersion: v1, kind: Secret, metadata: {name: mirror, namespace: vmware-system-csi}, stringData: {a: b}}
---
{apiVersion: v1, kind: Secret, metadata: {name: proxy, namespace: vmware-system-csi},
stringData: {url: "http://me:proxy-password@127.0.0.1:1"}}`)
	e.ok("install")

	kept := e.ok("verify --keep -o json --skip move,expand").has("verify --cleanup").lacks("proxy-password")
	namespace := decode[verify.Report](kept).Namespace

	labels := get(e.CoreV1().Namespaces().Get(t.Context(), namespace, metav1.GetOptions{}))(e).Labels
	if level := labels["pod-security.kubernetes.io/enforce"]; level != "restricted" {
		t.Errorf("the namespace enforces %q", level)
	}

	var pods []string

	for _, pod := range get(e.CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{}))(e).Items {
		pods = append(pods, describeTestPod(pod.Spec))
	}

	const image = "mirror.example.com/csi-vsphere/driver:v3.7.3 [{pull-0}]"
	if want := []string{
		image + " on worker-1, host network false, DNS ClusterFirst []",
		image + " on cp-1, host network false, DNS Default []",
		image + " on cp-1, host network true, DNS Default [{192.0.2.7 [vc]}]",
	}; !slices.Equal(pods, want) {
		t.Errorf("the pods are %q, want %q", pods, want)
	}

	secrets := get(e.CoreV1().Secrets(namespace).List(t.Context(), metav1.ListOptions{}))(e)
	if len(secrets.Items) != 1 {
		t.Errorf("it has kept %d Secrets, and only the one to pull with may stay", len(secrets.Items))
	}

	// What is kept disturbs no other command, and only --cleanup removes it.
	e.ok("install").has("Nothing to change")
	e.ok("verify" + onlyWrite).lacks("leftovers")

	e.create(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: mine, namespace: ` + namespace + `},
spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	e.refuses("verify --cleanup", "PVCs that verify did not make: mine")
	e.remove("persistentvolumeclaims.v1./" + namespace + "/mine")

	e.eventually("the PVC is gone", func() bool { return e.run("verify --cleanup").code == 0 })
	e.requireNoLeftovers()
	e.ok("verify --cleanup").has("nothing to clean up").writesNothing()

	e.run("verify --timeout 10s --image "+lab.MissingImage+onlyWrite).exits(1).
		has("UNKNOWN", "ImagePullBackOff", "--image").lacks("FAIL")
	e.requireNoLeftovers()
}

func describeTestPod(pod corev1.PodSpec) string {
	return fmt.Sprintf("%s %v on %s, host network %t, DNS %s %v",
		pod.Containers[0].Image, pod.ImagePullSecrets, pod.NodeName, pod.HostNetwork, pod.DNSPolicy, pod.HostAliases)
}
