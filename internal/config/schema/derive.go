package schema

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Of returns the schema of T. The format "quantity" must be among formats if T holds a Quantity.
func Of[T any](formats map[string]*Format) *Type {
	return describe(reflect.TypeFor[T](), "", formats)
}

// describe returns the schema of a Go type. tag is that of the field which has the type.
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
		return &Type{Kind: Int, Min: parseBound(tag.Get("min")), Max: parseBound(tag.Get("max"))}
	case reflect.String:
		return describeText(tag, formats)
	case reflect.Struct:
		return describeObject(t, formats)
	default:
		panic(fmt.Sprintf("schema: unsupported type %s", t))
	}
}

func describeText(tag reflect.StructTag, formats map[string]*Format) *Type {
	text := &Type{Kind: Text, Format: formats[tag.Get("format")]}

	enum := tag.Get("enum")
	if enum != "" {
		text.Enum = strings.Split(enum, ",")
	}

	return text
}

func describeObject(t reflect.Type, formats map[string]*Format) *Type {
	object := &Type{Kind: Object, Fields: fieldsOf(t, formats)}
	if strings.HasPrefix(t.PkgPath(), "k8s.io/") {
		object.Kubernetes = t.Name()
	}

	return object
}

// fieldsOf lists a struct's keys as encoding/json sees them, with those of embedded structs in their place.
func fieldsOf(t reflect.Type, formats map[string]*Format) []Field {
	var fields []Field

	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")

		switch {
		case field.Anonymous && name == "":
			fields = append(fields, fieldsOf(field.Type, formats)...)
		case field.IsExported() && name != "-":
			fields = append(fields, Field{
				Name:     name,
				Required: !strings.Contains(options, "omit"),
				Type:     describe(field.Type, field.Tag, formats),
				Origin:   t.Name() + "." + field.Name,
			})
		}
	}

	return fields
}

// parseBound reads the tag "min" or "max". It returns nil if there is none.
func parseBound(tag string) *int64 {
	bound, err := strconv.ParseInt(tag, 10, 64)
	if err != nil {
		return nil
	}

	return &bound
}
