package importer

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
)

// tree is a YAML document that remembers which values were taken, so that the rest can be listed.
type tree struct {
	root  *yaml.Node
	taken map[*yaml.Node]bool
}

func newTree(root *yaml.Node) *tree { return &tree{root, map[*yaml.Node]bool{}} }

// node returns the value at the first of the dotted paths that is set, or nil.
func (t *tree) node(paths ...string) *yaml.Node {
	for _, path := range paths {
		n := t.root
		for key := range strings.SplitSeq(path, ".") {
			var next *yaml.Node
			for _, pair := range yamlfile.Pairs(n) {
				if pair.Key.Value == key {
					next = pair.Value
				}
			}
			n = next
		}
		if n != nil && !isEmpty(n) {
			return n
		}
	}
	return nil
}

func isEmpty(n *yaml.Node) bool { return yamlfile.IsNull(n) || n.Value == "" && len(n.Content) == 0 }

func (t *tree) has(paths ...string) bool { return t.node(paths...) != nil }

// take is node, and marks all of the paths as carried over.
func (t *tree) take(paths ...string) *yaml.Node {
	for _, path := range paths {
		t.taken[t.node(path)] = true
	}
	return t.node(paths...)
}

// text takes a value as it was typed, a list joined by commas.
func (t *tree) text(paths ...string) string {
	if n := t.take(paths...); n != nil {
		return yamlfile.Joined(n)
	}
	return ""
}

// flag takes a boolean. It is nil if it is not set.
func (t *tree) flag(paths ...string) *bool {
	if on, err := schema.ParseBool(t.text(paths...)); err == nil {
		return &on
	}
	return nil
}

// rest lists the paths of the values that were not taken.
func (t *tree) rest(n *yaml.Node, path string) (paths []string) {
	switch {
	case t.taken[n] || isEmpty(n):
	case n.Kind != yaml.MappingNode:
		paths = append(paths, path)
	default:
		for _, pair := range yamlfile.Pairs(n) {
			paths = append(paths, t.rest(pair.Value, schema.Join(path, pair.Key.Value))...)
		}
		if len(paths) > 3 && !t.touched(n) { // a chart's whole defaults would bury the rest
			paths = []string{path + ".*"}
		}
	}
	return paths
}

func (t *tree) touched(n *yaml.Node) bool {
	return t.taken[n] || slices.ContainsFunc(yamlfile.Pairs(n), func(pair yamlfile.Pair) bool { return t.touched(pair.Value) })
}
