package yamlfile

import (
	"io"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

const (
	maxDepth = 64
	// maxAliased bounds what aliases may add to a document. A node counts nodeSize, and its text counts by the byte.
	maxAliased = 2 * MaxSize
	nodeSize   = 64
	// maxValues bounds the parser's memory, which is a hundred times the size of a file of tiny values.
	maxValues = 200_000
)

func tooManyValues() *problem.Problem { return problem.New("it has too many values") }

func tooDeep() *problem.Problem {
	return problem.New("nesting goes beyond %d levels", maxDepth).WithFix("check that it is the right file")
}

// CheckLimits refuses a text that another parser is going to read, if it is too deep or its aliases add more than
// aliasLimit. It leaves errors of syntax to that parser.
func CheckLimits(text string, aliasLimit int) error {
	input := &valueCounter{text: []byte(text)}
	decoder := yaml.NewDecoder(input)
	limits := newLimiter("", aliasLimit)

	for {
		var document yaml.Node

		err := decoder.Decode(&document)

		if input.isOverLimit() {
			return tooManyValues().WithFix("make it smaller")
		}

		if err != nil {
			return nil //nolint:nilerr // it is the end, or an error of syntax
		}

		excess := limits.check(document.Content[0])
		if excess != nil {
			return problem.New("line %d: %s", excess.Place.Line, excess.Cause).WithFix("%s", excess.Fix)
		}
	}
}

// valueCounter hands a text to the parser, and fails once that text has started more than maxValues values.
type valueCounter struct {
	text   []byte
	offset int
	values int
	// pastIndentation and inComment describe the current line.
	pastIndentation bool
	inComment       bool
}

func (c *valueCounter) Read(buffer []byte) (int, error) {
	n := copy(buffer, c.text[c.offset:])
	for i := range n {
		c.count(c.offset + i)
	}
	c.offset += n

	switch {
	case c.isOverLimit():
		return 0, tooManyValues()
	case n == 0:
		return 0, io.EOF
	default:
		return n, nil
	}
}

func (c *valueCounter) isOverLimit() bool { return c.values > maxValues }

// count looks at the byte at an offset. It passes over the lines that are only a comment.
func (c *valueCounter) count(offset int) {
	char := c.text[offset]

	switch {
	case char == '\n':
		c.pastIndentation = false
		c.inComment = false
	case c.inComment, char == ' ':
		return
	case char == '#' && !c.pastIndentation:
		c.inComment = true
	default:
		c.pastIndentation = true
		if startsValue(c.text[offset:]) {
			c.values++
		}
	}
}

// startsValue reports whether text begins with one of the signs that YAML puts before a value.
func startsValue(text []byte) bool {
	switch text[0] {
	case ',', '[', '{':
		return true
	case ':', '-', '?':
		return len(text) > 1 && text[1] <= ' '
	default:
		return false
	}
}

// extent is how large and how deep a node would be with its aliases expanded.
type extent struct{ size, height int }

// limiter measures the documents of one file as they would be with their aliases expanded, without expanding them.
type limiter struct {
	source  string
	anchors map[*yaml.Node]extent
	// aliased is what the aliases have added so far, and aliasLimit is what they may add.
	aliased    int
	aliasLimit int
}

func newLimiter(source string, aliasLimit int) *limiter {
	return &limiter{source: source, anchors: map[*yaml.Node]extent{}, aliasLimit: aliasLimit}
}

// check returns the first limit that a document exceeds, or nil.
func (l *limiter) check(root *yaml.Node) *problem.Problem {
	_, excess := l.measure(root, 1)

	return excess
}

func (l *limiter) measure(node *yaml.Node, depth int) (extent, *problem.Problem) {
	place := problem.Place{Source: l.source, Line: node.Line}
	total := extent{size: nodeSize + len(node.Value), height: 1}

	if node.Kind == yaml.AliasNode {
		// An anchor that has not been measured yet contains this alias, and so expands without end.
		anchor, isMeasured := l.anchors[node.Alias]
		l.aliased += anchor.size

		if !isMeasured || l.aliased > l.aliasLimit {
			return extent{}, problem.New("aliases expand to too much data here").
				WithFix("write the values out").
				At(place, "")
		}

		total = anchor
	}

	if depth+total.height-1 > maxDepth {
		return extent{}, tooDeep().At(place, "")
	}

	for _, child := range node.Content {
		part, excess := l.measure(child, depth+1)
		if excess != nil {
			return extent{}, excess
		}

		total.size += part.size
		total.height = max(total.height, part.height+1)
	}

	if node.Anchor != "" {
		l.anchors[node] = total
	}

	return total, nil
}
