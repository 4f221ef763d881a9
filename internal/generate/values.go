package main

import (
	"fmt"
	"maps"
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

func newValues() values {
	return values{descriptions: map[string]string{}, defaults: map[string]*yaml.Node{}}
}

var (
	// descriptionStart matches "# -- Text", which describes the key below it, and "# a.path -- Text".
	descriptionStart = regexp.MustCompile(`^\s*# (?:([\w.\[\]]+) )?-- (.+)$`)
	// descriptionRest matches the indented lines in which a description goes on.
	descriptionRest = regexp.MustCompile(`^\s*#   (.+)$`)
)

// comment is a description in a values.yaml.
type comment struct {
	// path is empty if the comment describes the key below it.
	path, text string
	// nextLine is the number of the line below the comment.
	nextLine int
}

// readValues reads the defaults of a chart, and the descriptions in its comments.
func readValues(root, chart string) (values, error) {
	name := filepath.Join(root, "charts", chart, "values.yaml")

	data, err := os.ReadFile(name)
	if err != nil {
		return values{}, err
	}

	document, err := yamlfile.ParseOne(name, data)
	if err != nil {
		return values{}, err
	}

	v := newValues()

	descriptionsByLine := map[int]string{}
	for _, c := range readComments(string(data)) {
		if c.path == "" {
			descriptionsByLine[c.nextLine] = c.text
		} else {
			v.descriptions[c.path] = c.text
		}
	}

	v.addSection(document, "", descriptionsByLine)

	return v, nil
}

// readComments returns the descriptions in the text of a values.yaml, each joined into one line.
func readComments(text string) []comment {
	var comments []comment

	for i, line := range strings.Split(text, "\n") {
		lineNumber := i + 1

		start := descriptionStart.FindStringSubmatch(line)
		if start != nil {
			comments = append(comments, comment{path: start[1], text: start[2], nextLine: lineNumber + 1})
			continue
		}

		rest := descriptionRest.FindStringSubmatch(line)
		if rest == nil || len(comments) == 0 {
			continue
		}

		last := &comments[len(comments)-1]
		if last.nextLine == lineNumber {
			last.text += " " + rest[1]
			last.nextLine++
		}
	}

	return comments
}

// addSection takes in the keys of a YAML mapping at a path, and of all mappings below it.
func (v values) addSection(section *yaml.Node, sectionPath string, descriptionsByLine map[int]string) {
	for _, pair := range yamlfile.Pairs(section) {
		path := schema.Join(sectionPath, pair.Key.Value)
		v.defaults[path] = pair.Value

		// The keys of a section in braces share its line, but not its description.
		description := descriptionsByLine[pair.Key.Line]
		if description != "" && section.Style != yaml.FlowStyle {
			v.descriptions[path] = description
		}

		if pair.Value.Kind == yaml.MappingNode {
			v.addSection(pair.Value, path, descriptionsByLine)
		}
	}
}

// add takes in another chart's values. The keys that both have must be documented alike.
func (v values) add(other values) error {
	for path, text := range other.descriptions {
		if known, ok := v.descriptions[path]; ok && known != text {
			return fmt.Errorf("the charts' values.yaml describe %s differently", path)
		}
	}

	maps.Copy(v.descriptions, other.descriptions)
	maps.Copy(v.defaults, other.defaults)

	return nil
}
