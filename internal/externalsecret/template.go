package externalsecret

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/verbatim"
	"github.com/vsphere-install/vsphere-install/render"
)

// segment is a piece of a Secret's value: a text, or else the pipeline that gives one.
type segment struct{ text, pipeline string }

// pipelines holds, by marker, the pipeline that takes its place.
type pipelines map[string]string

// templatesOf returns the template of each key of a Secret, and the fields that they read. wrapped are the objects
// that the Secret holds as a manifest, if any.
func (e *Entry) templatesOf(secret *corev1.Secret, wrapped render.Objects) (map[string]string, []field, error) {
	encoded, err := e.encodedPipelines(wrapped)
	if err != nil {
		return nil, nil, err
	}

	templates := map[string]string{}

	for key, value := range secret.Data {
		all := e.pipelinesFor(key)
		maps.Copy(all, encoded)

		body := asTemplate(all.split(string(value)))
		templates[key] = guards(e.fieldsIn(body)) + body
	}

	return templates, e.fieldsIn(slices.Collect(maps.Values(templates))...), nil
}

// pipelinesFor returns those that write the fields into one key of a driver's Secret.
func (e *Entry) pipelinesFor(key string) pipelines {
	all := pipelines{}

	for _, f := range e.fields {
		pipeline := f.read()

		// The same escapes are in the chart's csi.iniQuote.
		if key == driver.CSIConfigKey {
			pipeline += replacing(`\`, `\\`) + replacing(`"`, `\"`)
		}

		all[f.marker()] = pipeline
	}

	return all
}

// read returns the pipeline that gives a field without the line end, which many stores keep from a file.
func (f field) read() string { return "." + f.name + ` | trimAll "\r\n"` }

func replacing(text, by string) string {
	return " | replace " + verbatim.Quote(text) + " " + verbatim.Quote(by)
}

// encodedPipelines is for Secrets inside a manifest. Their markers are hidden in base64, so each whole value that has
// one serves as a marker itself.
func (e *Entry) encodedPipelines(wrapped render.Objects) (pipelines, error) {
	all := pipelines{}
	secrets, _ := wrapped.Split("Secret")

	for _, object := range secrets {
		secret, err := asSecret(object)
		if err != nil {
			return nil, err
		}

		for key, value := range secret.Data {
			segments := e.pipelinesFor(key).split(string(value))
			if len(segments) > 1 {
				all[base64.StdEncoding.EncodeToString(value)] = asPipeline(segments) + " | b64enc | quote"
			}
		}
	}

	return all, nil
}

// split cuts a value at the markers. A text comes before and after each pipeline, even if it is empty.
func (p pipelines) split(value string) []segment {
	for _, marker := range slices.Sorted(maps.Keys(p)) {
		before, after, found := strings.Cut(value, marker)
		if found {
			return slices.Concat(p.split(before), []segment{{pipeline: p[marker]}}, p.split(after))
		}
	}

	return []segment{{text: value}}
}

func asTemplate(segments []segment) string {
	var template strings.Builder

	for _, s := range segments {
		if s.pipeline != "" {
			template.WriteString(action(s.pipeline))
		} else {
			template.WriteString(literal(s.text))
		}
	}

	return template.String()
}

func asPipeline(segments []segment) string {
	words := []string{"print"}

	for _, s := range segments {
		switch {
		case s.pipeline != "":
			words = append(words, "("+s.pipeline+")")
		case s.text != "":
			words = append(words, verbatim.Quote(s.text))
		}
	}

	return strings.Join(words, " ")
}

// special matches what the operator's templates, or those of another tool on the way there, might not leave as it is.
var special = regexp.MustCompile(`([{$\\]|[^\n -~])+`)

// literal returns the template that gives a text.
func literal(text string) string {
	return special.ReplaceAllStringFunc(text, func(found string) string { return action(verbatim.Quote(found)) })
}

func action(pipeline string) string { return "{{ " + pipeline + " }}" }

func literals(texts map[string]string) map[string]string {
	templates := map[string]string{}
	for key, text := range texts {
		templates[key] = literal(text)
	}

	return templates
}

// fieldsIn returns the fields that some templates read.
func (e *Entry) fieldsIn(templates ...string) []field {
	all := strings.Join(templates, "\n")

	return slices.DeleteFunc(slices.Clone(e.fields), func(f field) bool { return !strings.Contains(all, f.read()) })
}

// guards make a template fail on a value that the drivers cannot read. The operator then leaves the Secret as it is.
func guards(fields []field) string {
	var all strings.Builder

	for _, f := range fields {
		pattern, fault := "^[[:^cntrl:]]+$", "is empty, or has a line break or another control character"
		if f.needsDomain {
			pattern, fault = driver.UserPattern, "is not of the form name@domain, so the CSI driver would exit"
		}

		fmt.Fprintf(&all, "{{ if not (%s | regexMatch %s) }}{{ fail %q }}{{ end -}}\n",
			f.read(), verbatim.Quote(pattern), "the "+f.name+" "+fault)
	}

	return all.String()
}
