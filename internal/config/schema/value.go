package schema

import (
	"encoding/json"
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
	if v == nil {
		return true
	}

	return v.scalar == nil && v.items == nil && v.fields == nil && !v.invalid
}

func (v *Value) isEmptyList() bool { return v != nil && v.items != nil && len(v.items) == 0 }

// ListMerge says what Merge does with a list that both values have.
type ListMerge int

const (
	// ReplaceLists takes the later list whole.
	ReplaceLists ListMerge = iota
	// MergeListsByIndex merges item by item, as for "--set list[0].key=value".
	MergeListsByIndex
)

// Merge lays over on top of base, as Helm does: objects merge, and null removes. It may change base.
func Merge(base, over *Value, lists ListMerge) *Value {
	switch {
	case over == nil:
		return base
	case base.isNull():
		return over
	case base.fields != nil && over.fields != nil:
		for key, value := range over.fields {
			base.fields[key] = Merge(base.fields[key], value, lists)
		}

		return base
	case lists == MergeListsByIndex && base.items != nil && over.items != nil:
		for i, item := range over.items {
			if i == len(base.items) {
				base.items = append(base.items, nil)
			}

			base.items[i] = Merge(base.items[i], item, lists)
		}

		return base
	default:
		return over
	}
}

// MarshalJSON implements json.Marshaler. It leaves out the keys that are null.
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
	default:
		return []byte("null"), nil
	}
}

// Decode stores the value in the Go type that its schema was derived from. A nil Value stores nothing.
func (v *Value) Decode(into any) error {
	text, err := json.Marshal(v)
	if err != nil {
		return err
	}

	return json.Unmarshal(text, into)
}

// Find returns the place of a path such as "vcenters[0].port", or of the nearest part above it that
// was written. exact reports which.
func (v *Value) Find(path string) (place problem.Place, exact bool) {
	if v == nil {
		return problem.Place{}, false
	}

	isSeparator := func(r rune) bool { return strings.ContainsRune(".[]", r) }

	for step := range strings.FieldsFuncSeq(path, isSeparator) {
		next := v.child(step)
		if next.isNull() {
			return v.Place, false
		}

		v = next
	}

	return v.Place, true
}

// child returns the item or the field that one step of a path names, or nil.
func (v *Value) child(step string) *Value {
	index, err := strconv.Atoi(step)
	if err == nil && index >= 0 && index < len(v.items) {
		return v.items[index]
	}

	return v.fields[step]
}

// Missing lists the required keys that the merged input lacks.
func (t *Type) Missing(v *Value, path string) problem.List {
	if v.isNull() || v.invalid {
		return nil
	}

	var problems problem.List

	for i, item := range v.items {
		if item.isNull() {
			empty := problem.New("it is empty").WithFix("fill it in or remove it")
			problems = append(problems, empty.At(v.Place, itemPath(path, i)))
		}

		problems = append(problems, t.Elem.Missing(item, itemPath(path, i))...)
	}

	for _, field := range t.Fields {
		value, fieldPath := v.fields[field.Name], Join(path, field.Name)

		isAbsent := value.isNull() || value.isEmptyList()
		if field.Required && isAbsent {
			problems = append(problems, problem.New("it is missing").WithFix("add it").At(v.Place, fieldPath))
		}

		problems = append(problems, field.Type.Missing(value, fieldPath)...)
	}

	return problems
}
