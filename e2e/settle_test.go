package e2e

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

// settlement is how far settle waits.
type settlement bool

const (
	// untilCalm accepts pods that crash or cannot be scheduled.
	untilCalm settlement = false
	// untilReady also waits until every pod is current and ready, and every node plugin has registered.
	untilReady settlement = true
)

// settle waits until the controllers and the kubelet have done all that they will with the drivers' workloads.
func (e *env) settle(until settlement) {
	e.Helper()

	// One look may fall between the steps of two controllers, so several in a row must agree.
	const looksNeeded = 3

	looks := 0
	e.eventually("the workloads have settled", func() bool {
		settled := e.workloadsAreCalm()
		if settled && until == untilReady {
			settled = e.workloadsAreReady()
		}

		if !settled {
			looks = 0
			return false
		}

		looks++

		return looks >= looksNeeded
	})
}

// workloadsAreCalm reports whether the controllers have seen every change, and the drivers' pods are calm.
func (e *env) workloadsAreCalm() bool {
	for _, d := range get(e.AppsV1().Deployments("").List(e.Context(), metav1.ListOptions{}))(e).Items {
		if d.Status.ObservedGeneration != d.Generation {
			return false
		}
	}

	for _, d := range get(e.AppsV1().DaemonSets("").List(e.Context(), metav1.ListOptions{}))(e).Items {
		allScheduled := d.Status.CurrentNumberScheduled == d.Status.DesiredNumberScheduled
		if d.Status.ObservedGeneration != d.Generation || !allScheduled {
			return false
		}
	}

	client := &kube.Client{Interface: e.Interface}
	for _, w := range get(client.Workloads(e.Context()))(e) {
		for _, pod := range get(client.Pods(e.Context(), w))(e) {
			if !isPodCalm(&pod) {
				return false
			}
		}
	}

	return true
}

// workloadsAreReady reports whether every rollout has ended, with the drivers' pods ready and their plugins registered.
func (e *env) workloadsAreReady() bool {
	for _, d := range get(e.AppsV1().Deployments("").List(e.Context(), metav1.ListOptions{}))(e).Items {
		if d.Status.UpdatedReplicas != d.Status.Replicas {
			return false
		}
	}

	for _, d := range get(e.AppsV1().DaemonSets("").List(e.Context(), metav1.ListOptions{}))(e).Items {
		if d.Status.UpdatedNumberScheduled != d.Status.DesiredNumberScheduled {
			return false
		}
	}

	client := &kube.Client{Interface: e.Interface}

	registered := get(client.Registrations(e.Context()))(e)
	for _, w := range get(client.Workloads(e.Context()))(e) {
		unregistered := w.Role == driver.RoleNode && len(registered) < w.Desired
		if w.Ready != w.Desired || unregistered {
			return false
		}
	}

	return true
}

// isPodCalm reports whether a pod stays, and the kubelet or the scheduler has given its verdict on it.
func isPodCalm(pod *corev1.Pod) bool {
	if pod.DeletionTimestamp != nil {
		return false
	}

	started := len(pod.Status.ContainerStatuses) > 0
	unschedulable := pod.Spec.NodeName == "" && len(pod.Status.Conditions) > 0

	return started || unschedulable
}
