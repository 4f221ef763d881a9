package externalsecret

import (
	"encoding/base64"
	"regexp"
	"strconv"
	"strings"
)

// These patterns match the parts of what template.go writes.
const (
	quotedPattern = `"(?:[^"\\\n]|\\.)*"`
	fieldPattern  = `\.\w+ \| trimAll "\\r\\n"(?: \| replace ` + quotedPattern + ` ` + quotedPattern + `)*`

	guardPattern = `\{\{ if not \(` + fieldPattern + ` \| regexMatch ` + quotedPattern + `\) \}\}` +
		`\{\{ fail ` + quotedPattern + ` \}\}\{\{ end -\}\}\n`
	valuePattern   = `\{\{ (?:` + quotedPattern + `|` + fieldPattern + `) \}\}`
	encodedPattern = `\{\{ print(?: ` + quotedPattern + `| \(` + fieldPattern + `\))+ \| b64enc \| quote \}\}`
)

// Plain returns the text that one of our templates gives, with a placeholder such as "{{ .username }}" for each field.
// It runs nothing, and leaves all actions alone that this package does not write.
func Plain(template string) string {
	// Only import needs the patterns, so they are not compiled when the program starts.
	actions := regexp.MustCompile(guardPattern + `|` + valuePattern + `|` + encodedPattern)
	operands := regexp.MustCompile(fieldPattern + `|` + quotedPattern)

	return actions.ReplaceAllStringFunc(template, func(found string) string {
		if strings.HasPrefix(found, "{{ if ") {
			return ""
		}

		var text strings.Builder

		for _, operand := range operands.FindAllString(found, -1) {
			plain, err := plainOperand(operand)
			if err != nil {
				return found
			}

			text.WriteString(plain)
		}

		if strings.HasPrefix(found, "{{ print ") {
			return strconv.Quote(base64.StdEncoding.EncodeToString([]byte(text.String())))
		}

		return text.String()
	})
}

// plainOperand takes a quoted text, or the pipeline of a field.
func plainOperand(operand string) (string, error) {
	if !strings.HasPrefix(operand, ".") {
		return strconv.Unquote(operand)
	}

	name, _, _ := strings.Cut(operand, " ")

	return action(name), nil
}
