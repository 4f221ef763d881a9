package schema

import "encoding/json"

// JSON is a JSON Schema (draft 7), as far as we use it.
type JSON struct {
	Schema            string           `json:"$schema,omitempty"`
	Ref               string           `json:"$ref,omitempty"`
	Description       string           `json:"description,omitempty"`
	Type              jsonTypes        `json:"type,omitempty"`
	Enum              []string         `json:"enum,omitempty"`
	Pattern           string           `json:"pattern,omitempty"`
	Minimum           *int64           `json:"minimum,omitempty"`
	Maximum           *int64           `json:"maximum,omitempty"`
	MinItems          int              `json:"minItems,omitempty"`
	Items             *JSON            `json:"items,omitempty"`
	Required          []string         `json:"required,omitempty"`
	Properties        map[string]*JSON `json:"properties,omitempty"`
	PatternProperties map[string]*JSON `json:"patternProperties,omitempty"`
	Additional        json.RawMessage  `json:"additionalProperties,omitempty"`
	Definitions       map[string]*JSON `json:"definitions,omitempty"`
}

// jsonTypes are the types that a value may have. A single one is written without a list around it.
type jsonTypes []string

func (t jsonTypes) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}

	return json.Marshal([]string(t))
}

// presence says whether a value may be left out or empty.
type presence int

const (
	optional presence = iota
	required
)

func presenceOf(field Field) presence {
	if field.Required {
		return required
	}

	return optional
}

// JSON returns the schema of the clean forms. edit may add to the schema of each key.
func (t *Type) JSON(edit func(path string, f Field, parent, own *JSON)) (*JSON, error) {
	w := jsonWriter{edit: edit, definitions: map[string]*JSON{}}

	root, err := w.write(t, "", required)
	if err != nil {
		return nil, err
	}

	root.Schema = "http://json-schema.org/draft-07/schema#"
	root.Definitions = w.definitions
	root.PatternProperties = map[string]*JSON{"^" + anchorKeyPrefix: {Description: "A home for YAML anchors."}}

	return root, nil
}

// jsonWriter turns a Type into a JSON Schema, and collects Kubernetes' types as definitions.
type jsonWriter struct {
	edit        func(path string, f Field, parent, own *JSON)
	definitions map[string]*JSON
}

func (w jsonWriter) write(t *Type, path string, presence presence) (*JSON, error) {
	switch t.Kind {
	case Bool:
		return &JSON{Type: jsonTypes{"boolean"}}, nil
	case Int:
		return &JSON{Type: jsonTypes{"integer"}, Minimum: t.Min, Maximum: t.Max}, nil
	case IntOrText:
		return &JSON{Type: jsonTypes{"integer", "string"}}, nil
	case List:
		return w.writeList(t, path, presence)
	case Map:
		return w.writeMap(t, path)
	case Object:
		return w.writeObject(t, path)
	default:
		return writeText(t, presence), nil
	}
}

// writeText lets an optional text be empty, which is how the charts' defaults say "not set".
func writeText(t *Type, presence presence) *JSON {
	text := &JSON{Type: jsonTypes{"string"}, Enum: t.Enum}

	if t.Format != nil {
		text.Pattern = t.Format.Pattern
	}

	if t.Format != nil && t.Format.Numeric {
		text.Type = append(text.Type, "number")
	}

	if presence == optional && text.Enum != nil {
		text.Enum = append([]string{""}, text.Enum...)
	}

	if presence == optional && text.Pattern != "" {
		text.Pattern = "^$|" + text.Pattern
	}

	return text
}

func (w jsonWriter) writeList(t *Type, path string, presence presence) (*JSON, error) {
	items, err := w.write(t.Elem, path+"[]", required)
	if err != nil {
		return nil, err
	}

	list := &JSON{Type: jsonTypes{"array"}, Items: items}
	if presence == required {
		list.MinItems = 1
	}

	return list, nil
}

func (w jsonWriter) writeMap(t *Type, path string) (*JSON, error) {
	element, err := w.write(t.Elem, path, required)
	if err != nil {
		return nil, err
	}

	additional, err := json.Marshal(element)
	if err != nil {
		return nil, err
	}

	return &JSON{Type: jsonTypes{"object"}, Additional: additional}, nil
}

func (w jsonWriter) writeObject(t *Type, path string) (*JSON, error) {
	object := &JSON{Type: jsonTypes{"object"}, Properties: map[string]*JSON{}, Additional: json.RawMessage("false")}
	isOurs := t.Kubernetes == ""

	for _, field := range t.Fields {
		fieldPath := Join(path, field.Name)

		own, err := w.write(field.Type, fieldPath, presenceOf(field))
		if err != nil {
			return nil, err
		}

		object.Properties[field.Name] = own
		if field.Required {
			object.Required = append(object.Required, field.Name)
		}

		if isOurs {
			w.edit(fieldPath, field, object, own)
		}
	}

	if isOurs {
		return object, nil
	}

	w.definitions[t.Kubernetes] = object

	return &JSON{Ref: "#/definitions/" + t.Kubernetes}, nil
}
