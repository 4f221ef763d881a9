package render

import (
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
)

// stages are the two slow steps from a chart to its objects. A Batch has faster ones for many inputs.
type stages interface {
	// execute runs a chart's templates, and returns their output by file.
	execute(c *chart.Chart, s scope) (map[string]string, error)
	// parse returns the objects in one of those files.
	parse(manifest string) (Objects, error)
}

// scope is what the templates see of one release.
type scope struct {
	Values  chartutil.Values
	Release map[string]any
}

// direct does each stage anew.
type direct struct{}

func (direct) execute(c *chart.Chart, s scope) (map[string]string, error) {
	return engine.Render(c, chartutil.Values{
		"Values":       s.Values,
		"Release":      s.Release,
		"Capabilities": &chartutil.Capabilities{},
	})
}

func (direct) parse(manifest string) (Objects, error) { return Parse([]byte(manifest)) }
