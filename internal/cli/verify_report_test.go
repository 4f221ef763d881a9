package cli

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/jstemmer/go-junit-report/v2/junit"

	"github.com/vsphere-install/vsphere-install/internal/verify"
)

func TestADriversErrorStaysTextInJUnit(t *testing.T) {
	const hostile = `]]></failure><a b="c"> & ` + "\x1b[2J\x00"

	var out strings.Builder

	a := &app{Env: Env{Stdout: &out, Getenv: func(string) string { return "" }}}
	a.ui = newUI(&out, a.Getenv, a.hints)

	err := a.printJUnit(a.testsuiteOf(&verify.Report{Steps: []*verify.Step{
		{ID: verify.Write, Status: verify.Fail, Class: "gold", Message: hostile, Error: hostile},
		{ID: verify.Move, Status: verify.Unknown},
		{ID: verify.Expand, Status: verify.Skipped},
		{ID: verify.Delete, Status: verify.Pass, Message: hostile},
	}}))

	var suites junit.Testsuites
	if err != nil || xml.Unmarshal([]byte(out.String()), &suites) != nil {
		t.Fatalf("%v:\n%s", err, &out)
	}

	counts := [4]int{suites.Tests, suites.Failures, suites.Errors, suites.Skipped}
	failure := suites.Suites[0].Testcases[0].Failure.Data

	if counts != [4]int{4, 1, 1, 1} || !strings.Contains(failure, `]]></failure><a b="c"> & `) {
		t.Errorf("the counts are %v, and the failure is %q", counts, failure)
	}
}
