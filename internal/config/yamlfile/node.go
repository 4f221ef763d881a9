package yamlfile

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// IsNull reports whether a node is empty, "null" or "~".
func IsNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

// Resolve returns the node that an alias stands for, and any other node itself.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}

	return node
}

// Pair is one entry of a mapping.
type Pair struct{ Key, Value *yaml.Node }

// Pairs lists a mapping's entries, followed by those that "<<" merges in and that it does not set itself.
func Pairs(mapping *yaml.Node) []Pair {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}

	pairs, merged := ownPairs(mapping)

	seen := map[string]bool{}
	for _, pair := range pairs {
		seen[pair.Key.Value] = true
	}

	for _, source := range merged {
		for _, pair := range Pairs(Resolve(source)) {
			if !seen[pair.Key.Value] {
				seen[pair.Key.Value] = true
				pairs = append(pairs, pair)
			}
		}
	}

	return pairs
}

// ownPairs returns the entries that a mapping sets itself, and the nodes that "<<" merges into it.
func ownPairs(mapping *yaml.Node) (pairs []Pair, merged []*yaml.Node) {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := Resolve(mapping.Content[i]), Resolve(mapping.Content[i+1])

		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.MappingNode:
			merged = append(merged, value)
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		default:
			pairs = append(pairs, Pair{Key: key, Value: value})
		}
	}

	return pairs, merged
}

// FormatVersion returns a document's formatVersion and its line, or 0. A file from a newer vsphere-install is
// refused by this number, since it would otherwise show as a list of unknown keys.
func FormatVersion(root *yaml.Node) (version, line int) {
	for _, pair := range Pairs(root) {
		if pair.Key.Value != "formatVersion" {
			continue
		}

		number, err := strconv.Atoi(pair.Value.Value)
		if err == nil {
			return number, pair.Key.Line
		}
	}

	return 0, 0
}

// Without returns a copy of a mapping that lacks one key.
func Without(mapping *yaml.Node, key string) *yaml.Node {
	rest := *mapping
	rest.Content = nil

	for _, pair := range Pairs(mapping) {
		if pair.Key.Value != key {
			rest.Content = append(rest.Content, pair.Key, pair.Value)
		}
	}

	return &rest
}

// Joined returns a scalar's text as typed, or the texts of a list joined by commas.
func Joined(node *yaml.Node) string {
	if node.Kind != yaml.SequenceNode {
		return node.Value
	}

	items := make([]string, len(node.Content))
	for i, item := range node.Content {
		items[i] = Resolve(item).Value
	}

	return strings.Join(items, ",")
}
