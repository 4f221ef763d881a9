package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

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
	value := r.read(t, root, "", root.Line)
	return value, r.problems
}

type reader struct {
	root     *Type
	source   Source
	problems problem.List
}

func (r *reader) refuse(line int, path, format string, args ...any) *Value {
	place := problem.Place{Source: r.source.Name, Line: line}
	r.problems = append(r.problems, problem.New(format, args...).At(place, path))
	return &Value{Place: place, invalid: true}
}

// read returns nil for a key that was left empty.
func (r *reader) read(t *Type, n *yaml.Node, path string, line int) *Value {
	n = yamlfile.Resolve(n)
	place := problem.Place{Source: r.source.Name, Line: line}
	switch {
	case !strings.HasPrefix(n.ShortTag(), "!!") || n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str",
		t.Kind == Text && yamlfile.IsNull(n) && n.Anchor != "":
		return r.refuse(line, path, "YAML gives a value that starts with ! or & another meaning; put it in single quotes")
	case yamlfile.IsNull(n) && n.Value == "":
		return nil
	case yamlfile.IsNull(n):
		return &Value{Place: place}
	case t.Kind == Object || t.Kind == Map:
		return r.readMapping(t, n, path, place)
	case t.Kind == List:
		return r.readList(t, n, path, place)
	case n.Kind != yaml.ScalarNode:
		return r.refuse(line, path, "it must be a single value, not a list or a section; if it starts with [ or {, put it in single quotes")
	}
	scalar, err := r.scalar(t, n.Value)
	if err != nil {
		return r.refuse(line, path, "%v", err)
	}
	return &Value{Place: place, scalar: scalar}
}

func (r *reader) readMapping(t *Type, n *yaml.Node, path string, place problem.Place) *Value {
	if n.Kind != yaml.MappingNode {
		example := "key"
		if len(t.Fields) > 0 {
			example = t.Fields[0].Name
		}
		return r.refuse(place.Line, path, "expected keys with values here, such as %q", example+": …")
	}
	value := &Value{Place: place, fields: map[string]*Value{}}
	lines := map[string]int{}
	for _, pair := range yamlfile.Pairs(n) {
		key, line := pair.Key.Value, pair.Key.Line
		if first, twice := lines[key]; twice {
			r.refuse(line, Join(path, key), "it is already set on line %d; remove one", first)
			continue
		}
		lines[key] = line
		switch field, known := t.Field(key); {
		case t.Kind == Map:
			value.fields[key] = r.read(t.Elem, pair.Value, Join(path, key), line)
		case known:
			value.fields[key] = r.read(field.Type, pair.Value, Join(path, key), line)
		case path == "" && strings.HasPrefix(key, "x-"): // a home for anchors
		default:
			shown, fix, meant := r.unknownKey(t, path, key)
			wrong := r.refuse(line, Join(path, shown), "unknown key; %s", fix)
			if meant != "" && value.fields[meant] == nil {
				value.fields[meant] = wrong
			}
		}
	}
	return value
}

func (r *reader) readList(t *Type, n *yaml.Node, path string, place problem.Place) *Value {
	items := n.Content
	switch {
	case n.Kind == yaml.ScalarNode && t.Elem.Kind == Text:
		parts := []string{n.Value}
		if t.Elem.Format != nil && t.Elem.Format.Commas {
			parts = strings.Split(n.Value, ",")
		}
		for _, part := range parts {
			if strings.TrimSpace(part) != "" {
				items = append(items, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: part, Line: n.Line})
			}
		}
	case n.Kind != yaml.SequenceNode:
		return r.refuse(place.Line, path, `it must be a list; start each entry with "- "`)
	}
	value := &Value{Place: place, items: []*Value{}}
	for i, item := range items {
		value.items = append(value.items, r.read(t.Elem, item, fmt.Sprintf("%s[%d]", path, i), item.Line))
	}
	return value
}

// scalar reads the text as typed, so that what YAML would take for a number or a boolean survives.
func (r *reader) scalar(t *Type, typed string) (json.RawMessage, error) {
	trimmed := strings.TrimSpace(typed)
	n, notNumber := strconv.ParseInt(trimmed, 10, 64)
	switch {
	case t.Kind == Bool:
		on, err := ParseBool(trimmed)
		return strconv.AppendBool(nil, on), err
	case t.Kind == Int, t.Kind == IntOrText && notNumber == nil:
		low, high := int64(math.MinInt32), int64(math.MaxInt32)
		if t.Min != nil {
			low = *t.Min
		}
		if t.Max != nil {
			high = *t.Max
		}
		switch {
		case notNumber != nil:
			return nil, fmt.Errorf("%q is not a whole number; write one", trimmed)
		case n < low:
			return nil, fmt.Errorf("%d is too small; write at least %d", n, low)
		case n > high:
			return nil, fmt.Errorf("%d is too large; write at most %d", n, high)
		}
		return strconv.AppendInt(nil, n, 10), nil
	}
	text, err := r.text(t, typed)
	if err != nil || text == "" && (t.Format != nil || t.Enum != nil) {
		return nil, err // as in the charts' defaults, "" stands for "not set"
	}
	return json.Marshal(text)
}

func (r *reader) text(t *Type, text string) (string, error) {
	f := t.Format
	if t.Enum != nil || f != nil && !f.Verbatim {
		text = strings.TrimSpace(text)
	}
	switch {
	case text == "":
	case (strings.Contains(text, "<no value>") || strings.Contains(text, "\u0085")) && (f == nil || !f.Secret): // secrets pass in base64
		return "", errors.New(`it holds "<no value>" or the character U+0085, which Helm's engine would drop; remove that`)
	case t.Enum != nil:
		i := slices.IndexFunc(t.Enum, func(e string) bool { return strings.EqualFold(e, text) })
		if i < 0 {
			return "", fmt.Errorf("%q is not allowed; write one of %s", text, strings.Join(t.Enum, ", "))
		}
		return t.Enum[i], nil
	case f == nil:
	case f.Secret && r.source.Flag:
		return "", errors.New("a password on the command line ends up in the shell's history and the process list; use passwordEnv or passwordFile")
	case f.Path && !filepath.IsAbs(text):
		return filepath.Join(r.source.Dir, text), nil
	case f.Clean != nil:
		return f.Clean(text)
	case !f.matches(text):
		return "", fmt.Errorf("%q is not allowed here; write %s", text, f.Hint)
	}
	return text, nil
}

// ParseBool reads the ways in which YAML, INI files and shells spell true and false.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "y", "1":
		return true, nil
	case "false", "no", "off", "n", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false; write one of those", text)
}
