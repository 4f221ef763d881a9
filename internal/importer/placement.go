package importer

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// trimPlacement keeps of a pod's tolerations, selector and affinity what our charts do not have by themselves.
//
// The charts add tolerations to their own, so none can keep a pod off a node. A selector lifts their need for a
// control-plane node, and an affinity replaces it. So each is kept whole, or not at all.
func (im *importer) trimPlacement(key string, role driver.Role, pod *config.Pod) {
	pod.Tolerations = ownTolerations(role, pod.Tolerations)
	pod.NodeSelector = without(pod.NodeSelector, func(label, _ string) bool { return isOSLabel(label) })
	pod.Affinity = nodeAffinityOnly(pod.Affinity)

	if role == driver.RoleCPI {
		im.dropLabelsThatCPISets(key, pod)
	}

	isOwnLabel := func(label string) bool { return !selectsByItself(role, label) }

	hasOwnSelector := slices.ContainsFunc(slices.Collect(maps.Keys(pod.NodeSelector)), isOwnLabel)
	hasOwnAffinity := slices.ContainsFunc(requirementsOf(pod.Affinity), func(r corev1.NodeSelectorRequirement) bool {
		return isOwnLabel(r.Key) || excludesControlPlane(r)
	})

	// What only requires the control plane still has to stand beside a setting that lifts the charts' requirement.
	switch {
	case hasOwnAffinity:
		return
	case !hasOwnSelector:
		pod.NodeSelector, pod.Affinity = nil, nil
	case !requiresNodes(pod.Affinity):
		pod.Affinity = nil
	}
}

func requiresNodes(affinity *corev1.Affinity) bool {
	return affinity != nil && affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil
}

// builtInTolerations returns the keys of the taints that our chart tolerates for the CPI or the controller.
func builtInTolerations(role driver.Role) []string {
	keys := []string{
		"node-role.kubernetes.io/control-plane",
		"node-role.kubernetes.io/controlplane",
		"node-role.kubernetes.io/master",
		"node-role.kubernetes.io/etcd",
		"CriticalAddonsOnly",
	}

	if role == driver.RoleCPI {
		keys = append(keys, kubeapi.UninitializedTaint, corev1.TaintNodeNotReady)
	}

	return keys
}

func ownTolerations(role driver.Role, tolerations []corev1.Toleration) []corev1.Toleration {
	// The node plugins tolerate every taint.
	if role.IsNodePlugin() {
		return nil
	}

	return withoutItems(tolerations, func(t corev1.Toleration) bool {
		return slices.Contains(builtInTolerations(role), t.Key)
	})
}

func isOSLabel(label string) bool {
	return label == corev1.LabelOSStable || label == "beta.kubernetes.io/os"
}

// selectsByItself reports whether our chart chooses a workload's nodes by that label.
func selectsByItself(role driver.Role, label string) bool {
	if role.IsNodePlugin() {
		return isOSLabel(label)
	}

	marksControlPlane := func(d profiles.Distribution) bool { return slices.Contains(d.ControlPlaneLabels, label) }

	return isOSLabel(label) || slices.ContainsFunc(profiles.Distributions(), marksControlPlane)
}

func excludesControlPlane(r corev1.NodeSelectorRequirement) bool {
	isNegative := r.Operator == corev1.NodeSelectorOpDoesNotExist || r.Operator == corev1.NodeSelectorOpNotIn

	return isNegative && !isOSLabel(r.Key)
}

// nodeAffinityOnly leaves out the affinities between pods. They select by the labels of the source's pods, and a
// required one would keep a new controller from starting beside the old.
func nodeAffinityOnly(affinity *corev1.Affinity) *corev1.Affinity {
	if affinity == nil || affinity.NodeAffinity == nil {
		return nil
	}

	return &corev1.Affinity{NodeAffinity: affinity.NodeAffinity}
}

// requirementsOf lists all that an affinity asks of a node, whether it requires or prefers it.
func requirementsOf(affinity *corev1.Affinity) []corev1.NodeSelectorRequirement {
	if affinity == nil {
		return nil
	}

	var terms []corev1.NodeSelectorTerm

	if required := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		terms = append(terms, required.NodeSelectorTerms...)
	}

	for _, preferred := range affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
		terms = append(terms, preferred.Preference)
	}

	var requirements []corev1.NodeSelectorRequirement
	for _, term := range terms {
		requirements = slices.Concat(requirements, term.MatchExpressions, term.MatchFields)
	}

	return requirements
}

// dropLabelsThatCPISets keeps the CPI from waiting for itself: a new node gets these labels only from the CPI.
func (im *importer) dropLabelsThatCPISets(key string, pod *config.Pod) {
	const reason = ", which a new node has only once the CPI has run"

	for _, label := range slices.Sorted(maps.Keys(pod.NodeSelector)) {
		if isSetByCPI(label) {
			im.drop(key+".nodeSelector", label+reason)
			delete(pod.NodeSelector, label)
		}
	}

	for _, requirement := range requirementsOf(pod.Affinity) {
		if isSetByCPI(requirement.Key) {
			im.drop(key+".affinity", "all of it, for the label "+requirement.Key+reason)

			pod.Affinity = nil
		}
	}
}

// isSetByCPI includes the CSI driver's labels, since its node plugin waits for the CPI.
func isSetByCPI(label string) bool {
	domain, _, _ := strings.Cut(label, "/")
	topologyDomains := []string{
		"topology.kubernetes.io", "failure-domain.beta.kubernetes.io", "topology.csi.vmware.com",
	}

	return slices.Contains(topologyDomains, domain) ||
		label == corev1.LabelInstanceTypeStable ||
		label == corev1.LabelInstanceType
}
