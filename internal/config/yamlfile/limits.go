package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	maxDepth = 64
	// maxAliased bounds what aliases may add to a document: a node counts 64, and its text by the byte.
	maxAliased = 2 * MaxSize
	// maxIndicators bounds the parser's memory, which is a hundred times the size of a file of tiny values.
	maxIndicators = 200_000
)

var errTooMany = errors.New("it has too many values")

// rationed gives the parser a text until that has shown too many of the signs that start a value.
type rationed struct {
	text           []byte
	at, indicators int
	// inLine is true after a line's indentation, and comment if that line is one.
	inLine, comment bool
}

func (r *rationed) Read(p []byte) (int, error) {
	n := copy(p, r.text[r.at:])
	for i := r.at; i < r.at+n; i++ {
		switch c := r.text[i]; {
		case c == '\n':
			r.inLine, r.comment = false, false
		case r.comment, c == ' ':
		case c == '#' && !r.inLine:
			r.comment = true
		default:
			r.inLine = true
			if c == ',' || c == '[' || c == '{' || (c == ':' || c == '-' || c == '?') && i+1 < len(r.text) && r.text[i+1] <= ' ' {
				r.indicators++
			}
		}
	}
	switch r.at += n; {
	case r.indicators > maxIndicators:
		return 0, errTooMany
	case n == 0:
		return 0, io.EOF
	}
	return n, nil
}

type measure struct{ size, height int }

// limiter measures documents as they would be with their aliases expanded, without expanding them.
type limiter struct {
	measured map[*yaml.Node]measure
	// aliased is what the aliases have added so far, and most what they may.
	aliased, most int
}

// CheckLimits refuses a text that another parser is going to read, if it is too deep or its aliases add more than
// most. It leaves errors of syntax to that parser.
func CheckLimits(text string, most int) error {
	limits := limiter{measured: map[*yaml.Node]measure{}, most: most}
	decoder := yaml.NewDecoder(&rationed{text: []byte(text)})

	for {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		if err != nil && strings.Contains(err.Error(), errTooMany.Error()) {
			return fmt.Errorf("%w; make it smaller", errTooMany)
		}
		if err != nil {
			return nil //nolint:nilerr // it is the end, or an error of syntax
		}

		if _, err := limits.check(doc.Content[0], 1); err != nil {
			return fmt.Errorf("line %w", err)
		}
	}
}

func (l *limiter) check(n *yaml.Node, depth int) (measure, error) {
	m := measure{size: 64 + len(n.Value), height: 1}
	if n.Kind == yaml.AliasNode {
		var complete bool
		m, complete = l.measured[n.Alias]
		if l.aliased += m.size; !complete || l.aliased > l.most {
			return m, fmt.Errorf("%d: aliases expand to too much data here; write the values out", n.Line)
		}
	}
	if depth+m.height-1 > maxDepth {
		return m, fmt.Errorf("%d: %s", n.Line, tooDeep)
	}
	for _, child := range n.Content {
		c, err := l.check(child, depth+1)
		if err != nil {
			return m, err
		}
		m = measure{size: m.size + c.size, height: max(m.height, c.height+1)}
	}
	if n.Anchor != "" {
		l.measured[n] = m
	}
	return m, nil
}

const tooDeep = "nesting goes beyond 64 levels; check that it is the right file"
