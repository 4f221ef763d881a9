package cli

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/jstemmer/go-junit-report/v2/junit"
	"sigs.k8s.io/yaml"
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
