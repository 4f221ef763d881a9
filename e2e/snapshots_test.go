package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

const (
	withSnapshots         = "csi: {snapshots: {enabled: true}}"
	withController        = "--set csi.snapshots.controller.enabled=true"
	snapshotControllerPod = "app=vsphere-snapshot-controller"

	theirSnapshotController = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: theirs, namespace: kube-system}
spec:
  selector: {matchLabels: {app: theirs}}
  template:
    metadata: {labels: {app: theirs}}
    spec: {containers: [{name: main, image: rancher/hardened-snapshot-controller:v8.2.0}]}
`
)

// crds returns the UID and the generation of each snapshot CRD, which show whether it was replaced or changed.
func (e *env) crds() map[string][2]any {
	e.Helper()

	all := map[string][2]any{}

	for _, o := range get(e.Objects(e.Context()))(e) {
		if strings.HasSuffix(o.GetName(), ".snapshot.storage.k8s.io") {
			all[o.GetName()] = [2]any{o.GetUID(), o.GetGeneration()}
		}
	}

	return all
}

func (e *env) requireCRDs(want map[string][2]any, when string) {
	e.Helper()

	if got := e.crds(); len(want) != 3 || !maps.Equal(got, want) {
		e.Errorf("%s, the CRDs are %v, and they were %v", when, got, want)
	}
}

func (e *env) requireSnapshotController(want bool, when string) {
	e.Helper()

	e.eventually("the snapshot controller is as it should be "+when, func() bool {
		return len(e.pods(snapshotControllerPod)) > 0 == want
	})
}

func TestSnapshotsFromInstallToUninstall(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.ok("install").has("the cluster has none, so no snapshot can be taken")
	e.ok("status").has("Snapshots cannot be taken: the cluster has no snapshot CRDs.")
	e.requireSnapshotController(false, "unasked")

	e.configure(withSnapshots)
	e.run("diff").exits(2).has("CustomResourceDefinition", "VolumeSnapshotClass vsphere-csi")
	e.ok("install").has("created CustomResourceDefinition volumesnapshots.", "created VolumeSnapshotClass")
	e.requireSnapshotController(true, "once asked for")

	crds := e.crds()

	e.ok("install").has("Nothing to change").writesNothing()
	e.ok("status").has("Snapshots can be taken", "yes, 4 of 4 pods")
	e.ok("doctor").has("0 failed", "0 unknown")

	e.write("facts.json", e.ok("detect -o json").has(`"ready": true`).stdout)
	e.ok("images --facts " + e.path("facts.json")).has("sig-storage/snapshot-controller:v8.2.0")

	e.ok("rollback").has("this removes the only snapshot controller")
	e.requireSnapshotController(false, "after the rollback")
	e.requireCRDs(crds, "after the rollback")
	e.ok("detect").has("Snapshots cannot be taken: the cluster has no snapshot controller")

	e.ok("install")
	e.requireSnapshotController(true, "over our own CRDs")

	e.create(`{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotContent, metadata: {name: s}, spec: {
driver: other.example.com, deletionPolicy: Delete, source: {snapshotHandle: s},
volumeSnapshotRef: {name: s, namespace: a}}}`)
	e.refuses("uninstall --yes", "the snapshots of other.example.com")
	e.ok("uninstall --yes --force")
	e.requireCRDs(crds, "after the uninstall")
	e.ok("doctor -v").has("N/A [snapshots] nothing asks for snapshots, or the next install brings their controller")
}

func TestOurSnapshotCRDsAreUpgradedAndNeverDowngraded(t *testing.T) {
	t.Parallel()

	const snapshots = "crd/volumesnapshots.snapshot.storage.k8s.io"

	e := newEnv(t, setup{})
	e.ok("install " + withController)

	e.kubectl("", "annotate", "--overwrite", snapshots, "vsphere-install/crd-version=v99.0.0").exits(0)
	e.ok("install " + withController).writesNothing()

	e.kubectl("", "annotate", "--overwrite", snapshots, "vsphere-install/crd-version=v8.0.0").exits(0)
	e.ok("install " + withController).has("updated CustomResourceDefinition volumesnapshots.")
}

func TestOurSnapshotControllerIsNeverTheSecond(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.configure(withSnapshots)

	// RKE2's own cannot start before the CPI.
	e.addCRD("helm.cattle.io", "HelmChart", "Namespaced")
	e.create(`{apiVersion: helm.cattle.io/v1, kind: HelmChart,
metadata: {name: rke2-snapshot-controller, namespace: kube-system}}`)
	e.refuses("install", "no snapshot CRDs yet, which come with HelmChart kube-system/rke2-snapshot-controller")
	e.refuses("install "+withController, "two would both act")

	e.addSnapshotCRDs()
	e.create(theirSnapshotController)

	crds := e.crds()

	e.refuses("install "+withController, "Deployment kube-system/theirs")
	e.ok("install").has("the cluster has its own, Deployment kube-system/theirs")
	e.requireSnapshotController(false, "beside theirs")

	e.remove("deployments.v1.apps/kube-system/theirs")
	e.remove("helmcharts.v1.helm.cattle.io/kube-system/rke2-snapshot-controller")
	e.ok("install " + withController).lacks("CustomResourceDefinition")
	e.requireCRDs(crds, "with our controller over their CRDs")
}

func TestSnapshotsWithPlainHelm(t *testing.T) {
	t.Parallel()

	chart := repoPath("charts/vsphere-csi")
	on := strings.Fields(withController)

	for _, major := range []string{"3", "4"} {
		t.Run("Helm "+major, func(t *testing.T) {
			e := newEnv(t, setup{})
			values := []string{"-n", "kube-system", "-f", chart + "/ci/minimal-values.yaml"}
			helm := func(verb string, more ...string) result {
				return e.helm(major, slices.Concat([]string{verb, "csi", chart}, values, more)...)
			}

			helm("install").exits(0).has("No snapshot can be taken yet")
			if crds := e.crds(); len(crds) > 0 {
				t.Errorf("it has installed %v unasked", crds)
			}

			helm("upgrade", on...).exits(1).has("helm show crds CHART | kubectl create -f -")
			e.kubectl(e.helm(major, "show", "crds", chart).stdout, "create", "--dry-run=server", "-f", "-").
				exits(0).has("volumesnapshots.", "volumesnapshotclasses.", "volumesnapshotcontents.")
			e.helm(major, "uninstall", "csi", "-n", "kube-system").exits(0)

			helm("install", on...).exits(0)
			e.kubectl("", "get", "volumesnapshotclass", "vsphere-csi").exits(0)

			crds := e.crds()

			helm("upgrade", "--set", "csi.snapshots.controller.enabled=false").exits(0)
			e.helm(major, "rollback", "csi", "-n", "kube-system").exits(0)
			e.helm(major, "uninstall", "csi", "-n", "kube-system").exits(0)
			e.requireCRDs(crds, "after Helm's upgrade, rollback and uninstall")

			e.create(theirSnapshotController)
			helm("install", on...).exits(1).has("Deployment kube-system/theirs")

			// Helm 3 skips a CRD that exists. Helm 4 applies ours over it, unless a field has another manager.
			newer := strings.ReplaceAll(e.helm(major, "show", "crds", chart).stdout, "version: v8", "version: v9")
			e.kubectl(newer, "apply", "--server-side", "--force-conflicts", "-f", "-").exits(0)
			e.remove("deployments.v1.apps/kube-system/theirs")

			if installed := helm("install", on...); major == "4" {
				installed.exits(1).has("conflict")
				helm("install", append(on, "--set", "csi.snapshots.controller.crds=false")...).exits(0)
			}

			e.kubectl("", "get", "crd", "-o", "jsonpath={..annotations}").has("v9.").lacks(`-version":"v8.`)
		})
	}
}

func TestSnapshotsFromADirectory(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.configure(withSnapshots)

	rendered := e.ok("render --secrets inline --yes --out-dir " + e.path("out"))
	for line := range strings.Lines(rendered.stderr) {
		if args, isStep := strings.CutPrefix(line, "  kubectl "); isStep {
			e.kubectl("", strings.Fields(args)...).exits(0)
		}
	}

	e.kubectl("", "apply", "--server-side", "-k", "out").exits(0)
	e.requireSnapshotController(true, "from the directory")

	// The cluster now has the controller, which the next render must keep.
	e.ok("render --secrets inline --check --out-dir " + e.path("out"))
}
