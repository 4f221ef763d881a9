package kubeapi

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// IsPodReady reports whether a pod is ready, and not being deleted.
func IsPodReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// WhyNotReady says what keeps a pod from being ready.
func WhyNotReady(pod *corev1.Pod) string {
	if pod.DeletionTimestamp != nil {
		return "it is being deleted"
	}

	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return "it cannot be scheduled: " + condition.Message
		}
	}

	for _, c := range pod.Status.ContainerStatuses {
		waiting, ended := c.State.Waiting, c.State.Terminated

		switch {
		case waiting != nil && waiting.Message != "":
			return fmt.Sprintf("container %s: %s: %s", c.Name, waiting.Reason, waiting.Message)
		case waiting != nil:
			return fmt.Sprintf("container %s: %s", c.Name, waiting.Reason)
		case ended != nil:
			return fmt.Sprintf("container %s exited with %d", c.Name, ended.ExitCode)
		}
	}

	for _, c := range pod.Status.ContainerStatuses {
		if !c.Ready {
			return "container " + c.Name + " is not ready"
		}
	}

	return "it has not started yet"
}
