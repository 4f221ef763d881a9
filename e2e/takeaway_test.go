package e2e

import (
	"slices"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// These tests hold the rule that only uninstall takes a driver away.

// attachTo adds a VolumeAttachment of the PV "pv-data" to a node.
func (e *env) attachTo(node string) {
	e.Helper()

	e.create(`{apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: to-` + node + `},
		spec: {attacher: csi.vsphere.vmware.com, nodeName: ` + node + `, source: {persistentVolumeName: pv-data}}}`)
}

func TestNoSettingLeavesADriverWithoutPods(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{workers: 2})
	for key, role := range map[string]string{
		"cpi":            "CPI",
		"csi.controller": "CSI controller",
		"csi.node":       "CSI node plugin",
	} {
		e.refuses("install --set "+key+".nodeSelector.pool=typo", "without the "+role+", since no node could run")
	}

	e.refuses(
		"install --skip-checks placement --set csi.node.nodeSelector.pool=typo",
		"Only uninstall removes a driver",
	)

	e.refuses("diff --set cpi.nodeSelector.pool=typo", "without the CPI")

	for _, c := range []struct{ patch, want string }{
		{
			patch: `{"op": "add", "path": "/spec/template/spec/nodeName", "value": "gone"}`,
			want:  "no node could run",
		},
		{
			patch: `{"op": "replace", "path": "/spec/template/spec/tolerations", "value": []}`,
			want:  "does not tolerate the taint node-role",
		},
		{
			patch: `{"op": "replace", "path": "/spec/replicas", "value": 0}`,
			want:  "would have 0 replicas",
		},
	} {
		e.configure(`patches: [{target: {kind: Deployment}, patch: '[` + c.patch + `]'}]`)
		e.refuses("install", c.want)
	}

	e.configure("")
	e.refuses(
		"install --set cpi.priorityClassName=typo",
		"would refuse the new ones",
		"no PriorityClass with name typo",
	).lacks("cluster-admin")

	// The pod that runs could not be made again.
	e.kubectl("", "taint", "node", "cp-1", "dedicated=etcd:NoSchedule").exits(0)
	e.refuses("install --set cpi.logLevel=3", "without the CPI", "does not tolerate the taint dedicated")
	e.kubectl("", "taint", "node", "cp-1", "dedicated-").exits(0)

	// Settings that once fitted are no exception.
	e.patch("nodes.v1.//worker-1", `{"metadata":{"labels":{"pool":"old"}}}`)
	e.ok("install --set cpi.nodeSelector.pool=old")
	e.ok("install")

	e.patch("nodes.v1.//worker-1", notReadyStatus, "status")
	e.refuses("rollback", "only nodes that are not Ready could run")
}

func TestAnAdoptionLeavesNoDriverWithoutPods(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.installOld(rancherCPI)
	e.installOld(tmmCSI)

	e.refuses("install --adopt --set cpi.nodeSelector.pool=typo", "without the CPI")
	e.refuses("install --adopt --set csi.node.nodeSelector.pool=typo", "without the CSI node plugin")
}

func TestTheNodePluginStaysWhereVolumesAreAttached(t *testing.T) {
	t.Parallel()

	const narrow = " --set csi.node.nodeSelector.pool=storage"

	e := installed(t, setup{workers: 2})
	e.patch("nodes.v1.//worker-1", `{"metadata":{"labels":{"pool":"storage"}}}`)
	e.attachTo("worker-1")
	e.ok("install --dry-run" + narrow).lacks("attached")

	e.attachTo("worker-2")
	e.run("diff"+narrow).exits(2).has("off nodes that have volumes attached", "nor move: worker-2\n")
	e.refuses("install"+narrow, "worker-2", "drain them first, or pass --skip-checks placement")
	e.ok("install --skip-checks placement" + narrow).has("nor move: worker-2\n")
	e.ok("install" + narrow).has("Nothing to change")
}

func TestAPolicyThatDeniesAWriteDeletesNothing(t *testing.T) {
	t.Parallel()

	const newSelector = `patches: [{target: {name: vsphere-csi-node, kind: DaemonSet},
  patch: '[{"op": "add", "path": "/spec/selector/matchLabels/role", "value": "vsphere-csi"}]'}]`

	e := newEnv(t, setup{})
	e.ok("install -n guarded")
	pods := e.pods(nodePods)

	// Its words are those of the server for an immutable field.
	frozen := policy{
		namespace:  "guarded",
		resource:   "daemonsets",
		operations: "UPDATE",
		says:       "'this field is immutable'",
		allows:     "object.spec == oldObject.spec",
	}

	lift := e.enforce(frozen)
	e.refuses(
		"install --set csi.node.logLevel=2",
		"would refuse DaemonSet guarded/vsphere-csi-node",
		"satisfy that policy",
	)

	e.refuses("diff --set csi.node.logLevel=2", "ValidatingAdmissionPolicy")
	lift()

	// Here a field is immutable, but the object could not be created again under its name.
	lift = e.enforce(policy{
		namespace:  "guarded",
		resource:   "daemonsets",
		operations: "CREATE",
		says:       "'not that one'",
		allows:     "object.metadata.name != 'vsphere-csi-node'",
	})

	e.configure(newSelector)
	e.refuses("install", "would refuse DaemonSet guarded/vsphere-csi-node", "not that one").lacks("cluster-admin")
	lift()

	// One that lets in only that name is no obstacle.
	lift = e.enforce(policy{
		namespace:  "guarded",
		resource:   "daemonsets",
		operations: "CREATE",
		says:       "'only that one'",
		allows:     "object.metadata.name == 'vsphere-csi-node'",
	})

	e.run("diff").exits(2).has("replace DaemonSet")
	lift()

	e.patch("daemonsets.v1.apps/guarded/vsphere-csi-node", `{"metadata":{"finalizers":["`+lab.Finalizer+`"]}}`)
	e.refuses("install", "must be replaced", lab.Finalizer)

	if now := e.pods(nodePods); !slices.Equal(now, pods) {
		t.Errorf("the node plugin's pods were %v, and are %v", pods, now)
	}

	// A policy may quote what it refuses.
	e.configure("")
	e.enforce(policy{
		namespace:  "guarded",
		resource:   "secrets",
		operations: "CREATE, UPDATE",
		allows:     "object.metadata.name != 'vsphere-config-secret'",
		says:       "'no: ' + object.data['csi-vsphere.conf']",
	})

	e.refuses("install", "denied request: no: (hidden)")
}

func TestUninstallSeesAllThatNeedsTheDriver(t *testing.T) {
	t.Parallel()

	const csiSource = "csi: {driver: csi.vsphere.vmware.com, volumeHandle: "

	e := newEnv(t, setup{})
	e.ok("install")

	e.addVolume("old", csiSource, "vsphereVolume: {volumePath: ")
	e.refuses("uninstall csi --yes", "has volumes (1, such as pv-old)")

	e.remove("persistentvolumes.v1.//pv-old")

	e.attachTo("worker-1")
	e.refuses("uninstall csi --yes", "VolumeAttachments (1, such as one to node worker-1)")

	e.remove("volumeattachments.v1.storage.k8s.io//to-worker-1")

	e.addSnapshotCRDs()
	e.create(`{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotContent,
		metadata: {name: s}, spec: {driver: csi.vsphere.vmware.com}}`)

	e.refuses("uninstall csi --yes", "VolumeSnapshotContents")
	e.ok("uninstall cpi --yes")
}
