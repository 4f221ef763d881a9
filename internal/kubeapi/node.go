package kubeapi

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/profiles"
)

const (
	// UninitializedTaint is on a node that waits for a cloud provider.
	UninitializedTaint = "node.cloudprovider.kubernetes.io/uninitialized"
	// NodeIPAnnotation holds the kubelet's --node-ip.
	NodeIPAnnotation = "alpha.kubernetes.io/provided-node-ip"
	// UsualKubeletDir is the kubelet's default root directory.
	UsualKubeletDir = "/var/lib/kubelet"
)

// IsNodeReady reports whether a node is Ready.
func IsNodeReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// IsUninitialized reports whether a node waits for a cloud provider.
func IsUninitialized(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == UninitializedTaint })
}

// NeverInitialized reports whether a node has joined without waiting for a cloud provider, and so gets no providerID.
func NeverInitialized(node *corev1.Node) bool {
	return node.Spec.ProviderID == "" && !IsUninitialized(node)
}

// IsWindows reports whether a node runs Windows.
func IsWindows(node *corev1.Node) bool { return node.Labels[corev1.LabelOSStable] == "windows" }

// KubeletDirOf returns a node's kubelet directory where the node itself shows it, or "".
func KubeletDirOf(node *corev1.Node, d profiles.Distribution) string {
	if dir := CommandOf(node).kubeletRoot(); dir != "" {
		return dir
	}

	for prefix, dir := range d.KubeletDirByOS {
		if strings.HasPrefix(node.Status.NodeInfo.OSImage, prefix) {
			return dir
		}
	}

	return ""
}

// MarkUninitialized adds the taint that a kubelet with an external cloud provider joins with.
func MarkUninitialized(node *corev1.Node) {
	taint := corev1.Taint{Key: UninitializedTaint, Value: "true", Effect: corev1.TaintEffectNoSchedule}
	node.Spec.Taints = append(node.Spec.Taints, taint)
}
