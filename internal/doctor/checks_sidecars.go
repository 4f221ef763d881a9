package doctor

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func sidecarChecks() []Check {
	return []Check{{
		ID: "kubelet-dir", Title: "the node plugin uses the kubelet's directory", Stage: Advises, needs: driver.CSI, run: checkKubeletDir,
		Errors: []string{"not pre-created", "hostPath type check failed"},
		Cause:  "k0s, MicroK8s and some RKE1 nodes keep it elsewhere than /var/lib/kubelet, which shows in the event MountVolume.SetUp failed. A symbolic link is not enough.",
		Fix:    "Set csi.kubeletDir, and run: vsphere-install install",
	}, {
		ID: "resizer", Title: "csi-resizer runs exactly where volumes can grow", needs: driver.CSI, run: checkResizer,
		Errors: []string{"unknown service csi.v1.Node", "didn't find a plugin capable of expanding"},
		Cause:  "vSphere 6.7 cannot grow volumes, and csi-resizer crashes there. From 7.0, an expandable class needs it.",
		Fix:    reinstall,
	}, {
		ID: "topology-flags", Title: "csi-provisioner's topology flag agrees with the config", needs: driver.CSI, run: checkTopologyFlags,
		Errors: []string{"no available topology found", "no topology key found"},
		Cause:  "Topology is set in two places. csi-provisioner 5 turns its side on by default.",
		Fix:    reinstall,
	}, {
		ID: "snapshots", Title: "snapshots have all their parts, or none is asked for", needs: driver.CSI, run: checkSnapshotParts,
		Cause: "A snapshot that never becomes ready lacks vSphere 7.0U3, csi-snapshotter, the snapshot CRDs or the snapshot controller.",
		Fix:   "Add the missing part, but never a second snapshot controller.",
	}}
}

func checkKubeletDir(e *Evidence, r *report) {
	plugin, dist := e.workload(driver.RoleNode), e.distribution()
	if !r.sees(e.unseen(kube.PartNodes), e.unseen(kube.PartDistribution)) || plugin == nil {
		return
	}
	if running := e.Running[plugin]; running != nil && slices.ContainsFunc(running.Events.Value, func(event corev1.Event) bool {
		stuck := slices.ContainsFunc(running.Pods.Value, func(pod corev1.Pod) bool { return pod.Name == event.InvolvedObject.Name && !kubeapi.IsPodReady(&pod) })
		return stuck && strings.Contains(event.Message, "hostPath type check failed: "+plugin.KubeletDir())
	}) {
		r.fail(plugin.String(), "it mounts %s, which is not the kubelet's directory on every node", plugin.KubeletDir()).stopping(driver.CSI)
	}
	for _, node := range e.Cluster.Nodes {
		// Any directory but the usual one is somebody's decision, which only the node itself can refute.
		want, have := kubeapi.KubeletDirOf(&node, dist), plugin.KubeletDir()
		if want == "" && have == "/var/lib/kubelet" {
			want = dist.KubeletDir
		}
		if plugin.Targets(&node) && want != "" && have != "" && want != have {
			r.fail("node "+node.Name, "its kubelet uses %s, but the node plugin mounts %s", want, have).stopping(driver.CSI).
				fix("Set csi.kubeletDir to %s, and run: vsphere-install install", want)
		}
	}
}

func checkResizer(e *Evidence, r *report) {
	controller := e.workload(driver.RoleController)
	if !r.sees(e.unseen(kube.PartWorkloads)) || e.Running[controller] == nil {
		return
	}
	resizer, runs := e.sidecar("resizer")
	if !runs {
		for _, class := range e.Classes {
			if ptr.Deref(class.AllowVolumeExpansion, false) {
				r.warn("StorageClass "+class.Name, "it allows expansion, but no csi-resizer runs, so a request to grow would wait forever")
			}
		}
		return
	}
	release, err := e.vsphere()
	if since := profiles.FeatureMinimums().Resize; r.sees(err) && !release.AtLeast(since) {
		r.fail("container "+resizer.Name+" of "+controller.String(), "vSphere %s cannot grow volumes (that needs %s), so it must not run", release, since).stopping(driver.CSI)
	}
}

func checkTopologyFlags(e *Evidence, r *report) {
	provisioner, runs := e.sidecar("provisioner")
	in := e.csi().Mounted
	if !r.sees(e.unseen(kube.PartWorkloads), in.Err) || !runs || !e.csi().Runs || in.Value.Conf == nil || in.Value.Conf.Fault != nil {
		return
	}
	on := usesTopology(provisioner)
	switch configured := len(in.Value.Conf.Config.Topology.AllCategories()) > 0; {
	case on && !configured:
		r.fail("container "+provisioner.Name, "it has topology on, but the driver's config names no categories, so no volume can be made")
	case configured && !on:
		r.fail("container "+provisioner.Name, "it has topology off, but the driver's config names categories, so volumes ignore their pods' zones")
	}
}

// usesTopology reports whether csi-provisioner has its topology gate on, which from version 5 is the default.
func usesTopology(provisioner corev1.Container) bool {
	gates := kubeapi.Flag(provisioner, "feature-gates")
	if version.AtLeast(version.OfImage(provisioner.Image), "5.0") {
		return !strings.Contains(gates, "Topology=false")
	}
	return strings.Contains(gates, "Topology=true")
}

func checkSnapshotParts(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartWorkloads), e.Snapshots.Err, e.SnapshotClass.Err, e.SnapshotController.Err) {
		return
	}
	csi := e.csi()
	asked := ptr.Deref(csi.Config.CSI.Snapshots.Enabled, false) || len(e.Snapshots.Value) > 0 || e.SnapshotClass.Value
	if !asked {
		return
	}
	install, _ := driver.SnapshotSupport(e.distribution().Name, csi.Version)
	release, err := e.vsphere()
	switch _, sidecar := e.sidecar("snapshotter"); {
	case r.sees(err) && !release.AtLeast(profiles.FeatureMinimums().Snapshots):
		r.fail("snapshots", "they need vSphere %s, and this is %s", profiles.FeatureMinimums().Snapshots, release).fix("Upgrade vSphere.")
	case !e.Cluster.Serves(driver.SnapshotAPI):
		r.fail("snapshots", "the cluster has no snapshot CRDs").fix("%s", install)
	case !e.SnapshotController.Value:
		r.fail("snapshots", "no snapshot controller runs").fix("%s", install)
	case !sidecar:
		r.fail("snapshots", "the CSI controller has no csi-snapshotter").fix("Set csi.snapshots.enabled to true, and run: vsphere-install install")
	}
}
