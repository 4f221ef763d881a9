package schema

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Value is checked input that remembers where each part came from.
type Value struct {
	Place problem.Place
	// One of these is set, unless the value is an explicit null.
	scalar json.RawMessage
	items  []*Value
	fields map[string]*Value
	// invalid marks a value that was there but wrong, so that it is not also reported as missing.
	invalid bool
}

func (v *Value) isNull() bool {
	return v == nil || v.scalar == nil && v.items == nil && v.fields == nil && !v.invalid
}

// Merge lays over on top of base, as Helm does: objects merge, lists replace, and null removes.
// With byIndex, lists merge item by item, as for "--set list[0].key=value".
func Merge(base, over *Value, byIndex bool) *Value {
	switch {
	case over == nil:
		return base
	case base.isNull():
		return over
	case base.fields != nil && over.fields != nil:
		for key, value := range over.fields {
			base.fields[key] = Merge(base.fields[key], value, byIndex)
		}
		return base
	case byIndex && base.items != nil && over.items != nil:
		for i, item := range over.items {
			if i == len(base.items) {
				base.items = append(base.items, nil)
			}
			base.items[i] = Merge(base.items[i], item, byIndex)
		}
		return base
	}
	return over
}

// MarshalJSON implements json.Marshaler.
func (v *Value) MarshalJSON() ([]byte, error) {
	switch {
	case v.scalar != nil:
		return v.scalar, nil
	case v.items != nil:
		return json.Marshal(v.items)
	case v.fields != nil:
		set := make(map[string]*Value, len(v.fields))
		for key, value := range v.fields {
			if !value.isNull() {
				set[key] = value
			}
		}
		return json.Marshal(set)
	}
	return []byte("null"), nil
}

// Find returns the place of a path such as "vcenters[0].port", or of the nearest part above it that
// was written. exact reports which.
func (v *Value) Find(path string) (place problem.Place, exact bool) {
	if v == nil {
		return problem.Place{}, false
	}
	for _, step := range strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' }) {
		next := v.fields[step]
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(v.items) {
			next = v.items[i]
		}
		if next.isNull() {
			return v.Place, false
		}
		v = next
	}
	return v.Place, true
}

// Missing lists the required keys that the merged input lacks.
func (t *Type) Missing(v *Value, path string) problem.List {
	if v.isNull() || v.invalid {
		return nil
	}
	var problems problem.List
	for i, item := range v.items {
		itemPath := fmt.Sprintf("%s[%d]", path, i)
		if item.isNull() {
			problems = append(problems, problem.New("it is empty").WithFix("fill it in or remove it").At(v.Place, itemPath))
		}
		problems = append(problems, t.Elem.Missing(item, itemPath)...)
	}
	for _, f := range t.Fields {
		value := v.fields[f.Name]
		if f.Required && (value.isNull() || value.items != nil && len(value.items) == 0) {
			problems = append(problems, problem.New("it is missing").WithFix("add it").At(v.Place, Join(path, f.Name)))
		}
		problems = append(problems, f.Type.Missing(value, Join(path, f.Name))...)
	}
	return problems
}
