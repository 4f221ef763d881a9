// Package verbatim writes text that other tools' templating leaves as it is, and that means the same without them.
//
// clusterctl, Flux and talhelper expand ${…}, and some of them halve $$ and \\. Helm expands {{, and Terraform also %{.
// Escaping for one of them would be wrong for whoever does not use it. So those characters are written as \xNN instead,
// which Go and YAML both read in double quotes.
package verbatim

import (
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/render"
)

var (
	// atRisk matches a text that some tool would change. Kubernetes' own $(VARIABLE) is safe from all of them.
	atRisk = regexp.MustCompile(`\\|\$([^(]|$)|\{\{|%\{`)

	// escaper rewrites the inside of double quotes.
	escaper = strings.NewReplacer(`\\`, `\x5C`, `$(`, `$(`, `$`, `\x24`, `{{`, `\x7B\x7B`, `%{`, `%\x7B`)
)

// Quote returns a text as a string of Go's templates.
func Quote(text string) string { return escaper.Replace(strconv.QuoteToASCII(text)) }

// YAML returns the objects as a stream of documents.
func YAML(objects render.Objects) (string, error) {
	var stream strings.Builder

	for _, object := range objects {
		quoted := render.Object{Unstructured: object.DeepCopy()}
		for name, field := range quoted.Object {
			quoted.Object[name] = quoteRisks(field)
		}

		text, err := quoted.YAML()
		if err != nil {
			return "", err
		}

		// Whatever the escaper changes is in double quotes by now.
		stream.WriteString("---\n" + escaper.Replace(string(text)))
	}

	return stream.String(), nil
}

// doubleQuoted is a text that YAML writes in double quotes.
type doubleQuoted string

func (text doubleQuoted) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: string(text)}, nil
}

// quoteRisks returns a field of an object in which each text that is at risk is doubleQuoted.
func quoteRisks(field any) any {
	switch field := field.(type) {
	case map[string]any:
		quoted := map[any]any{}
		for key, value := range field {
			quoted[quoteRisks(key)] = quoteRisks(value)
		}

		return quoted
	case []any:
		quoted := make([]any, len(field))
		for i, item := range field {
			quoted[i] = quoteRisks(item)
		}

		return quoted
	case string:
		if atRisk.MatchString(field) {
			return doubleQuoted(field)
		}
	}

	return field
}
