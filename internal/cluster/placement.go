package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// Selects reports whether a node has the labels that the pods need.
func (w *Workload) Selects(node *corev1.Node) bool {
	if name := w.Pod.Spec.NodeName; name != "" && name != node.Name {
		return false
	}

	matches, _ := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: w.Pod.Spec}).Match(node)
	return matches
}

// Untolerated returns a taint that keeps the pods off a node. It passes over the taints of a node's
// condition, which come and go.
func (w *Workload) Untolerated(node *corev1.Node) (corev1.Taint, bool) {
	for _, taint := range node.Spec.Taints {
		tolerated := slices.ContainsFunc(w.Pod.Spec.Tolerations, func(t corev1.Toleration) bool {
			return (t.Effect == "" || t.Effect == taint.Effect) && (t.Key == "" || t.Key == taint.Key) &&
				(t.Operator == corev1.TolerationOpExists || t.Value == taint.Value)
		})
		if !tolerated && taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/") {
			return taint, true
		}
	}
	return corev1.Taint{}, false
}

// Targets reports whether the pods may run on a node.
func (w *Workload) Targets(node *corev1.Node) bool {
	_, tainted := w.Untolerated(node)
	return !tainted && w.Selects(node)
}

// Placement returns the nodes that can run the pods, and the reason to give if there are none. The taint that waits
// for the CPI does not keep the CSI driver off a node, since the CPI removes it.
func (w *Workload) Placement(nodes []corev1.Node) (fitting []*corev1.Node, whyNone string) {
	whyNone = "no node has the labels that it selects"
	waitsForCPI := func(t corev1.Taint) bool { return t.Key == UninitializedTaint }

	for i, node := range nodes {
		if !w.Selects(&node) {
			continue
		}

		if w.Role != RoleCPI {
			node.Spec.Taints = slices.DeleteFunc(slices.Clone(node.Spec.Taints), waitsForCPI)
		}

		if taint, tainted := w.Untolerated(&node); tainted {
			whyNone = "it does not tolerate the taint " + taint.ToString()
		} else {
			fitting = append(fitting, &nodes[i])
		}
	}

	return fitting, whyNone
}

// RepelsPeers reports whether a pod forbids certain others on its node.
func RepelsPeers(pod corev1.PodSpec) bool {
	a := pod.Affinity
	return a != nil && a.PodAntiAffinity != nil && len(a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0
}
