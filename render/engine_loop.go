package render

import (
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// Helm's engine parses all of a chart's templates on every call, which takes as long as running them, and it has no way
// to keep them. So an engineLoop is a single call that stays open: it adds loopTemplate to the chart, which takes one
// job after the other from a channel, and runs the chart's own templates for each.
//
// The engine also runs those templates once by itself. They print nothing then, since both drivers are turned off.
const loopTemplate = `
{{- range $job := .Values.jobs }}
  {{- $root := dict "Values" $job.Values "Release" $job.Release "Chart" $.Chart "Capabilities" $.Capabilities }}
  {{- range $name := $.Values.templates }}
    {{- include $name $root | replace "<no value>" "" | $job.Save $name }}
  {{- end }}
  {{- $job.Finish }}
{{- end }}`

// engineLoop runs one chart's templates for one release after the other.
type engineLoop struct {
	jobs chan *job
	// ended is closed when the engine returns, which it does on the first error.
	ended chan struct{}
}

// job is the work for one release. Its methods are for loopTemplate, and return the nothing that it prints.
type job struct {
	scope

	files    map[string]string
	finished chan struct{}
}

// Save takes the output of one template.
func (j *job) Save(name, output string) string {
	j.files[name] = output

	return ""
}

// Finish hands the files over.
func (j *job) Finish() string {
	close(j.finished)

	return ""
}

func startEngineLoop(c *chart.Chart) *engineLoop {
	loop := &engineLoop{jobs: make(chan *job), ended: make(chan struct{})}

	added := &chart.File{Name: "templates/loop", Data: []byte(loopTemplate)}

	looping := *c
	looping.Templates = append(slices.Clone(c.Templates), added)

	off := map[string]any{"enabled": false}
	values := chartutil.Values{"jobs": loop.jobs, "templates": printingTemplates(c), "cpi": off, "csi": off}

	go func() {
		defer close(loop.ended)

		_, _ = direct{}.execute(&looping, scope{Values: values}) // Batch.execute gets the error again.
	}()

	return loop
}

// printingTemplates names the templates that are not only helpers, as the engine does and in its order.
func printingTemplates(c *chart.Chart) []string {
	var names []string

	for _, template := range c.Templates {
		if !strings.HasPrefix(path.Base(template.Name), "_") {
			names = append(names, path.Join(c.ChartFullPath(), template.Name))
		}
	}

	slices.Sort(names)
	slices.Reverse(names)

	return names
}

// execute returns the output of each template. If it does not succeed, the loop has ended.
func (l *engineLoop) execute(s scope) (files map[string]string, succeeded bool) {
	next := &job{scope: s, files: map[string]string{}, finished: make(chan struct{})}

	select {
	case l.jobs <- next:
	case <-l.ended:
		return nil, false
	}

	select {
	case <-next.finished:
		return next.files, true
	case <-l.ended:
		return nil, false
	}
}

func (l *engineLoop) stop() {
	close(l.jobs)
	<-l.ended
}
