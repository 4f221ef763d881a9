package driver

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// WithOtherKeys names the Ready nodes whose plugin has registered other topology keys than the config has. A node
// plugin learns its keys only when it starts.
func WithOtherKeys(nodes []corev1.Node, registered map[string]storagev1.CSINodeDriver, keys []string) (names []string) {
	sorted := func(keys []string) []string { return slices.Sorted(slices.Values(keys)) }
	for _, node := range nodes {
		entry, ok := registered[node.Name]
		if ok && kubeapi.IsNodeReady(&node) && !slices.Equal(sorted(entry.TopologyKeys), sorted(keys)) {
			names = append(names, node.Name)
		}
	}

	return names
}
