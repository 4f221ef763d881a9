package main

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/schema"
)

// keyRow is a row of pages/keys.md.tmpl. Its cells are Markdown.
type keyRow struct {
	Path, Type, Default, Meaning string
}

// describedKey is a key that gets a row.
type describedKey struct {
	path  string
	field schema.Field
	// alsoUnder names the other sections that have the same key, with their default if it differs.
	alsoUnder []string
}

// keyRows returns the table of the keys that the values describe.
func keyRows(v values) []keyRow {
	var rows []keyRow
	for _, key := range describedKeys(v) {
		rows = append(rows, key.row(v))
	}

	return rows
}

// describedKeys lists the described keys. One that repeats under other sections is listed once, with those sections.
func describedKeys(v values) []*describedKey {
	var keys []*describedKey
	byField := map[string]*describedKey{}

	config.Schema().Walk("", func(path string, field schema.Field) {
		description := v.descriptions[path]
		earlier := byField[field.Origin]

		switch {
		case earlier != nil && earlier.covers(v, path):
			earlier.addSection(v, path)
		case description != "":
			key := &describedKey{path: path, field: field}
			byField[field.Origin] = key
			keys = append(keys, key)
		}
	})

	return keys
}

// covers reports whether the key's description also holds for the same field at another path.
func (k *describedKey) covers(v values, path string) bool {
	return v.descriptions[path] == "" || v.descriptions[path] == v.descriptions[k.path]
}

// addSection notes that the key repeats at another path, if the values have it there.
func (k *describedKey) addSection(v values, path string) {
	if v.defaults[path] == nil {
		return
	}

	section := "`" + strings.TrimSuffix(path, "."+k.field.Name) + "`"

	ownDefault := shownDefault(v, path, k.field.Type)
	if ownDefault != shownDefault(v, k.path, k.field.Type) {
		section += " (" + ownDefault + ")"
	}

	k.alsoUnder = append(k.alsoUnder, section)
}

func (k *describedKey) row(v values) keyRow {
	row := keyRow{
		Path:    k.path,
		Type:    typeName(k.field.Type),
		Default: shownDefault(v, k.path, k.field.Type),
		Meaning: v.descriptions[k.path],
	}

	if k.field.Required {
		row.Default = "required"
	}

	switch {
	case strings.HasPrefix(k.field.Origin, "Image."):
		row.Meaning += " Also under every other image."
	case len(k.alsoUnder) > 0:
		row.Meaning += " Also under " + strings.Join(k.alsoUnder, ", ") + "."
	}

	return row
}

// shownDefault returns a default as Markdown, or "" if it is empty.
func shownDefault(v values, path string, t *schema.Type) string {
	node := v.defaults[path]

	switch {
	case node == nil:
		return ""
	case node.Kind == yaml.ScalarNode && node.Value != "":
		return "`" + node.Value + "`"
	case isResources(t):
		cpu, memory := v.defaults[path+".requests.cpu"], v.defaults[path+".requests.memory"]

		return fmt.Sprintf("`%s` CPU, `%s`", cpu.Value, memory.Value)
	default:
		return ""
	}
}

// typeName returns a type as Markdown.
func typeName(t *schema.Type) string {
	if t.Enum != nil {
		return "`" + strings.Join(t.Enum, "`, `") + "`"
	}

	if t.Kubernetes != "" {
		return t.Kubernetes
	}

	switch t.Kind {
	case schema.Text:
		return "text"
	case schema.Int:
		return "number"
	case schema.Bool:
		return "boolean"
	case schema.IntOrText:
		return "number or text"
	case schema.Object:
		return "section"
	case schema.Map:
		return "map of " + typeName(t.Elem)
	case schema.List:
		// The keys of its items have rows of their own.
		if isSection(t.Elem) {
			return "list"
		}

		return "list of " + typeName(t.Elem)
	default:
		return ""
	}
}
