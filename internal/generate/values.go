package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
)

// values is a chart's values.yaml, by key path.
type values struct {
	descriptions map[string]string
	defaults     map[string]*yaml.Node
}

var (
	commentAbove    = regexp.MustCompile(`^\s*# -- (.+)$`)
	commentWithPath = regexp.MustCompile(`^\s*# ([\w.\[\]]+) -- (.+)$`)
)

func readValues(root, chart string) (values, error) {
	name := filepath.Join(root, "charts", chart, "values.yaml")
	data, err := os.ReadFile(name)
	if err != nil {
		return values{}, err
	}
	doc, err := yamlfile.ParseOne(name, data)
	if err != nil {
		return values{}, err
	}
	v := values{map[string]string{}, map[string]*yaml.Node{}}
	lines := strings.Split(string(data), "\n")
	for _, line := range lines {
		if m := commentWithPath.FindStringSubmatch(line); m != nil {
			v.descriptions[m[1]] = m[2]
		}
	}
	var walk func(n *yaml.Node, prefix string)
	walk = func(n *yaml.Node, prefix string) {
		for _, pair := range yamlfile.Pairs(n) {
			path := schema.Join(prefix, pair.Key.Value)
			v.defaults[path] = pair.Value
			if m := commentAbove.FindStringSubmatch(lines[pair.Key.Line-2]); m != nil && n.Style != yaml.FlowStyle {
				v.descriptions[path] = m[1]
			}
			if pair.Value.Kind == yaml.MappingNode {
				walk(pair.Value, path)
			}
		}
	}
	walk(doc, "")
	return v, nil
}

// add takes in another chart's values. The keys that both have must be documented alike.
func (v values) add(other values) error {
	for path, text := range other.descriptions {
		if have, ok := v.descriptions[path]; ok && have != text {
			return fmt.Errorf("the charts' values.yaml describe %s differently", path)
		}
		v.descriptions[path] = text
	}
	for path, n := range other.defaults {
		v.defaults[path] = n
	}
	return nil
}

// shownDefault returns a default as Markdown, or "" if it is empty.
func (v values) shownDefault(path string, t *schema.Type) string {
	n := v.defaults[path]
	switch {
	case n == nil:
		return ""
	case n.Kind == yaml.ScalarNode && n.Value != "":
		return "`" + n.Value + "`"
	case isResources(t):
		return fmt.Sprintf("`%s` CPU, `%s`", v.defaults[path+".requests.cpu"].Value, v.defaults[path+".requests.memory"].Value)
	}
	return ""
}

func isResources(t *schema.Type) bool {
	_, ok := t.Field("requests")
	return ok
}
