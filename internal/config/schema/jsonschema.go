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

type jsonTypes []string

func (t jsonTypes) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

// JSON returns the schema of the clean forms. edit may add to the schema of each key.
func (t *Type) JSON(edit func(path string, f Field, parent, own *JSON)) (*JSON, error) {
	w := jsonWriter{edit: edit, definitions: map[string]*JSON{}}
	root, err := w.write(t, "", true)
	if err != nil {
		return nil, err
	}
	root.Schema, root.Definitions = "http://json-schema.org/draft-07/schema#", w.definitions
	root.PatternProperties = map[string]*JSON{"^x-": {Description: "A home for YAML anchors."}}
	return root, nil
}

type jsonWriter struct {
	edit        func(path string, f Field, parent, own *JSON)
	definitions map[string]*JSON
}

func (w jsonWriter) write(t *Type, path string, required bool) (s *JSON, err error) {
	s = &JSON{}
	switch t.Kind {
	case Bool:
		s.Type = jsonTypes{"boolean"}
	case Int:
		s.Type, s.Minimum, s.Maximum = jsonTypes{"integer"}, t.Min, t.Max
	case IntOrText:
		s.Type = jsonTypes{"integer", "string"}
	case Text:
		s = textJSON(t, required)
	case List:
		s.Type = jsonTypes{"array"}
		if required {
			s.MinItems = 1
		}
		s.Items, err = w.write(t.Elem, path+"[]", true)
	case Map:
		var elem *JSON
		if elem, err = w.write(t.Elem, path, true); err == nil {
			s.Type = jsonTypes{"object"}
			s.Additional, err = json.Marshal(elem)
		}
	case Object:
		return w.object(t, path)
	}
	return s, err
}

// An optional text may be empty, which is how the charts' defaults say "not set".
func textJSON(t *Type, required bool) *JSON {
	s := &JSON{Type: jsonTypes{"string"}, Enum: t.Enum}
	if t.Enum != nil && !required {
		s.Enum = append([]string{""}, t.Enum...)
	}
	if f := t.Format; f != nil {
		if s.Pattern = f.Pattern; f.Pattern != "" && !required {
			s.Pattern = "^$|" + f.Pattern
		}
		if f.Numeric {
			s.Type = append(s.Type, "number")
		}
	}
	return s
}

func (w jsonWriter) object(t *Type, path string) (*JSON, error) {
	s := &JSON{Type: jsonTypes{"object"}, Properties: map[string]*JSON{}, Additional: json.RawMessage("false")}
	for _, f := range t.Fields {
		own, err := w.write(f.Type, Join(path, f.Name), f.Required)
		if err != nil {
			return nil, err
		}
		if s.Properties[f.Name] = own; f.Required {
			s.Required = append(s.Required, f.Name)
		}
		if t.Kubernetes == "" {
			w.edit(Join(path, f.Name), f, s, own)
		}
	}
	if t.Kubernetes == "" {
		return s, nil
	}
	w.definitions[t.Kubernetes] = s
	return &JSON{Ref: "#/definitions/" + t.Kubernetes}, nil
}
