package cli

import (
	"fmt"
	"strings"
	"sync"

	"github.com/jstemmer/go-junit-report/v2/junit"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/internal/verify"
)

// stepPrinter prints each step as it ends: to standard output, unless -o needs that.
type stepPrinter struct {
	*ui

	app *app
	mu  sync.Mutex
}

func (a *app) stepPrinter() *stepPrinter { return &stepPrinter{ui: a.ui, app: a} }

func (p *stepPrinter) Ended(step *verify.Step) {
	if p.app.flags.output != formatText {
		p.print(stepText(p.palette, step))

		return
	}

	p.mu.Lock()
	defer p.mu.Unlock()

	// The clean-up must go on if this fails. So does the last write, which is reported.
	_ = p.app.print(p.hints(stepText(p.app.palette(), step)))
}

func stepText(colours palette, step *verify.Step) string {
	type label struct {
		colour colour
		text   string
	}

	shown := map[verify.Status]label{
		verify.Pass:    {green, "PASS"},
		verify.Fail:    {red, "FAIL"},
		verify.Unknown: {yellow, "UNKNOWN"},
		verify.Skipped: {faint, "SKIP"},
	}[step.Status]

	took := fmt.Sprintf("%.1fs", step.Seconds)
	if step.Status == verify.Skipped {
		took = ""
	}

	line := fmt.Sprintf(" %6s  %-9s  %s\n", took, step.ID, strings.TrimPrefix(step.Subject()+": "+step.Message, ": "))

	return colours.paint(shown.colour, shown.text) + redact.Printable(line+detailsText(step))
}

func detailsText(step *verify.Step) string {
	var text strings.Builder

	if step.Error != "" {
		fmt.Fprintf(&text, "    error: %s\n", step.Error)
	}

	if step.Fix != "" {
		fmt.Fprintf(&text, "    fix: %s\n", strings.ReplaceAll(step.Fix, "\n", "\n    "))
	}

	return text.String()
}

func stepName(step *verify.Step) string {
	if step.Subject() == "" {
		return string(step.ID)
	}

	return fmt.Sprintf("%s (%s)", step.ID, step.Subject())
}

// diagnosisText says what doctor has found for a step that has failed.
func diagnosisText(colours palette, step *verify.Step) string {
	findings := findingsText{palette: colours}

	switch {
	case len(step.Causes) > 0:
		return "doctor finds this cause:\n" + findings.of(doctor.Report{Checks: step.Causes})
	case len(step.Findings) > 0:
		return "doctor finds these faults, which may be the cause:\n" +
			findings.of(doctor.Report{Checks: step.Findings})
	default:
		return "doctor finds no cause.\n"
	}
}

// causesText has a paragraph for each diagnosis, which names the steps that share it.
func (a *app) causesText(report *verify.Report) string {
	var diagnoses []string

	steps := map[string][]string{}

	for _, step := range report.Steps {
		if step.Status != verify.Fail {
			continue
		}

		diagnosis := diagnosisText(a.palette(), step)
		if steps[diagnosis] == nil {
			diagnoses = append(diagnoses, diagnosis)
		}

		steps[diagnosis] = append(steps[diagnosis], stepName(step))
	}

	var text strings.Builder
	for _, diagnosis := range diagnoses {
		fmt.Fprintf(&text, "\nFor %s, %s", redact.Printable(problem.FirstFew(steps[diagnosis])), diagnosis)
	}

	return a.hints(text.String())
}

func (a *app) conclusionText(report *verify.Report) string {
	verdict, s := "Storage is not proven to work", report.Summary
	if report.Works {
		verdict = "Storage works"
	}

	return a.causesText(report) + fmt.Sprintf("\n%s. Steps: %d failed, %d unknown, %d passed, %d skipped, in %.0fs.\n",
		verdict, s.Fail, s.Unknown, s.Pass, s.Skipped, report.Seconds)
}

func (a *app) testsuiteOf(report *verify.Report) junit.Testsuite {
	suite := junit.Testsuite{Name: "vsphere-install verify", Time: fmt.Sprint(report.Seconds)}
	suite.SetTimestamp(report.Cluster.Time)
	suite.AddProperty("context", report.Cluster.Context)

	for _, step := range report.Steps {
		suite.AddTestcase(a.testcaseOf(step))
	}

	return suite
}

func (a *app) testcaseOf(step *verify.Step) junit.Testcase {
	testcase := junit.Testcase{Name: stepName(step), Classname: "verify", Time: fmt.Sprint(step.Seconds)}
	result := &junit.Result{Message: step.Message, Data: a.hints(redact.Printable(detailsText(step)))}

	switch step.Status {
	case verify.Pass:
		testcase.SystemOut = &junit.Output{Data: redact.Printable(step.Message)}
	case verify.Fail:
		result.Data += a.hints(diagnosisText(palette{}, step))
		testcase.Failure = result
	case verify.Unknown:
		testcase.Error = result
	case verify.Skipped:
		testcase.Skipped = result
	}

	return testcase
}
