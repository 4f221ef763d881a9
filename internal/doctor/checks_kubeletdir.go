package doctor

import (
	"fmt"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

func kubeletDirCheck() Check {
	return Check{
		ID:     "kubelet-dir",
		Title:  "the node plugin uses the kubelet's directory",
		Idle:   "no node shows its kubelet's directory, and no node plugin runs",
		Errors: []string{"not pre-created", "hostPath type check failed", "csi.sock: connect: no such file"},
		Cause: "On k0s, MicroK8s and some RKE1 nodes, the kubelet's directory is not /var/lib/kubelet. Pods " +
			"then get the event MountVolume.SetUp failed. A symbolic link is not enough, and the " +
			"registrar's path must change too.",
		Fix:   remedy("Set csi.kubeletDir, and install again:", install()),
		Stage: Advises,
		needs: driver.CSI,
		run:   checkKubeletDir,
	}
}

func checkKubeletDir(v *view, r *recorder) {
	plugin, distribution := v.workload(driver.RoleNode), v.Distribution()
	if !r.sees(v.Cluster.Nodes.Gap(), v.Cluster.Distribution.Gap(), v.csi.Workloads.Gap()) || plugin == nil {
		return
	}

	checkHostPathEvents(r, plugin)
	checkPluginPaths(r, plugin)

	mounted := plugin.KubeletDir()

	for i := range v.nodes() {
		node := &v.nodes()[i]

		// Any directory but the usual one is somebody's decision, which only the node itself can refute.
		used := kubeapi.KubeletDirOf(node, distribution)
		if used == "" && mounted == kubeapi.UsualKubeletDir {
			used = distribution.KubeletDir
		}

		switch {
		case used == "" || mounted == "" || !plugin.Targets(node):
		case used == mounted:
			r.judged()
		default:
			r.fail(nodeSubject(node.Name), "its kubelet uses %s, but the node plugin mounts %s", used, mounted).
				stopping(driver.CSI).
				advise("Set csi.kubeletDir to %s, and install again:", used).
				run(install()).
				forOthers("Replace "+mounted+" by "+used+" in every path of the DaemonSet, the registrar's included",
					prefixPathFor(used))
		}
	}
}

// checkHostPathEvents looks for a pod that is stuck because the directory does not exist on its node.
func checkHostPathEvents(r *recorder, plugin *evidence.Workload) {
	running := plugin.Running
	if running == nil || !r.sees(running.Pods.Gap(), running.Events.Gap()) {
		return
	}

	isStuck := map[string]bool{}

	for _, pod := range running.Pods.Value {
		if kubeapi.IsPodReady(&pod) {
			r.judged()
		} else {
			isStuck[pod.Name] = true
		}
	}

	for _, event := range running.Events.Value {
		lacksDir := strings.Contains(event.Message, "hostPath type check failed: "+plugin.KubeletDir())
		if lacksDir && isStuck[event.InvolvedObject.Name] {
			r.fail(workloadSubject(plugin), "it mounts %s, which is not the kubelet's directory on every node",
				plugin.KubeletDir()).
				stopping(driver.CSI)
		}
	}
}

// prefixPathFor is "" for a directory that Rancher's chart cannot name.
func prefixPathFor(dir string) string {
	prefix, fits := strings.CutSuffix(dir, kubeapi.UsualKubeletDir)
	if !fits {
		return ""
	}

	return fmt.Sprintf("Set csiNode.prefixPath to %q", prefix)
}

// checkPluginPaths compares the node plugin's paths with each other. The kubelet uses each of them on the node.
func checkPluginPaths(r *recorder, plugin *evidence.Workload) {
	const fixPatch = "Remove the patch that changes it, set csi.kubeletDir instead, and install again:"

	about, dir := workloadSubject(plugin), plugin.KubeletDir()

	registrar, _ := plugin.Container("registrar")
	announced := kubeapi.Flag(registrar, driver.RegistrationFlag)
	socketDir := hostPathAt(plugin, registrar, "/csi")

	// A variable that is left in the path comes from a Secret or a ConfigMap.
	isComparable := announced != "" && socketDir != "" && !strings.Contains(announced, "$(")

	if isComparable && path.Dir(path.Clean(announced)) != socketDir {
		right := path.Join(socketDir, path.Base(announced))

		r.add(failIf(hasUnreadyPod(plugin)), about, "its registrar sends the kubelet to %s, but the socket is at %s",
			announced, right).
			hurting(plugin, podsOf(plugin, isUnready)).
			advise(fixPatch).
			run(install()).
			forOthers("Set the registrar's DRIVER_REG_SOCK_PATH, or its --"+driver.RegistrationFlag+", to "+right, "")
	}

	for _, mount := range plugin.Main.VolumeMounts {
		if dir != "" && hostPathAt(plugin, plugin.Main, mount.MountPath) == dir && path.Clean(mount.MountPath) != dir {
			r.warn(about, "it mounts the kubelet's directory %s at %s, where the kubelet's paths do not lead",
				dir, mount.MountPath).
				of(driver.CSI).
				advise(fixPatch).
				run(install()).
				forOthers("Set the mountPath of the volume "+mount.Name+" to "+dir, "")
		}
	}
}

func isUnready(pod *corev1.Pod) bool { return !kubeapi.IsPodReady(pod) }

// hasUnreadyPod is false where a symbolic link on the nodes makes up for a wrong path.
func hasUnreadyPod(w *evidence.Workload) bool {
	return w.Running != nil && len(podsOf(w, isUnready)) > 0
}

// hostPathAt returns the node's directory that a container has at a path, or "".
func hostPathAt(w *evidence.Workload, container corev1.Container, mountPath string) string {
	for _, mount := range container.VolumeMounts {
		for _, volume := range w.Pod.Spec.Volumes {
			isMounted := volume.Name == mount.Name && path.Clean(mount.MountPath) == path.Clean(mountPath)
			if isMounted && volume.HostPath != nil {
				return path.Clean(volume.HostPath.Path)
			}
		}
	}

	return ""
}
