package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// errNotYet means that a volume has yet to be attached, or to reach the cache. A kubelet waits for that in silence.
var errNotYet = errors.New("not yet")

// mountAll returns the place on this machine of each path that a container mounts, its termination message included.
func (all *applications) mountAll(
	ctx context.Context, pod *corev1.Pod, a *application,
) (paths map[string]string, mounted bool) {
	container := pod.Spec.Containers[0]
	paths = map[string]string{container.TerminationMessagePath: filepath.Join(a.dir, "termination-log")}

	err := errors.Join(os.MkdirAll(a.dir, 0o755), os.Chmod(a.dir, 0o777)) //nolint:gosec // The pod's user writes there.

	for _, mount := range container.VolumeMounts {
		i := slices.IndexFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name })
		if err == nil {
			paths[mount.MountPath], err = all.mount(ctx, pod, pod.Spec.Volumes[i], a.dir)
		}
	}

	if err != nil && !errors.Is(err, errNotYet) && time.Since(a.lastAttempt) > retryPause {
		a.failedMounts++
		a.lastAttempt = time.Now()
		all.kubelet.cluster.warn(ctx, "Pod", pod, a.failedMounts, "FailedMount", err.Error())
	}

	return paths, err == nil
}

func (all *applications) mount(
	ctx context.Context, pod *corev1.Pod, volume corev1.Volume, home string,
) (string, error) {
	if volume.PersistentVolumeClaim != nil {
		return all.mountPVC(ctx, pod, volume.PersistentVolumeClaim.ClaimName)
	}

	files, err := VolumeFiles(all.kubelet.cached, pod.Namespace, volume.VolumeSource)
	if err != nil {
		return "", errNotYet
	}

	dir := filepath.Join(home, volume.Name)
	err = os.MkdirAll(dir, 0o755)

	for name, data := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), data, 0o644))
	}

	return dir, err
}

func (all *applications) boundPVC(
	namespace, name string,
) (*corev1.PersistentVolumeClaim, *corev1.PersistentVolume, error) {
	core := all.kubelet.cached.Core().V1()

	pvc, err := core.PersistentVolumeClaims().Lister().PersistentVolumeClaims(namespace).Get(name)
	if err != nil {
		return nil, nil, errNotYet
	}

	pv, err := core.PersistentVolumes().Lister().Get(pvc.Spec.VolumeName)
	if err != nil {
		return nil, nil, errNotYet
	}

	return pvc, pv, nil
}

// mountPVC does the work of the kubelet and of the node plugin.
func (all *applications) mountPVC(ctx context.Context, pod *corev1.Pod, name string) (string, error) {
	_, pv, err := all.boundPVC(pod.Namespace, name)
	if err != nil || !all.isAttached(pv, pod.Spec.NodeName) {
		return "", errNotYet
	}

	// The node plugin looks for the disk under /dev/disk/by-id, which has no entry without disk.EnableUUID.
	handle := pv.Spec.CSI.VolumeHandle
	hasDisk, showsUUIDs := all.vcenter.inspectVM(pod.Spec.NodeName, handle)

	if isFound := hasDisk && showsUUIDs; !isFound && !isShare(handle) {
		return "", fmt.Errorf("MountVolume.MountDevice failed for volume %q : %w", pv.Name,
			rpcError("NotFound", "disk: %s not attached to node", handle))
	}

	disk := all.vcenter.medium(pv.Name)
	if err := disk.format(pv.Spec.Capacity.Storage().Value()); err != nil {
		return "", err
	}

	all.expandFilesystems(ctx, pod)

	// A new filesystem belongs to root.
	mode := os.FileMode(0o555)
	if ptr.Deref(pod.Spec.SecurityContext.RunAsUser, 0) == 0 || all.appliesFSGroup(ctx, pod, pv) {
		mode = 0o777
	}

	return disk.files(), os.Chmod(disk.files(), mode)
}

func (all *applications) isAttached(pv *corev1.PersistentVolume, node string) bool {
	attachments, _ := all.kubelet.cached.Storage().V1().VolumeAttachments().Lister().List(labels.Everything())

	return slices.ContainsFunc(attachments, func(a *storagev1.VolumeAttachment) bool {
		isThisOne := *a.Spec.Source.PersistentVolumeName == pv.Name && a.Spec.NodeName == node

		return isThisOne && a.Status.Attached && a.DeletionTimestamp == nil
	})
}

// reportVolumesInUse lists in each node's status the volumes that its pods have or wait for. After an attach has
// failed, Kubernetes detaches only once it has seen the volume leave that list.
func (all *applications) reportVolumesInUse(ctx context.Context, pods []*corev1.Pod) {
	inUse := map[string][]corev1.UniqueVolumeName{}

	for _, pod := range pods {
		if a := all.running[pod.UID]; a == nil || a.hasEnded() {
			continue
		}

		for _, name := range pvcsOf(pod) {
			if _, pv, err := all.boundPVC(pod.Namespace, name); err == nil {
				unique := corev1.UniqueVolumeName("kubernetes.io/csi/" + DriverName + "^" + pv.Spec.CSI.VolumeHandle)
				inUse[pod.Spec.NodeName] = append(inUse[pod.Spec.NodeName], unique)
			}
		}
	}

	nodes, _ := all.kubelet.cached.Core().V1().Nodes().Lister().List(labels.Everything())
	for _, node := range nodes {
		if volumes := slices.Sorted(slices.Values(inUse[node.Name])); !slices.Equal(volumes, node.Status.VolumesInUse) {
			node = node.DeepCopy()
			node.Status.VolumesInUse = volumes
			_, _ = all.kubelet.cluster.CoreV1().Nodes().UpdateStatus(ctx, node, metav1.UpdateOptions{})
		}
	}
}

func pvcsOf(pod *corev1.Pod) []string {
	var names []string

	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		}
	}

	return names
}

// appliesFSGroup follows the CSIDriver's policy, as the kubelet does.
func (all *applications) appliesFSGroup(ctx context.Context, pod *corev1.Pod, pv *corev1.PersistentVolume) bool {
	driver, err := all.kubelet.cluster.StorageV1().CSIDrivers().Get(ctx, DriverName, metav1.GetOptions{})
	if err != nil || pod.Spec.SecurityContext.FSGroup == nil {
		return false
	}

	policy := ptr.Deref(driver.Spec.FSGroupPolicy, storagev1.ReadWriteOnceWithFSTypeFSGroupPolicy)
	if policy == storagev1.ReadWriteOnceWithFSTypeFSGroupPolicy {
		return pv.Spec.CSI.FSType != "" && slices.Contains(pv.Spec.AccessModes, corev1.ReadWriteOnce)
	}

	return policy == storagev1.FileFSGroupPolicy
}

// expandFilesystems finishes the expansion of a pod's volumes. It leaves errors to the next round.
func (all *applications) expandFilesystems(ctx context.Context, pod *corev1.Pod) {
	isPending := func(c corev1.PersistentVolumeClaimCondition) bool {
		return c.Type == corev1.PersistentVolumeClaimFileSystemResizePending
	}

	for _, name := range pvcsOf(pod) {
		pvc, pv, err := all.boundPVC(pod.Namespace, name)
		if err != nil || !slices.ContainsFunc(pvc.Status.Conditions, isPending) {
			continue
		}

		size := pvc.Spec.Resources.Requests.Storage()
		if !all.vcenter.faults.Load().KeepsFilesystems && all.vcenter.medium(pv.Name).resize(size.Value()) != nil {
			continue
		}

		pvc = pvc.DeepCopy()
		pvc.Status.Capacity, pvc.Status.Conditions = pvc.Spec.Resources.Requests, nil
		_, _ = all.kubelet.cluster.CoreV1().PersistentVolumeClaims(pvc.Namespace).
			UpdateStatus(ctx, pvc, metav1.UpdateOptions{})
	}
}

// warn records a warning about an object, or that it has been repeated. One that is lost comes again.
func (c *Cluster) warn(ctx context.Context, kind string, about metav1.Object, count int32, reason, message string) {
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s.%x", about.GetName(), reason)},
		InvolvedObject: corev1.ObjectReference{
			Kind: kind, Namespace: about.GetNamespace(), Name: about.GetName(), UID: about.GetUID(),
		},
		Type:          corev1.EventTypeWarning,
		Reason:        reason,
		Message:       message,
		Count:         count,
		LastTimestamp: metav1.Now(),
	}

	events := c.CoreV1().Events(about.GetNamespace())
	if about.GetNamespace() == "" {
		events = c.CoreV1().Events(metav1.NamespaceDefault)
	}

	// An update creates an event that does not exist.
	_, _ = events.Update(ctx, event, metav1.UpdateOptions{})
}
