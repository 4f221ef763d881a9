// Package doctor names root causes. Gather collects Evidence from vCenter and the cluster; Diagnose
// judges it with checks, each a pure function of the evidence.
package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// Status is a finding's verdict.
type Status string

// The statuses, worst first.
const (
	Fail    Status = "fail"
	Warn    Status = "warn"
	Unknown Status = "unknown"
	Pass    Status = "pass"
)

// Check looks for one root cause.
type Check struct {
	// ID is stable: scripts and --skip-checks use it.
	ID string
	// Title says what holds if the check passes.
	Title string
	// Cause and Fix are for the manual, and for a finding that only a log line proves.
	Cause, Fix string
	// Errors are pieces of the messages that users see when this is the cause.
	Errors []string
	Stage  Stage

	// needs is the driver without which the check does not apply, if any.
	needs driver.Name
	// byLog lets one of Errors in the log of a failing pod stand in for evidence that could not be had.
	byLog bool
	// symptom marks a check whose findings are only consequences if something stops their driver.
	symptom bool
	run     func(*Evidence, *report)
}

// Stage says when a check runs, besides in "doctor".
type Stage int

// The stages.
const (
	// AfterInstall checks look at a running driver, or at what an install would mend.
	AfterInstall Stage = iota
	// Advises: install runs it, and goes on after a failure.
	Advises
	// Blocks: install runs it, and stops on a failure.
	Blocks
)

// Checks lists every check, causes before their consequences.
func Checks() []Check {
	return slices.Concat(
		configChecks(), vcenterChecks(), syncerChecks(), nodeChecks(), vmChecks(), storageChecks(),
		workloadChecks(), sidecarChecks(), topologyChecks(), volumeChecks(), logChecks(), symptomChecks(),
	)
}

// Finding is a check's verdict on one subject.
type Finding struct {
	ID      string `json:"id"`
	Status  Status `json:"status"`
	Subject string `json:"subject"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
	// Symptoms are what this cause looks like in pods, logs and events.
	Symptoms []string `json:"symptoms,omitempty"`

	// kind is the same for findings that differ only in their subject and its details.
	kind string
	// driver is the one concerned, and stops is true if this keeps it from starting.
	driver driver.Name
	stops  bool
	// harmless keeps a failure from blocking an install.
	harmless bool
	// cause is why the status is Unknown.
	cause error
	// ofBoth is true if both drivers have the fault, and driver is then empty.
	ofBoth bool
}

func (f *Finding) fix(format string, args ...any) *Finding {
	f.Remedy = fmt.Sprintf(format, args...)
	return f
}

// of adds a driver to those that a finding concerns.
func (f *Finding) of(d driver.Name) *Finding {
	switch {
	case f.ofBoth:
	case f.driver != "" && f.driver != d:
		f.driver, f.ofBoth = "", true
	default:
		f.driver = d
	}

	return f
}

func (f *Finding) stopping(d driver.Name) *Finding {
	f.stops = true
	return f.of(d)
}

// report collects one check's findings.
type report struct {
	check    *Check
	findings []*Finding
}

func (r *report) add(status Status, subject, format string, args ...any) *Finding {
	f := &Finding{ID: r.check.ID, Status: status, Subject: subject, Message: fmt.Sprintf(format, args...), Remedy: r.check.Fix, kind: format}
	i := slices.IndexFunc(r.findings, func(seen *Finding) bool { return seen.Subject == subject && seen.Message == f.Message })
	if i >= 0 { // both drivers often see the same thing
		return r.findings[i]
	}
	r.findings = append(r.findings, f)
	return f
}

func (r *report) fail(subject, format string, args ...any) *Finding {
	return r.add(Fail, subject, format, args...)
}

func (r *report) warn(subject, format string, args ...any) *Finding {
	return r.add(Warn, subject, format, args...)
}

// sees reports whether the evidence could be had, and records why not.
func (r *report) sees(errs ...error) bool {
	for _, err := range errs {
		if err != nil {
			cause, remedy, _ := strings.Cut(err.Error(), "; ")
			f := r.add(Unknown, "", "%s", cause)
			f.kind, f.Remedy, f.cause = cause, remedy, err
			return false
		}
	}
	return true
}

func failIf(condition bool) Status {
	if condition {
		return Fail
	}
	return Warn
}

// quote makes text one word for a shell.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// Some lists the first few names.
func Some(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}
