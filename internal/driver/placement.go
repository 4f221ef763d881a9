package driver

import (
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// Selects reports whether a node has the labels that the pods need.
func (w *Workload) Selects(node *corev1.Node) bool {
	if name := w.Pod.Spec.NodeName; name != "" && name != node.Name {
		return false
	}

	matches, _ := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: w.Pod.Spec}).Match(node)

	return matches
}

// Targets reports whether the pods may run on a node.
func (w *Workload) Targets(node *corev1.Node) bool {
	_, tainted := w.untolerated(node, keepsPodsOff)

	return !tainted && w.Selects(node)
}

// Placement returns the nodes that can run the pods, and the reason to give if there are none. The taint that waits
// for the CPI does not keep the CSI driver off a node, since the CPI removes it.
func (w *Workload) Placement(nodes []corev1.Node) (fitting []*corev1.Node, whyNone string) {
	whyNone = "no node has the labels that it selects"

	counts := func(taint *corev1.Taint) bool {
		removedByCPI := w.Role != RoleCPI && taint.Key == kubeapi.UninitializedTaint

		return keepsPodsOff(taint) && !removedByCPI
	}

	for i := range nodes {
		node := &nodes[i]
		if !w.Selects(node) {
			continue
		}

		taint, tainted := w.untolerated(node, counts)
		if tainted {
			whyNone = "it does not tolerate the taint " + taint.ToString()
			continue
		}

		fitting = append(fitting, node)
	}

	return fitting, whyNone
}

// untolerated returns the first of the taints that count which the pods do not tolerate.
func (w *Workload) untolerated(node *corev1.Node, counts func(*corev1.Taint) bool) (corev1.Taint, bool) {
	const withComparisons = true // only a cluster that has the operators Gt and Lt accepts them

	return scheduling.FindMatchingUntoleratedTaint(
		logr.Discard(), node.Spec.Taints, w.Pod.Spec.Tolerations, counts, withComparisons)
}

// keepsPodsOff is false for a mere preference, and for the taints of a node's condition, which come and go.
func keepsPodsOff(taint *corev1.Taint) bool {
	return taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/")
}

// RepelsPeers reports whether a pod forbids certain others on its node.
func RepelsPeers(pod corev1.PodSpec) bool {
	if pod.Affinity == nil || pod.Affinity.PodAntiAffinity == nil {
		return false
	}

	return len(pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0
}
