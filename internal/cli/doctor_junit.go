package cli

import (
	"strings"

	"github.com/jstemmer/go-junit-report/v2/junit"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// testsuitesOf has a suite for each cluster, and in it a case for each finding.
func (x *examiner) testsuitesOf(all []examined) []junit.Testsuite {
	var suites []junit.Testsuite

	for _, cluster := range all {
		name := redact.Printable(strings.TrimSpace("vsphere-install doctor " + cluster.name))
		suite := junit.Testsuite{Name: name, Time: "0"}

		if examinedAt := cluster.report.Cluster.Time; !examinedAt.IsZero() {
			suite.SetTimestamp(examinedAt)
		}

		if cluster.err != nil {
			cause := &junit.Result{Message: x.hints(redact.Printable(cluster.err.Error()))}
			suite.AddTestcase(junit.Testcase{Name: "cluster", Classname: name, Error: cause})
		}

		for _, f := range cluster.report.Checks {
			testcase := x.testcaseOfFinding(f)
			testcase.Classname = name
			suite.AddTestcase(testcase)
		}

		suites = append(suites, suite)
	}

	return suites
}

// testcaseOfFinding fails exactly if the finding gives the exit code 2.
func (x *examiner) testcaseOfFinding(f *doctor.Finding) junit.Testcase {
	testcase := junit.Testcase{Name: f.ID}
	if f.Subject != "" {
		testcase.Name += " (" + redact.Printable(f.Label()) + ")"
	}

	alone := doctor.Report{Checks: []*doctor.Finding{f}}
	text := x.hints(findingsText{verbose: true}.of(alone))
	result := &junit.Result{Message: redact.Printable(f.Message), Type: string(f.Status), Data: text}

	switch {
	case x.fails(alone):
		testcase.Failure = result
	case f.Status == doctor.Unknown || f.IsIdle():
		testcase.Skipped = &junit.Result{Message: result.Message, Data: text}
	default:
		testcase.SystemOut = &junit.Output{Data: text}
	}

	return testcase
}
