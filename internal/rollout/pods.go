package rollout

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

const (
	// longestBackOff is the kubelet's longest pause before it restarts a container.
	longestBackOff = 5 * time.Minute
	// flappingRestarts is how often a container must have restarted to count as flapping. One restart, as after a
	// reboot, is not enough.
	flappingRestarts = 3
)

func isBackingOff(pod *corev1.Pod) bool { return hasWaitingReason(pod, "BackOff") }

func cannotPullImage(pod *corev1.Pod) bool { return hasWaitingReason(pod, "Image") }

// hasWaitingReason reports whether a container of a pod, which may be nil, waits for a reason that has that part.
func hasWaitingReason(pod *corev1.Pod, part string) bool {
	return pod != nil && slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		return c.State.Waiting != nil && strings.Contains(c.State.Waiting.Reason, part)
	})
}

// isFlapping reports whether a container of a pod, which may be nil, has just restarted after another short run.
// Without a readiness probe, such a pod is ready for a moment each time.
func isFlapping(pod *corev1.Pod, now time.Time) bool {
	return pod != nil && slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		running, previous := c.State.Running, c.LastTerminationState.Terminated
		if running == nil || previous == nil || c.RestartCount < flappingRestarts {
			return false
		}

		thisRun := now.Sub(running.StartedAt.Time)
		previousRun := previous.FinishedAt.Sub(previous.StartedAt.Time)

		return thisRun < longestBackOff && previousRun < longestBackOff
	})
}

// notReadySince returns when a pod that is not ready last was, or else when it was made.
func notReadySince(pod *corev1.Pod) time.Time {
	since := pod.CreationTimestamp.Time

	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.LastTransitionTime.After(since) {
			since = condition.LastTransitionTime.Time
		}
	}

	return since
}

func isOnReadyNode(pod *corev1.Pod, nodes []corev1.Node) bool {
	return slices.ContainsFunc(nodes, func(node corev1.Node) bool {
		return node.Name == pod.Spec.NodeName && kubeapi.IsNodeReady(&node)
	})
}

// isOnLostNode reports whether a pod has been scheduled to a node that is not Ready, or has been removed.
func isOnLostNode(pod *corev1.Pod, nodes []corev1.Node) bool {
	return pod.Spec.NodeName != "" && !isOnReadyNode(pod, nodes)
}
