package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
)

// expression matches what Go's templates, Jinja, Terraform and envsubst replace.
const expression = `\{\{.*?\}\}|\$\{[^}\n]*\}`

var (
	anyExpression = regexp.MustCompile(expression)
	// actionLine matches a line that only steers a template, such as "{{- if .enabled }}" or "{% endif %}".
	actionLine = regexp.MustCompile(`(?m)^[ \t]*((\{\{[^{}\n]*\}\}|\{%.*%\}|%\{.*\}|\$\{-.*\}|\{#.*#\})[ \t]*)+$`)
	// placeholder also matches what people and other tools leave to be filled in, and what sops has encrypted.
	placeholder = regexp.MustCompile(
		expression + `|<[^<>\n]+>|#\{[^}\n]*\}|^\$\(?[A-Za-z_]\w*\)?|^__\w+__$|^%\w+%$|^ENC\[`)
	// variableName matches a placeholder such as VCENTER_IP or var.vcenter, which would pass for a host name.
	variableName = regexp.MustCompile(`^([A-Z]+(_[A-Z]+)+|var\.[\w.]+)$`)
)

func withoutActionLines(text string) string { return actionLine.ReplaceAllString(text, "") }

func (im *importer) noteTemplateLogic(name string) {
	im.fault(name, "it is a template, whose conditions and loops import does not run; check what was made of it")
}

// refusePlaceholderAsHost reports whether a vCenter's host is yet to be filled in, and notes that.
func (im *importer) refusePlaceholderAsHost(name, host string) (refused bool) {
	found := cmp.Or(placeholder.FindString(host), variableName.FindString(host))
	if found == "" {
		return false
	}

	im.fault(name, "its vCenter's host is a template's placeholder, %q; fill it in, or give the rendered file", found)

	return true
}

// withoutPlaceholder returns a setting, or "" if it is yet to be filled in. fix says what to do then.
func (im *importer) withoutPlaceholder(name, what, value, fix string) string {
	found := placeholder.FindString(value)
	if found == "" {
		return value
	}

	im.fault(name, "its %s is a template's placeholder, %q; %s", what, found, fix)

	return ""
}

// parseYAML also reads a template of YAML. Its placeholders become plain text, to be judged where they are used.
func (im *importer) parseYAML(at origin, text string) ([]*yaml.Node, error) {
	documents, err := yamlfile.Parse(at.String(), []byte(text))
	if err == nil && !slices.ContainsFunc(documents, hasBareExpression) {
		return documents, nil
	}

	stripped := withoutActionLines(text)

	template, isYAML := parseMasked(stripped)
	if !isYAML {
		return documents, err
	}

	if stripped != text {
		im.noteTemplateLogic(at.String())
	}

	return template, nil
}

// hasBareExpression finds a "{{ name }}" without quotes, which YAML reads as a mapping whose key is a mapping.
func hasBareExpression(node *yaml.Node) bool {
	hasMappingAsKey := node.Kind == yaml.MappingNode &&
		len(node.Content) > 0 &&
		node.Content[0].Kind == yaml.MappingNode

	return hasMappingAsKey || slices.ContainsFunc(node.Content, hasBareExpression)
}

// parseMasked parses a template while a word stands in for each expression, and then puts the expressions back.
func parseMasked(text string) (documents []*yaml.Node, isYAML bool) {
	var replacements []string

	masked := anyExpression.ReplaceAllStringFunc(text, func(found string) string {
		word := fmt.Sprintf("masked-expression-%d-", len(replacements))
		replacements = append(replacements, word, found)

		return word
	})

	documents, err := yamlfile.Parse("", []byte(masked))
	if err != nil {
		return nil, false
	}

	unmasker := strings.NewReplacer(replacements...)
	for _, document := range documents {
		unmask(document, unmasker)
	}

	return documents, true
}

func unmask(node *yaml.Node, unmasker *strings.Replacer) {
	node.Value = unmasker.Replace(node.Value)

	for _, child := range node.Content {
		unmask(child, unmasker)
	}
}
