package doctor

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

func TestSidecarChecks(t *testing.T) { sidecarTable().run(t) }

func wantsSnapshots(s site) { s.File.Value.WantsSnapshots = true }

func sidecarTable() table {
	return table{
		"kubelet-dir":    kubeletDirScenarios(),
		"resizer":        resizerScenarios(),
		"topology-flags": topologyFlagScenarios(),
		"snapshots":      snapshotScenarios(),
	}
}

func kubeletDirScenarios() []scenario {
	const (
		k0s    = "its kubelet uses /var/lib/k0s/kubelet, but the node plugin mounts /var/lib/kubelet"
		socket = "/kubelet/plugins/csi.vsphere.vmware.com/csi.sock"
	)

	moved := func(s site) { startedAs(s.worker(), "rke2", "agent --kubelet-arg root-dir=/data/kubelet") }
	mountsOther := func(s site) {
		s.workload(driver.RoleNode).Pod.Spec.Volumes[0].HostPath.Path = "/data/kubelet/plugins_registry"
	}
	movedInHostPaths := func(s site) {
		for _, volume := range s.workload(driver.RoleNode).Pod.Spec.Volumes {
			volume.HostPath.Path = strings.Replace(volume.HostPath.Path, "/var/lib", "/data", 1)
		}
	}
	movedInMounts := container(driver.RoleNode, "vsphere-csi-node", func(c *corev1.Container) {
		for i, mount := range c.VolumeMounts {
			c.VolumeMounts[i].MountPath = strings.Replace(mount.MountPath, "/var/lib", "/data", 1)
		}
	})
	registersAt := func(path string) change {
		return container(driver.RoleNode, "node-driver-registrar", withArgs("--kubelet-registration-path="+path))
	}
	event := func(s site) {
		s.workload(driver.RoleNode).Running.Events.Value = []corev1.Event{{
			InvolvedObject: corev1.ObjectReference{Kind: "Pod", Name: workerPod},
			Message:        "hostPath type check failed: /var/lib/kubelet/plugins_registry is not a directory",
		}}
	}

	return []scenario{
		given("a root moved everywhere", movedInHostPaths, movedInMounts, registersAt("/data"+socket)).passes(),
		given("everywhere but in the registrar", movedInHostPaths, movedInMounts, crashes(driver.RoleNode, "boom")).
			fails(onPlugin(), "its registrar sends the kubelet to /var/lib"+socket+
				", but the socket is at /data"+socket, runInstall),
		given("the same, with a link on the nodes", movedInHostPaths, movedInMounts).
			warns(onPlugin(), "its registrar sends the kubelet to", runInstall),
		given("everywhere but in the mounts", movedInHostPaths, registersAt("/data"+socket)).
			warns(onPlugin(), "it mounts the kubelet's directory /data/kubelet at /var/lib/kubelet", runInstall),
		given("a path from a ConfigMap", registersAt("$(SOCKET)")).passes(),
		given("a healthy site").passes(),
		given("k0s", distribution("k0s")).fails(onNode("cp-1"), k0s, runInstall).fails(onWorker(), k0s, runInstall),
		given("a kubelet with another root", moved).
			fails(onWorker(), "its kubelet uses /data/kubelet", runInstall).
			advising("Set csi.kubeletDir to /data/kubelet"),
		given("a pod that is stuck", event, podWaits(driver.RoleNode, "ContainerCreating")).
			fails(onPlugin(), "it mounts /var/lib/kubelet, which is not the kubelet's directory", runInstall),
		given("an old event of a ready pod", event).passes(),
		given("no nodes seen", nodesUnseen).isBlind(),
		given("a directory that no node shows", mountsOther, beforeInstall).isIdle(),
	}
}

func resizerScenarios() []scenario {
	const waitsForever = "it allows expansion, but no csi-resizer runs"

	return []scenario{
		given("a healthy site").passes(),
		given("vSphere 6.7", vsphere("6.7U3")).
			fails(inController("container csi-resizer of "+onController().subject),
				"vSphere 6.7U3 cannot expand volumes (that needs 7.0), so it must not run", runInstall),
		given("no resizer", noSidecar("csi-resizer")).
			warns(onObject("StorageClass fixed"), waitsForever, runInstall).
			warns(onObject("StorageClass vsphere-csi"), waitsForever, runInstall),
		given("no resizer, and no expansion", noSidecar("csi-resizer"), noExpansion).passes(),
		given("no vSphere version seen", aboutUnseen).isBlind(),
		given("no driver runs", notInstalled).isIdle(),
	}
}

func topologyGateOff(s site) { container(driver.RoleController, "csi-provisioner", withArgs())(s) }

func topologyFlagScenarios() []scenario {
	provisioner := inController("container csi-provisioner")
	version5 := container(driver.RoleController, "csi-provisioner", withImage("csi-provisioner:v5.2.0"))
	version1 := container(driver.RoleController, "csi-provisioner", withImage("csi-provisioner:v1.4.0"))
	bindAtOnce := func(s site) {
		for i := range s.Cluster.StorageClasses.Value {
			s.Cluster.StorageClasses.Value[i].VolumeBindingMode = nil
		}
	}
	oneWaits := lastClass(func(class *storagev1.StorageClass) {
		class.VolumeBindingMode = new(storagev1.VolumeBindingWaitForFirstConsumer)
	})

	return []scenario{
		given("a healthy site").passes(),
		given("no topology at all", topologyGateOff, allSettings(noTopology)).passes(),
		given("only the gate", allSettings(noTopology)).fails(provisioner, "it has topology on", runInstall),
		given("only the default of version 5", topologyGateOff, version5, allSettings(noTopology)).
			fails(provisioner, "it has topology on", runInstall),
		given("the gate of CSI 2.0's manifests", version1, allSettings(noTopology), bindAtOnce).passes(),
		given("that gate, and a StorageClass that waits", version1, allSettings(noTopology), bindAtOnce, oneWaits).
			fails(provisioner, "for the StorageClass vsphere-csi, which waits for a pod", runInstall),
		given("only the config", topologyGateOff).fails(provisioner, "it has topology off", runInstall),
		given("a config that does not parse", unparsable(driver.CSI)).cannotTell("cannot parse its config"),
		given("no config seen", configUnseen(driver.CSI)).isBlind(),
		given("no provisioner", noSidecar("csi-provisioner")).isIdle(),
	}
}

func snapshotScenarios() []scenario {
	snapshots := onTopic("snapshots")
	crds := func(s site) { s.Cluster.API.Value.Served = []string{driver.SnapshotAPI} }
	controller := func(s site) { s.Snapshots.Value.HasController = true }
	class := func(s site) { s.Snapshots.Value.HasClass = true }
	controllerIsDown := func(s site) {
		theirs := evidence.Object{Kind: "Deployment", Namespace: "kube-system", Name: "theirs"}
		s.Cluster.SnapshotSupport.Value.Others = []evidence.SnapshotController{{Object: theirs}}
	}
	controllerIsPlanned := func(s site) {
		workloads := &s.Driver(driver.CSI).Workloads.Value
		*workloads = append(*workloads, &evidence.Workload{Workload: driver.Workload{Role: driver.RoleSnapshots}})
	}
	planUnseen := func(s site) { hide(&s.Driver(driver.CSI).Workloads) }
	allNodesWait := func(s site) {
		for i := range s.Cluster.Nodes.Value {
			kubeapi.MarkUninitialized(&s.Cluster.Nodes.Value[i])
		}
	}

	return []scenario{
		given("all parts", wantsSnapshots, crds, controller).passes(),
		given("an old vSphere", wantsSnapshots, vsphere("7.0U2")).
			fails(snapshots, "they need vSphere 7.0U3, and this is 7.0U2"),
		given("no CRDs", wantsSnapshots).fails(snapshots, "the cluster has no snapshot CRDs").
			advising("csi.snapshots.controller.enabled"),
		given("no CRDs on RKE2", wantsSnapshots, distribution("rke2")).
			fails(snapshots, "the cluster has no snapshot CRDs").advising("RKE2's own"),
		given("no controller", class, crds).fails(snapshots, "no snapshot controller runs").
			advising("csi.snapshots.controller.enabled"),
		given("a controller that is down", class, crds, controllerIsDown).
			fails(snapshots, "no snapshot controller runs", "kubectl -n kube-system describe deployment theirs"),
		given("one that is down while a node waits", class, crds, controllerIsDown, workerWaits).
			fails(snapshots, "no snapshot controller runs", "kubectl -n kube-system describe deployment theirs"),
		given("one that is down while all nodes wait", class, crds, controllerIsDown, allNodesWait).
			cannotTell("every node waits for the CPI"),
		given("none while all nodes wait", class, crds, allNodesWait).fails(snapshots, "no snapshot controller runs"),
		given("before a first install", wantsSnapshots, notInstalled, controllerIsPlanned).isIdle(),
		given("after an uninstall", wantsSnapshots, crds, notInstalled, controllerIsPlanned).isIdle(),
		given("a planned one on an old vSphere", wantsSnapshots, notInstalled, controllerIsPlanned, vsphere("7.0U2")).
			fails(snapshots, "they need vSphere 7.0U3"),
		given("none planned", wantsSnapshots, crds, notInstalled).fails(snapshots, "no snapshot controller runs"),
		given("no plan seen", wantsSnapshots, crds, notInstalled, planUnseen).isBlind(),
		given("no sidecar", class, crds, controller, noSidecar("csi-snapshotter")).
			fails(snapshots, "the CSI controller has no csi-snapshotter", runInstall),
		given("no snapshots seen", func(s site) { hide(&s.Snapshots) }).isBlind(),
		given("nothing asks for them").isIdle(),
	}
}
