// Package schema derives a closed schema from Go types, and reads YAML against it: forgiving about
// how a value is spelled, strict about keys, and with a file and a line for every problem.
//
// A field is required unless its JSON tag has omitempty or omitzero. The tags "format", "enum", "min"
// and "max" apply to the field or, in a list or a map, to its elements.
package schema

import (
	"fmt"
	"regexp"
	"sync"
)

// Kind is the shape of a value.
type Kind int

// The kinds of value.
const (
	Text Kind = iota
	Int
	Bool
	IntOrText
	List
	Map
	Object
)

// Type describes one value.
type Type struct {
	Kind Kind
	// Fields are those of an Object, in order.
	Fields []Field
	// Elem is the element of a List or a Map.
	Elem *Type
	// Kubernetes is the name of a type of the Kubernetes API, such as "Affinity".
	Kubernetes string
	Format     *Format
	Enum       []string
	Min, Max   *int64
}

// Field is a key of an Object.
type Field struct {
	Name     string
	Required bool
	Type     *Type
	// Origin names the Go field. Keys that share it mean the same wherever they appear.
	Origin string
}

// Format constrains a Text.
type Format struct {
	// Pattern is what the clean form matches.
	Pattern string
	// Hint completes "write …" for a value that does not.
	Hint string
	// Clean turns the forms that people write into the clean one. If set, it alone judges the value.
	Clean func(string) (string, error)
	// Verbatim keeps outer spaces.
	Verbatim bool
	// Secret keeps the value out of errors.
	Secret bool
	// Path makes a relative value relative to its file.
	Path bool
	// Numeric means that nothing is lost if YAML reads the value as a number.
	Numeric bool
	// Commas lets one comma-separated text stand for a list of these.
	Commas bool

	once     sync.Once
	compiled *regexp.Regexp
}

func (f *Format) matches(value string) bool {
	f.once.Do(func() { f.compiled = regexp.MustCompile(f.Pattern) })

	return f.compiled.MatchString(value)
}

// Field returns the Object's field of that name.
func (t *Type) Field(name string) (Field, bool) {
	for _, field := range t.Fields {
		if field.Name == name {
			return field, true
		}
	}

	return Field{}, false
}

// Walk calls visit for every key below t, with paths such as "vcenters[].server". It does not enter
// Kubernetes' own types.
func (t *Type) Walk(prefix string, visit func(path string, f Field)) {
	if t.Kind == List {
		t.Elem.Walk(prefix+"[]", visit)
	}

	if t.Kubernetes != "" {
		return
	}

	for _, field := range t.Fields {
		path := Join(prefix, field.Name)

		visit(path, field)
		field.Type.Walk(path, visit)
	}
}

// Join appends a key to a path.
func Join(path, key string) string {
	if path == "" {
		return key
	}

	return path + "." + key
}

// itemPath appends a list's index to a path.
func itemPath(path string, index int) string { return fmt.Sprintf("%s[%d]", path, index) }
