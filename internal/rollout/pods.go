package rollout

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

func isBackingOff(pod *corev1.Pod) bool { return waitsFor(pod, "BackOff") }
func cannotPull(pod *corev1.Pod) bool   { return waitsFor(pod, "Image") }

// waitsFor reports whether a container of a pod, which may be nil, waits for a reason that has that part.
func waitsFor(pod *corev1.Pod, reason string) bool {
	return pod != nil && slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		return c.State.Waiting != nil && strings.Contains(c.State.Waiting.Reason, reason)
	})
}

// longestBackOff is the kubelet's longest pause before it restarts a container.
const longestBackOff = 5 * time.Minute

// isFlapping reports whether a container of a pod, which may be nil, has just restarted after another short run.
// Without a readiness probe, such a pod is ready for a moment each time. One restart, as after a reboot, is not enough.
func isFlapping(pod *corev1.Pod, now time.Time) bool {
	return pod != nil && slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		running, previous := c.State.Running, c.LastTerminationState.Terminated
		if running == nil || previous == nil || c.RestartCount < 3 {
			return false
		}

		return now.Sub(running.StartedAt.Time) < longestBackOff && previous.FinishedAt.Sub(previous.StartedAt.Time) < longestBackOff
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

// lastRestart returns when a container of a pod last started anew, or the zero time.
func lastRestart(pod *corev1.Pod) (last time.Time) {
	for _, container := range pod.Status.ContainerStatuses {
		running := container.State.Running
		if running != nil && container.RestartCount > 0 && running.StartedAt.After(last) {
			last = running.StartedAt.Time
		}
	}

	return last
}
