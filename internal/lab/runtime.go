package lab

import (
	"context"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
)

// Runtime runs the containers of pods. The Kubelet makes one call at a time.
type Runtime interface {
	// Run starts what a pod lacks, and returns the pod's status. It is called again and again.
	Run(ctx context.Context, pod *corev1.Pod) corev1.PodStatus
	// Stop begins to end a pod's containers, and reports whether they have ended.
	Stop(ctx context.Context, pod *corev1.Pod) bool
	// Log returns the log of a container, or of its previous run.
	Log(pod, container string, previous bool) string
}

// PodStatus returns the status of a pod whose containers have come to these states at the given time.
func PodStatus(pod *corev1.Pod, containers []corev1.ContainerStatus, since time.Time) corev1.PodStatus {
	status := corev1.PodStatus{Phase: corev1.PodRunning, QOSClass: pod.Status.QOSClass, ContainerStatuses: containers}

	ready := corev1.ConditionTrue
	for _, container := range containers {
		if !container.Ready {
			ready = corev1.ConditionFalse
		}

		if container.State.Waiting != nil && container.RestartCount == 0 {
			status.Phase = corev1.PodPending
		}
	}

	status.Conditions = []corev1.PodCondition{
		{Type: corev1.PodReady, Status: ready, LastTransitionTime: metav1.NewTime(since)},
	}

	return status
}

// VolumeFiles returns the files of a Secret's or a ConfigMap's volume. Other volumes have none.
func VolumeFiles(
	cached informers.SharedInformerFactory,
	namespace string,
	volume corev1.VolumeSource,
) (map[string][]byte, error) {
	files := map[string][]byte{}
	switch {
	case volume.Secret != nil:
		secret, err := cached.Core().V1().Secrets().Lister().Secrets(namespace).Get(volume.Secret.SecretName)
		if err != nil {
			return nil, err
		}

		maps.Copy(files, secret.Data)
	case volume.ConfigMap != nil:
		configMap, err := cached.Core().V1().ConfigMaps().Lister().ConfigMaps(namespace).Get(volume.ConfigMap.Name)
		if err != nil {
			return nil, err
		}

		for name, text := range configMap.Data {
			files[name] = []byte(text)
		}
	}

	return files, nil
}
