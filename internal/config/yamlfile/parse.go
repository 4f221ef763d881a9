package yamlfile

import (
	"errors"
	"io"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Parse returns the root of each document that is not empty. Scalars keep their text as typed.
func Parse(name string, data []byte) ([]*yaml.Node, error) {
	text, err := Text(name, data)
	if err != nil {
		return nil, err
	}

	input := &valueCounter{text: text}
	decoder := yaml.NewDecoder(input)
	limits := newLimiter(name, maxAliased)

	var roots []*yaml.Node

	for {
		var document yaml.Node

		err := decoder.Decode(&document)

		switch {
		case input.isOverLimit():
			return nil, tooManyValues().WithFix("check that it is the right file").At(problem.Place{Source: name}, "")
		case errors.Is(err, io.EOF):
			return roots, nil
		case err != nil:
			return nil, syntaxError(name, text, err)
		}

		root := document.Content[0]

		excess := limits.check(root)
		if excess != nil {
			return nil, excess
		}

		if !IsNull(root) {
			roots = append(roots, root)
		}
	}
}

// ParseOne is Parse for a file of one document. An empty file gives nil.
func ParseOne(name string, data []byte) (*yaml.Node, error) {
	roots, err := Parse(name, data)
	if err != nil || len(roots) == 0 {
		return nil, err
	}

	if len(roots) > 1 {
		return nil, problem.New("a second YAML document starts here").
			WithFix("remove the --- above it, or give it as a file of its own").
			At(problem.Place{Source: name, Line: roots[1].Line}, "")
	}

	return roots[0], nil
}
