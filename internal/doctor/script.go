package doctor

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"al.essio.dev/pkg/shellescape"

	"github.com/vsphere-install/vsphere-install/internal/invocation"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/internal/script"
)

//go:embed script.sh.tmpl
var scriptTemplate string

// step is a command as a script has it.
type step struct {
	Line string
	// VCenter is the address that a govc command is for.
	VCenter string
	// Runs is false for a line that is commented out.
	Runs bool
}

// stepsOf comments out a command that may disrupt, and all after it, which may build on it. It does the same with a
// line that has control characters, since what a terminal shows of it is not what would run.
func stepsOf(commands []command, in invocation.Flags) []step {
	var steps []step

	runs := true

	for _, c := range commands {
		line := c.line(in)
		runs = runs && c.effect == harmless && line == redact.Printable(line)

		steps = append(steps, step{Line: line, VCenter: c.vcenter, Runs: runs})
	}

	return steps
}

// section is the part of a script for one finding.
type section struct {
	Heading, Advice string
	Steps           []step
	// Repeats is true if some of its commands stand in an earlier section.
	Repeats bool
}

// Script returns a shell script with the commands of all findings. sources are sentences on what was examined.
func (r Report) Script(sources []string) (string, error) {
	functions := template.FuncMap{"comment": script.Comment, "quote": shellescape.Quote}

	parsed, err := template.New("script").Funcs(functions).Parse(scriptTemplate)
	if err != nil {
		return "", err
	}

	var text strings.Builder

	err = parsed.Execute(&text, struct {
		Sources  []string
		GovcIsAt string
		Sections []section
	}{Sources: sources, GovcIsAt: script.GovcIsAt, Sections: r.sections()})

	return text.String(), err
}

func (r Report) sections() []section {
	var sections []section

	written := map[step]bool{}

	for _, group := range r.Groups() {
		switch group[0].Status {
		case Pass:
		case Unknown:
			sections = append(sections, unknownSection(group, written))
		case Fail, Warn:
			for _, f := range group {
				sections = append(sections, newSection(headingOf(f), f, written))
			}
		}
	}

	return sections
}

// unknownSection is for the checks that one gap has blinded.
func unknownSection(group []*Finding, written map[step]bool) section {
	var ids []string
	for _, f := range group {
		ids = append(ids, f.ID)
	}

	heading := fmt.Sprintf("UNKNOWN [%s] %s", problem.FirstFew(slices.Compact(ids)), group[0].Message)

	return newSection(heading, group[0], written)
}

// newSection leaves out the steps that have been written, and adds the others to those.
func newSection(heading string, f *Finding, written map[step]bool) section {
	s := section{Heading: heading, Advice: f.advice}

	for _, next := range f.steps {
		if written[next] {
			s.Repeats = true

			continue
		}

		written[next] = true
		s.Steps = append(s.Steps, next)
	}

	return s
}

// headingOf names a finding's cluster too, if that is one of a fleet.
func headingOf(f *Finding) string {
	label := f.Label()
	if f.Cluster != "" {
		label += " in " + f.Cluster
	}

	return fmt.Sprintf("%s [%s] %s: %s", strings.ToUpper(string(f.Status)), f.ID, label, f.Message)
}
