package verify

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// zone is the nodes that have the same topology, and so reach the same datastores.
type zone struct {
	// labels is empty without topology.
	labels map[string]string
	// nodes are those that can take a test pod, the best first.
	nodes []string
}

// name joins the labels' values, as in "west/a".
func (z zone) name() string {
	var values []string
	for _, key := range slices.Sorted(maps.Keys(z.labels)) {
		values = append(values, z.labels[key])
	}

	return strings.Join(values, "/")
}

// topologies allows a StorageClass only this zone.
func (z zone) topologies() []corev1.TopologySelectorTerm {
	var term corev1.TopologySelectorTerm

	for _, key := range slices.Sorted(maps.Keys(z.labels)) {
		requirement := corev1.TopologySelectorLabelRequirement{Key: key, Values: []string{z.labels[key]}}
		term.MatchLabelExpressions = append(term.MatchLabelExpressions, requirement)
	}

	return []corev1.TopologySelectorTerm{term}
}

// zonesOf returns the zones that a StorageClass allows, by name.
func (s *Site) zonesOf(class storagev1.StorageClass) []zone {
	byName := map[string]zone{}

	for _, node := range s.nodesByPreference() {
		if _, isRegistered := s.Registered[node.Name]; !isRegistered || !allows(class, &node) {
			continue
		}

		z := s.zoneOf(&node)
		z.nodes = byName[z.name()].nodes

		if whyUnusable(&node) == "" {
			z.nodes = append(z.nodes, node.Name)
		}

		byName[z.name()] = z
	}

	return slices.SortedFunc(maps.Values(byName), func(a, b zone) int { return cmp.Compare(a.name(), b.name()) })
}

// zoneOf returns a node's zone, without its nodes.
func (s *Site) zoneOf(node *corev1.Node) zone {
	labels := map[string]string{}
	for _, key := range s.Registered[node.Name].TopologyKeys {
		labels[key] = node.Labels[key]
	}

	return zone{labels: labels}
}

// nodesByPreference puts those first that ordinary pods run on.
func (s *Site) nodesByPreference() []corev1.Node {
	return slices.SortedFunc(slices.Values(s.Nodes), func(a, b corev1.Node) int {
		return cmp.Or(cmp.Compare(len(a.Spec.Taints), len(b.Spec.Taints)), cmp.Compare(a.Name, b.Name))
	})
}

// whyUnusable says why a node gets no test pod, or returns "".
func whyUnusable(node *corev1.Node) string {
	switch {
	case kubeapi.IsWindows(node):
		return "it runs Windows"
	case !kubeapi.IsNodeReady(node):
		return "it is not Ready"
	case node.Spec.Unschedulable:
		return "it is cordoned"
	default:
		return ""
	}
}

// allows reports whether a node is within a StorageClass's allowedTopologies.
func allows(class storagev1.StorageClass, node *corev1.Node) bool {
	isUnmet := func(r corev1.TopologySelectorLabelRequirement) bool {
		return !slices.Contains(r.Values, node.Labels[r.Key])
	}
	matches := func(term corev1.TopologySelectorTerm) bool {
		return !slices.ContainsFunc(term.MatchLabelExpressions, isUnmet)
	}

	return len(class.AllowedTopologies) == 0 || slices.ContainsFunc(class.AllowedTopologies, matches)
}
