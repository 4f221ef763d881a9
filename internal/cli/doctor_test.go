package cli

import (
	"encoding/xml"
	"errors"
	"strings"
	"testing"

	"github.com/jstemmer/go-junit-report/v2/junit"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
)

func TestNamesStayTextForMonitoring(t *testing.T) {
	const name = "a\"} 1\n]]></testsuite> \\ \x1b[2J\xff"

	report := doctor.Report{Checks: []*doctor.Finding{
		{ID: "one", Status: doctor.Fail, Subject: name, Message: name, Remedy: name},
		{ID: "one", Status: doctor.Fail, Subject: "other"},
		{ID: "two", Status: doctor.Warn, Subject: name},
		{ID: "three", Status: doctor.Unknown, Message: name},
	}}
	all := []examined{{name: name, report: report}, {name: "dead", err: errors.New(name)}}

	printed := func(format, failOn string) string {
		var out strings.Builder

		a := &app{Env: Env{Stdout: &out, Getenv: func(string) string { return "" }}, flags: flags{output: format}}
		a.ui = newUI(&out, a.Getenv, a.hints)

		if err := (&examiner{app: a, failOn: failOn}).printUnattended(all); err != nil {
			t.Fatal(err)
		}

		return out.String()
	}

	parser := expfmt.NewTextParser(model.UTF8Validation)

	families, err := parser.TextToMetricFamilies(strings.NewReader(printed(formatPrometheus, "fail")))
	if err != nil {
		t.Fatal(err)
	}

	findings := families["vsphere_install_doctor_findings"].GetMetric()
	if len(findings) != 3 || findings[0].GetGauge().GetValue() != 2 {
		t.Errorf("the findings are %v", findings)
	}

	// A case fails exactly if --fail-on says so.
	for failOn, failures := range map[string]int{"fail": 2, "warn": 3, "unknown": 4} {
		var suites junit.Testsuites

		err := xml.Unmarshal([]byte(printed(formatJUnit, failOn)), &suites)
		if err != nil || len(suites.Suites) != 2 || suites.Failures != failures || suites.Errors != 1 {
			t.Errorf("--fail-on %s gives %+v, %v", failOn, suites, err)
		}
	}
}
