package importer

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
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

// section returns the part of the document at a path. It is empty if there is none.
func (t *tree) section(paths ...string) *tree { return t.subtree(t.node(paths...)) }

// items returns the parts of a list.
func (t *tree) items(paths ...string) []*tree {
	list := t.node(paths...)
	if !isKind(list, yaml.SequenceNode) {
		return nil
	}

	var items []*tree
	for _, item := range list.Content {
		items = append(items, t.subtree(yamlfile.Resolve(item)))
	}

	return items
}

// subtree returns a part of the document. What is taken from it is taken from the whole.
func (t *tree) subtree(root *yaml.Node) *tree { return &tree{root: root, taken: t.taken} }

// node returns a value without taking it, or nil if it is not set.
func (t *tree) node(paths ...string) *yaml.Node {
	for _, path := range paths {
		node := t.written(path)
		if node != nil && !isEmpty(node) {
			return node
		}
	}

	return nil
}

// written is node, but it also returns a value that is empty, with which a user turns a chart's default off.
func (t *tree) written(path string) *yaml.Node {
	node := t.root
	for key := range strings.SplitSeq(path, ".") {
		node = childOf(node, key)
	}

	return node
}

func isKind(node *yaml.Node, kind yaml.Kind) bool { return node != nil && node.Kind == kind }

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

// text returns a value as it was typed, a list joined by commas, without taking it.
func (t *tree) text(paths ...string) string {
	node := t.node(paths...)
	if node == nil {
		return ""
	}

	return yamlfile.Joined(node)
}

// isOn reports whether a boolean is true, without taking it.
func (t *tree) isOn(path string) bool {
	value, _ := schema.ParseBool(t.text(path))

	return value
}

// takeText is text, and marks the value as carried over.
func (t *tree) takeText(paths ...string) string {
	t.take(paths...)

	return t.text(paths...)
}

// takeBool takes a boolean. It returns nil if that is not set.
func (t *tree) takeBool(paths ...string) *bool {
	value, err := schema.ParseBool(t.takeText(paths...))
	if err != nil {
		return nil
	}

	return &value
}

// takeSwitch takes a boolean that has a default.
func (t *tree) takeSwitch(path string, byDefault bool) bool {
	return ptr.Deref(t.takeBool(path), byDefault)
}

// takeNumber takes a whole number. Any other value is left over, and gives 0.
func (t *tree) takeNumber(path string) int { return takeAs[int](t, path) }

// takeAs takes a value of one of our types or Kubernetes', read as vsphere.yaml would be. One that does not fit the
// type is left over, and gives the zero value.
func takeAs[T any](t *tree, paths ...string) T {
	var none, decoded T

	node := t.node(paths...)
	if node == nil {
		return none
	}

	value, problems := schema.Of[T](config.Formats()).Read(node, schema.Source{})
	if len(problems) > 0 {
		return none
	}

	if err := value.Decode(&decoded); err != nil {
		return none
	}

	t.take(paths...)

	return decoded
}

// leftovers lists the paths of the values that were not taken.
func (t *tree) leftovers() []string { return t.leftoversBelow(t.root, "") }

func (t *tree) leftoversBelow(node *yaml.Node, path string) []string {
	if node == nil || t.taken[node] || isEmpty(node) {
		return nil
	}

	if node.Kind != yaml.MappingNode {
		return []string{path}
	}

	var paths []string
	for _, pair := range yamlfile.Pairs(node) {
		paths = append(paths, t.leftoversBelow(pair.Value, schema.Join(path, pair.Key.Value))...)
	}

	isLongSection := path != "" && len(paths) > maxListedPaths
	if isLongSection && !t.isPartlyTaken(node) {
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
