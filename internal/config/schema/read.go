package schema

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// anchorKeyPrefix starts the top-level keys that are passed over, so that they can hold YAML anchors.
const anchorKeyPrefix = "x-"

// Source says where a document came from.
type Source struct {
	Name string
	// Dir is what relative paths are relative to.
	Dir string
	// Flag marks a document made from a flag: it may not hold secrets, and its lists may have gaps.
	Flag bool
}

// Read checks a document against t, and returns what is valid in it beside all that is not.
func (t *Type) Read(root *yaml.Node, source Source) (*Value, problem.List) {
	r := reader{root: t, source: source}
	value := r.read(t, root, "", r.place(root.Line))

	return value, r.problems
}

// reader walks one document, and collects its problems.
type reader struct {
	root     *Type
	source   Source
	problems problem.List
}

func (r *reader) place(line int) problem.Place {
	return problem.Place{Source: r.source.Name, Line: line}
}

// refuse records a problem, and returns the value that stands in for the wrong one.
func (r *reader) refuse(place problem.Place, path string, err error) *Value {
	r.problems = append(r.problems, problem.Of(err).At(place, path))

	return &Value{Place: place, invalid: true}
}

// read checks one node. It returns nil for a key that was left empty.
func (r *reader) read(t *Type, node *yaml.Node, path string, place problem.Place) *Value {
	node = yamlfile.Resolve(node)

	switch {
	case hasOwnTag(node), isTextTakenForAnchor(t, node):
		return r.refuse(place, path, problem.New("YAML gives a value that starts with ! or & another meaning").
			WithFix("put it in single quotes"))
	case yamlfile.IsNull(node) && node.Value == "":
		return nil
	case yamlfile.IsNull(node):
		return &Value{Place: place}
	case t.Kind == Object, t.Kind == Map:
		return r.readMapping(t, node, path, place)
	case t.Kind == List:
		return r.readList(t, node, path, place)
	case node.Kind != yaml.ScalarNode:
		return r.refuse(place, path, problem.New("it must be a single value, not a list or a section").
			WithFix("if it starts with [ or {, put it in single quotes"))
	}

	scalar, err := readScalar(t, node.Value, r.source)
	if err != nil {
		return r.refuse(place, path, err)
	}

	return &Value{Place: place, scalar: scalar}
}

// hasOwnTag reports whether YAML has read the start of a value, such as "!secret", as a tag other than "!!str".
func hasOwnTag(node *yaml.Node) bool {
	if !strings.HasPrefix(node.ShortTag(), "!!") {
		return true
	}

	return node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str"
}

// isTextTakenForAnchor reports whether YAML has read a text, such as "&secret", as an anchor without a value.
func isTextTakenForAnchor(t *Type, node *yaml.Node) bool {
	return t.Kind == Text && yamlfile.IsNull(node) && node.Anchor != ""
}

func (r *reader) readMapping(t *Type, node *yaml.Node, path string, place problem.Place) *Value {
	if node.Kind != yaml.MappingNode {
		example := "key"
		if len(t.Fields) > 0 {
			example = t.Fields[0].Name
		}

		return r.refuse(place, path, problem.New("expected keys with values here, such as %q", example+": …"))
	}

	mapping := &Value{Place: place, fields: map[string]*Value{}}
	firstLines := map[string]int{}

	for _, pair := range yamlfile.Pairs(node) {
		key := pair.Key.Value
		keyPath, keyPlace := Join(path, key), r.place(pair.Key.Line)

		if line, isSet := firstLines[key]; isSet {
			r.refuse(keyPlace, keyPath, problem.New("it is already set on line %d", line).WithFix("remove one"))

			continue
		}
		firstLines[key] = keyPlace.Line

		field, isKnown := t.Field(key)

		switch {
		case t.Kind == Map:
			mapping.fields[key] = r.read(t.Elem, pair.Value, keyPath, keyPlace)
		case isKnown:
			mapping.fields[key] = r.read(field.Type, pair.Value, keyPath, keyPlace)
		case path == "" && strings.HasPrefix(key, anchorKeyPrefix):
			continue
		default:
			r.refuseKey(mapping, path, keyPlace, suggest(r.root, t, path, key))
		}
	}

	return mapping
}

// refuseKey records an unknown key. The key that was meant counts as written, so it is not also reported as missing.
func (r *reader) refuseKey(mapping *Value, path string, place problem.Place, hint suggestion) {
	wrong := r.refuse(place, Join(path, hint.shownKey), problem.New("unknown key").WithFix("%s", hint.fix))

	if hint.meantKey != "" && mapping.fields[hint.meantKey] == nil {
		mapping.fields[hint.meantKey] = wrong
	}
}

func (r *reader) readList(t *Type, node *yaml.Node, path string, place problem.Place) *Value {
	var items []*yaml.Node

	switch {
	case node.Kind == yaml.SequenceNode:
		items = node.Content
	case node.Kind == yaml.ScalarNode && t.Elem.Kind == Text:
		items = itemsOfText(node, t.Elem.Format)
	default:
		return r.refuse(place, path, problem.New("it must be a list").WithFix(`start each entry with "- "`))
	}

	list := &Value{Place: place, items: []*Value{}}
	for i, item := range items {
		list.items = append(list.items, r.read(t.Elem, item, itemPath(path, i), r.place(item.Line)))
	}

	return list
}

// itemsOfText reads a text that stands for a list: as its one item or, if the format allows, split at its commas.
func itemsOfText(node *yaml.Node, format *Format) []*yaml.Node {
	parts := []string{node.Value}
	if format != nil && format.Commas {
		parts = strings.Split(node.Value, ",")
	}

	var items []*yaml.Node

	for _, part := range parts {
		if strings.TrimSpace(part) != "" {
			items = append(items, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: part, Line: node.Line})
		}
	}

	return items
}
