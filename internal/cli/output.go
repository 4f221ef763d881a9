package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// print writes data to standard output.
func (a *app) print(text string) error {
	a.ui.close()
	if _, err := io.WriteString(a.Stdout, text); err != nil {
		return fmt.Errorf("writing the output: %w", err)
	}
	return nil
}

// output prints a value in the format of -o.
func output[T any](a *app, value T, text func() string) error {
	var data strings.Builder
	switch a.flags.output {
	case "json":
		encoder := json.NewEncoder(&data)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(value); err != nil {
			return err
		}
	case "yaml":
		encoded, err := yaml.Marshal(value)
		if err != nil {
			return err
		}
		data.Write(encoded)
	default:
		data.WriteString(text())
	}
	return a.print(data.String())
}

// table aligns the tab-separated columns that write produces, and makes them safe for a terminal.
func table(write func(w io.Writer)) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	write(w)
	_ = w.Flush() // a Builder does not fail
	return redact.Printable(b.String())
}

func profileTitle(p profiles.Profile) string {
	return fmt.Sprintf("vSphere %s, Kubernetes %s, %s", p.VSphere, p.Kubernetes, p.Distribution)
}

func profileText(p profiles.Profile) string {
	return "Profile: " + profileTitle(p) + "\n" + table(func(w io.Writer) {
		for _, reason := range p.Reasons {
			fmt.Fprintf(w, "  %s\t%s\t%s\n", reason.Topic, reason.Choice, reason.Why)
		}
	})
}

// paintDiff colours the lines of a unified diff, on a terminal.
func (a *app) paintDiff(diff string) string {
	diff = redact.Printable(diff)
	if !colourful(a.Stdout, a.Getenv) {
		return diff
	}
	var b strings.Builder
	for line := range strings.Lines(diff) {
		colour, coloured := map[byte]string{'+': green, '-': red, '@': faint}[line[0]]
		b.WriteString(paint(coloured, colour, strings.TrimSuffix(line, "\n")) + "\n")
	}
	return b.String()
}
