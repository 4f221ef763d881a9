package config

import (
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Setting is one assignment from the command line.
type Setting struct {
	// Flag is shown in errors.
	Flag string
	// Assignment has the syntax of Helm's --set.
	Assignment string
}

// Set returns the Setting that gives one key one literal value.
func Set(flag, key, value string) Setting {
	escaped := strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(value)

	return Setting{Flag: flag, Assignment: key + "=" + escaped}
}

func (s Setting) parse() (layer, error) {
	assigned, err := strvals.ParseString(s.Assignment)
	if err != nil {
		// Helm's error is left out, since it quotes the value.
		return layer{}, problem.New("not of the form key=value").
			WithFix(`write for example csi.controller.replicas=2, and a comma in a value as \,`).
			At(problem.Place{Source: s.Flag}, "")
	}

	return layer{root: nodeOf(assigned), source: schema.Source{Name: s.Flag, Flag: true}, lists: s.listMerge()}, nil
}

// listMerge keeps the rest of a list if the setting names one of its items, as in "vcenters[0].port=8443".
func (s Setting) listMerge() schema.ListMerge {
	firstKey, _, _ := strings.Cut(s.Assignment, "=")
	if strings.Contains(firstKey, "[") || strings.Contains(s.Assignment, "].") {
		return schema.MergeListsByIndex
	}

	return schema.ReplaceLists
}

// nodeOf turns what Helm's --set parser returns into YAML.
func nodeOf(assigned any) *yaml.Node {
	switch value := assigned.(type) {
	case map[string]any:
		mapping := &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map"}
		for key, item := range value {
			mapping.Content = append(mapping.Content, scalarNode("!!str", key), nodeOf(item))
		}

		return mapping
	case []any:
		list := &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq"}
		for _, item := range value {
			list.Content = append(list.Content, nodeOf(item))
		}

		return list
	case string:
		if value == "null" {
			return scalarNode("!!null", value)
		}

		return scalarNode("!!str", value)
	default:
		// This is a gap in a list, before the item that the setting names.
		return scalarNode("!!null", "")
	}
}

func scalarNode(tag, value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: value}
}
