package kube

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// A cluster may have thousands of nodes, pods, volumes and events, and nothing here reads most of their bytes. So each
// page of such a list is slimmed before the next is read. This only saves memory: package collect removes secrets.

// slimEach slims the items in place, and returns them.
func slimEach[T any](items []T, slim func(*T)) []T {
	for i := range items {
		slim(&items[i])
	}

	return items
}

// slimMeta keeps of the managed fields only who wrote when.
func slimMeta(meta *metav1.ObjectMeta) {
	for i := range meta.ManagedFields {
		meta.ManagedFields[i].FieldsV1 = nil
	}

	delete(meta.Annotations, corev1.LastAppliedConfigAnnotation)
}

// slimNode keeps of a node's status its addresses, what it runs, and whether it is Ready.
func slimNode(node *corev1.Node) {
	slimMeta(&node.ObjectMeta)
	node.ManagedFields = nil

	var ready []corev1.NodeCondition

	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			ready = append(ready, condition)
		}
	}

	node.Status = corev1.NodeStatus{Addresses: node.Status.Addresses, NodeInfo: node.Status.NodeInfo, Conditions: ready}
}

// slimPods slims the pods of one workload. Those of one template share their labels and containers afterwards.
func slimPods(pods []corev1.Pod) []corev1.Pod {
	isSame := func(a, b corev1.Container) bool { return a.Name == b.Name && a.Image == b.Image }

	slimEach(pods, slimPod)

	for i := 1; i < len(pods); i++ {
		pod, previous := &pods[i], &pods[i-1]

		if maps.Equal(pod.Labels, previous.Labels) {
			pod.Labels = previous.Labels
		}

		if slices.EqualFunc(pod.Spec.Containers, previous.Spec.Containers, isSame) {
			pod.Spec.Containers = previous.Spec.Containers
		}
	}

	return pods
}

// slimPod keeps what tells where a pod is, how far it has come, and which persistent volumes it needs.
func slimPod(pod *corev1.Pod) {
	pod.ManagedFields, pod.Annotations = nil, nil

	spec := corev1.PodSpec{NodeName: pod.Spec.NodeName, ImagePullSecrets: pod.Spec.ImagePullSecrets}

	// Until it is scheduled, only its affinity names the node of a DaemonSet's pod.
	if spec.NodeName == "" {
		spec.Affinity = pod.Spec.Affinity
	}

	for _, volume := range pod.Spec.Volumes {
		if kubeapi.IsPersistent(volume) {
			spec.Volumes = append(spec.Volumes, volume)
		}
	}

	spec.Containers = make([]corev1.Container, len(pod.Spec.Containers))
	for i, container := range pod.Spec.Containers {
		spec.Containers[i] = corev1.Container{Name: container.Name, Image: container.Image}
	}

	pod.Spec = spec
	pod.Status = corev1.PodStatus{
		Phase:                 pod.Status.Phase,
		Conditions:            pod.Status.Conditions,
		InitContainerStatuses: slimStatuses(pod.Status.InitContainerStatuses),
		ContainerStatuses:     slimStatuses(pod.Status.ContainerStatuses),
	}
}

// slimStatuses makes a new list, since a decoded one has room to spare.
func slimStatuses(statuses []corev1.ContainerStatus) []corev1.ContainerStatus {
	slimmed := slices.Clone(statuses)

	for i, status := range statuses {
		slimmed[i] = corev1.ContainerStatus{
			Name:                 status.Name,
			Image:                status.Image,
			Ready:                status.Ready,
			RestartCount:         status.RestartCount,
			State:                status.State,
			LastTerminationState: status.LastTerminationState,
		}
	}

	return slimmed
}

func slimPV(pv *corev1.PersistentVolume) {
	slimMeta(&pv.ObjectMeta)
	pv.ManagedFields = nil

	if pv.Spec.CSI != nil {
		pv.Spec.CSI.VolumeAttributes = nil
	}
}

// slimPVC keeps the times of the writes, which show since when it has waited for its provisioner.
func slimPVC(pvc *corev1.PersistentVolumeClaim) { slimMeta(&pvc.ObjectMeta) }

func slimEvent(event *corev1.Event) { event.ManagedFields = nil }
