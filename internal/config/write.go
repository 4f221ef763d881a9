package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
)

// YAML returns the configuration as a vsphere.yaml. comments are put above the keys that they name, by
// paths such as "vcenters[].server".
func (c *Config) YAML(comments map[string]string) ([]byte, error) {
	stamped := *c
	stamped.FormatVersion = FormatVersion
	// JSON keeps the order of the fields, and is YAML.
	text, err := json.Marshal(stamped)
	var doc yaml.Node
	if err == nil {
		err = yaml.Unmarshal(text, &doc)
	}
	if err != nil {
		return nil, fmt.Errorf("writing the configuration: %w", err)
	}
	restyle(doc.Content[0], "", comments)
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(&doc), encoder.Close())
	return out.Bytes(), err
}

// Helm reads YAML 1.1, in which more words than these patterns leave are booleans and numbers.
var (
	plainText = regexp.MustCompile(`^[A-Za-z/][\w ./@\\-]*$|^\d+(\.\d+){3}$`)
	boolean   = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off)$`)
)

func restyle(n *yaml.Node, path string, comments map[string]string) {
	n.Style = 0
	switch n.Kind {
	case yaml.MappingNode:
		for i := 0; i < len(n.Content); i += 2 {
			key, keyPath := n.Content[i], schema.Join(path, n.Content[i].Value)
			key.HeadComment = comments[keyPath]
			restyle(key, "", nil)
			restyle(n.Content[i+1], keyPath, comments)
		}
	case yaml.SequenceNode:
		for _, item := range n.Content {
			if restyle(item, path+"[]", comments); item.Kind == yaml.ScalarNode {
				n.Style = yaml.FlowStyle
			}
		}
	default:
		if strings.Contains(n.Value, "\n") {
			n.Style = yaml.LiteralStyle
		} else if n.Tag == "!!str" && (!plainText.MatchString(n.Value) || boolean.MatchString(n.Value)) {
			n.Style = yaml.DoubleQuotedStyle
		}
	}
}
