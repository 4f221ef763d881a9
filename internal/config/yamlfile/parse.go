package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Parse returns the root of each document that is not empty. Scalars keep their text as typed.
func Parse(name string, data []byte) ([]*yaml.Node, error) {
	text, err := Text(name, data)
	if err != nil {
		return nil, err
	}
	var roots []*yaml.Node
	limits := limiter{measured: map[*yaml.Node]measure{}, most: maxAliased}
	for decoder := yaml.NewDecoder(&rationed{text: text}); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, syntaxError(name, text, err)
		}
		root := doc.Content[0]
		if _, err := limits.check(root, 1); err != nil {
			return nil, fmt.Errorf("%s:%w", name, err)
		}
		if !IsNull(root) {
			roots = append(roots, root)
		}
	}
}

// ParseOne is Parse for a file of one document. An empty file gives nil.
func ParseOne(name string, data []byte) (*yaml.Node, error) {
	roots, err := Parse(name, data)
	switch {
	case err != nil || len(roots) == 0:
		return nil, err
	case len(roots) > 1:
		return nil, fmt.Errorf("%s:%d: a second YAML document starts here; remove the --- above it, or give it as a file of its own", name, roots[1].Line)
	}
	return roots[0], nil
}

var (
	errorLine     = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	indentingTab  = regexp.MustCompile(`(?m)^ *\t[ \t]*[^ \t\n#]`)
	bracketedHost = regexp.MustCompile(`(?m)^[ -]*server: +\[[0-9A-Fa-f:.]+\]:`)
	pastedSpace   = regexp.MustCompile(`(?m)^[ -]*(\w+:)?\x{a0}`)
)

// syntaxError gives the parser's error a place and a fix. It never quotes the file, which may hold a password.
func syntaxError(name string, text []byte, err error) error {
	lineAt := func(offset int) int { return 1 + bytes.Count(text[:max(offset, 0)], []byte("\n")) }
	line, cause := 1, err.Error()
	if m := errorLine.FindStringSubmatch(cause); m != nil {
		line, _ = strconv.Atoi(m[1])
		line, cause = max(line, 1), m[2]
	}
	if strings.Contains(cause, "exceeded max depth") {
		return fmt.Errorf("%s:%d: %s", name, line, tooDeep)
	} else if strings.Contains(cause, errTooMany.Error()) {
		return fmt.Errorf("%s: %w; check that it is the right file", name, errTooMany)
	}
	fix := "check the indentation, and put values that hold : # [ ] { } or start with a symbol in single quotes"
	switch anchor, tab, pasted := unknownAnchor.FindStringSubmatch(cause), indentingTab.FindIndex(text), pastedSpace.FindIndex(text); {
	case anchor != nil:
		line = lineAt(bytes.Index(text, []byte("*"+anchor[1])))
		cause, fix = "a value that starts with * is an alias, and this one has no anchor", "put it in single quotes"
	case tab != nil && (lineAt(tab[0]) <= line+1 || strings.Contains(cause, "tab")):
		line, cause, fix = lineAt(tab[0]), "the line is indented with a tab", "use spaces"
	case pasted != nil && lineAt(pasted[0]) <= line+1:
		line, cause, fix = lineAt(pasted[0]), "the line has a no-break space, as in text copied from a web page", "type a plain one"
	case bracketedHost.Match(text):
		line, cause, fix = lineAt(bracketedHost.FindIndex(text)[0]), "a value that starts with [ is a list", "put the address in single quotes"
	case strings.Contains(cause, "escape") || strings.Contains(cause, "hexdecimal"):
		cause, fix = "a backslash inside double quotes starts an escape", `use single quotes, as in 'DOMAIN\user'`
	}
	return fmt.Errorf("%s:%d: not valid YAML: %s; %s", name, line, cause, fix)
}
