package importer

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
)

// maxListedPaths is how many values of a section that was left whole are listed one by one. Without a limit, a
// chart's defaults would bury the rest.
const maxListedPaths = 3

// tree is a YAML document that remembers which values were taken, so that the rest can be listed.
//
// Its methods take dotted paths. Where they take several, those are spellings of one setting: the first that is set
// counts, and all are taken.
type tree struct {
	root  *yaml.Node
	taken map[*yaml.Node]bool
}

func newTree(root *yaml.Node) *tree { return &tree{root: root, taken: map[*yaml.Node]bool{}} }

// subtree returns a part of the document. What is taken from it is taken from the whole.
func (t *tree) subtree(root *yaml.Node) *tree { return &tree{root: root, taken: t.taken} }

// node returns a value without taking it, or nil if it is not set.
func (t *tree) node(paths ...string) *yaml.Node {
	for _, path := range paths {
		node := t.root
		for key := range strings.SplitSeq(path, ".") {
			node = childOf(node, key)
		}

		if node != nil && !isEmpty(node) {
			return node
		}
	}

	return nil
}

// childOf returns the value of a key, or nil. Of two equal keys the last counts, as it does for Helm.
func childOf(mapping *yaml.Node, key string) *yaml.Node {
	for _, pair := range slices.Backward(yamlfile.Pairs(mapping)) {
		if pair.Key.Value == key {
			return pair.Value
		}
	}

	return nil
}

func isEmpty(node *yaml.Node) bool {
	hasNoContent := node.Value == "" && len(node.Content) == 0

	return hasNoContent || yamlfile.IsNull(node)
}

func (t *tree) has(paths ...string) bool { return t.node(paths...) != nil }

// take is node, and marks the value as carried over.
func (t *tree) take(paths ...string) *yaml.Node {
	for _, path := range paths {
		t.taken[t.node(path)] = true
	}

	return t.node(paths...)
}

// takeText takes a value as it was typed, a list joined by commas.
func (t *tree) takeText(paths ...string) string {
	node := t.take(paths...)
	if node == nil {
		return ""
	}

	return yamlfile.Joined(node)
}

// takeBool takes a boolean. It returns nil if that is not set.
func (t *tree) takeBool(paths ...string) *bool {
	value, err := schema.ParseBool(t.takeText(paths...))
	if err != nil {
		return nil
	}

	return &value
}

// leftovers lists the paths of the values that were not taken.
func (t *tree) leftovers() []string { return t.leftoversBelow(t.root, "") }

func (t *tree) leftoversBelow(node *yaml.Node, path string) []string {
	if t.taken[node] || isEmpty(node) {
		return nil
	}

	if node.Kind != yaml.MappingNode {
		return []string{path}
	}

	var paths []string
	for _, pair := range yamlfile.Pairs(node) {
		paths = append(paths, t.leftoversBelow(pair.Value, schema.Join(path, pair.Key.Value))...)
	}

	if len(paths) > maxListedPaths && !t.isPartlyTaken(node) {
		return []string{path + ".*"}
	}

	return paths
}

func (t *tree) isPartlyTaken(node *yaml.Node) bool {
	if t.taken[node] {
		return true
	}

	return slices.ContainsFunc(yamlfile.Pairs(node), func(pair yamlfile.Pair) bool {
		return t.isPartlyTaken(pair.Value)
	})
}
