// Package schema derives a closed schema from Go types, and reads YAML against it: forgiving about
// how a value is spelled, strict about keys, and with a file and a line for every problem.
//
// A field is required unless its JSON tag has omitempty or omitzero. The tags "format", "enum", "min"
// and "max" apply to the field or, in a list or a map, to its elements.
package schema

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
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

// Of returns the schema of T. The format "quantity" must be among formats if T holds a Quantity.
func Of[T any](formats map[string]*Format) *Type {
	return describe(reflect.TypeFor[T](), "", formats)
}

func describe(t reflect.Type, tag reflect.StructTag, formats map[string]*Format) *Type {
	switch t {
	case reflect.TypeFor[intstr.IntOrString]():
		return &Type{Kind: IntOrText}
	case reflect.TypeFor[resource.Quantity]():
		return &Type{Kind: Text, Format: formats["quantity"]}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem(), tag, formats)
	case reflect.Slice:
		return &Type{Kind: List, Elem: describe(t.Elem(), tag, formats)}
	case reflect.Map:
		return &Type{Kind: Map, Elem: describe(t.Elem(), tag, formats)}
	case reflect.Bool:
		return &Type{Kind: Bool}
	case reflect.Int, reflect.Int32, reflect.Int64:
		return &Type{Kind: Int, Min: bound(tag.Get("min")), Max: bound(tag.Get("max"))}
	case reflect.String:
		text := &Type{Kind: Text, Format: formats[tag.Get("format")]}
		if enum := tag.Get("enum"); enum != "" {
			text.Enum = strings.Split(enum, ",")
		}
		return text
	case reflect.Struct:
		object := &Type{Kind: Object, Fields: fieldsOf(t, formats)}
		if strings.HasPrefix(t.PkgPath(), "k8s.io/") {
			object.Kubernetes = t.Name()
		}
		return object
	default:
		panic(fmt.Sprintf("schema: unsupported type %s", t))
	}
}

func fieldsOf(t reflect.Type, formats map[string]*Format) []Field {
	var fields []Field
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && name == "":
			fields = append(fields, fieldsOf(f.Type, formats)...)
		case f.IsExported() && name != "-":
			fields = append(fields, Field{
				Name: name, Required: !strings.Contains(options, "omit"),
				Type: describe(f.Type, f.Tag, formats), Origin: t.Name() + "." + f.Name,
			})
		}
	}
	return fields
}

func bound(tag string) *int64 {
	n, err := strconv.ParseInt(tag, 10, 64)
	if err != nil {
		return nil
	}
	return &n
}

// Field returns the Object's field of that name.
func (t *Type) Field(name string) (Field, bool) {
	for _, f := range t.Fields {
		if f.Name == name {
			return f, true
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
	for _, f := range t.Fields {
		path := Join(prefix, f.Name)
		visit(path, f)
		f.Type.Walk(path, visit)
	}
}

// Join appends a key to a path.
func Join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}
