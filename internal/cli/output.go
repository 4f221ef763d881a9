package cli

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/jstemmer/go-junit-report/v2/junit"
	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// The values of -o.
const (
	formatText       = "text"
	formatJSON       = "json"
	formatYAML       = "yaml"
	formatJUnit      = "junit"
	formatCSV        = "csv"
	formatPrometheus = "prometheus"
	formatScript     = "script"
)

func formats() []string { return []string{formatText, formatJSON, formatYAML} }

// print writes data to standard output.
func (a *app) print(text string) error {
	a.ui.clearProgress()

	if _, err := io.WriteString(a.Stdout, text); err != nil {
		return fmt.Errorf("writing the output: %w", err)
	}

	return nil
}

// output prints a value in the format of -o. text is the same value, written for people.
func (a *app) output(value any, text string) error {
	switch a.flags.output {
	case formatJSON:
		return a.printJSON(value)
	case formatYAML:
		return a.printYAML(value)
	default:
		return a.print(text)
	}
}

func (a *app) printJSON(value any) error {
	var text strings.Builder

	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")

	if err := encoder.Encode(value); err != nil {
		return err
	}

	return a.print(text.String())
}

func (a *app) printYAML(value any) error {
	text, err := yaml.Marshal(value)
	if err != nil {
		return err
	}

	return a.print(string(text))
}

func (a *app) printJUnit(suites ...junit.Testsuite) error {
	var (
		all  junit.Testsuites
		text strings.Builder
	)

	for i, suite := range suites {
		suite.ID = i
		all.AddSuite(suite)
	}

	if err := all.WriteXML(&text); err != nil {
		return err
	}

	return a.print(xml.Header + text.String())
}

// palette returns that of standard output.
func (a *app) palette() palette { return paletteOf(a.Stdout, a.Getenv) }

// table aligns the tab-separated columns that write produces, and makes them safe for a terminal.
func table(write func(w io.Writer)) string {
	const padding = 2

	var text strings.Builder

	w := tabwriter.NewWriter(&text, 0, 0, padding, ' ', 0)
	write(w)
	_ = w.Flush() // A Builder does not fail.

	return redact.Printable(text.String())
}

func profileTitle(p profiles.Profile) string {
	return fmt.Sprintf("vSphere %s, Kubernetes %s, %s", p.VSphere, p.Kubernetes, p.Distribution)
}

func profileText(p profiles.Profile) string {
	reasons := table(func(w io.Writer) {
		for _, reason := range p.Reasons {
			fmt.Fprintf(w, "  %s\t%s\t%s\n", reason.Topic, reason.Choice, reason.Why)
		}
	})

	return "Profile: " + profileTitle(p) + "\n" + reasons
}

// A cell has one of these in place of a value.
const (
	noneCell   = "-"
	unseenCell = "?"
)

// writeRow writes one line of a table, whatever its cells hold.
func writeRow(w io.Writer, cells ...string) {
	for i, cell := range cells {
		cells[i] = cmp.Or(oneLine(cell), noneCell)
	}

	fmt.Fprintln(w, strings.Join(cells, "\t"))
}

// oneLine keeps a name from adding a line or a column of its own.
func oneLine(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(redact.Printable(text), "\n", `\n`), "\t", `\t`)
}

// paragraphs joins the texts that are not empty, with a blank line between them.
func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}
