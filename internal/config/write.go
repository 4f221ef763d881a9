package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
)

// These patterns decide which texts need no quotes. They are strict because Helm reads YAML 1.1, in which more words
// are booleans and numbers than our encoder knows.
var (
	plainText   = regexp.MustCompile(`^[A-Za-z/][\w ./@\\-]*$|^\d+(\.\d+){3}$`)
	booleanWord = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off)$`)
)

// YAML returns the configuration as a vsphere.yaml. comments are put above the keys that they name, by
// paths such as "vcenters[].server".
func (c *Config) YAML(comments map[string]string) ([]byte, error) {
	document, err := c.document()
	if err != nil {
		return nil, fmt.Errorf("writing the configuration: %w", err)
	}

	restyle(document.Content[0], "", comments)

	var out bytes.Buffer

	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(document), encoder.Close())

	return out.Bytes(), err
}

// document returns the configuration with its formatVersion. It goes through JSON, which keeps the order of the
// fields, and is YAML.
func (c *Config) document() (*yaml.Node, error) {
	stamped := *c
	stamped.FormatVersion = FormatVersion

	text, err := json.Marshal(stamped)
	if err != nil {
		return nil, err
	}

	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}

	return &document, nil
}

// restyle replaces JSON's style by the one that people write, and adds the comments.
func restyle(node *yaml.Node, path string, comments map[string]string) {
	node.Style = styleOf(node)

	switch node.Kind {
	case yaml.MappingNode:
		for i := 0; i < len(node.Content); i += 2 {
			key, value := node.Content[i], node.Content[i+1]
			keyPath := schema.Join(path, key.Value)

			key.Style = styleOf(key)
			key.HeadComment = comments[keyPath]

			restyle(value, keyPath, comments)
		}
	case yaml.SequenceNode:
		for _, item := range node.Content {
			restyle(item, path+"[]", comments)
		}
	}
}

// styleOf puts a list of single values on one line, and quotes only the texts that need it.
func styleOf(node *yaml.Node) yaml.Style {
	const plainStyle yaml.Style = 0

	isScalar := func(item *yaml.Node) bool { return item.Kind == yaml.ScalarNode }

	switch {
	case node.Kind == yaml.SequenceNode && slices.ContainsFunc(node.Content, isScalar):
		return yaml.FlowStyle
	case strings.Contains(node.Value, "\n"):
		return yaml.LiteralStyle
	case node.Tag == "!!str" && needsQuotes(node.Value):
		return yaml.DoubleQuotedStyle
	default:
		return plainStyle
	}
}

func needsQuotes(text string) bool {
	return !plainText.MatchString(text) || booleanWord.MatchString(text)
}
