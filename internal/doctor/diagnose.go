package doctor

import (
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// Diagnose runs the checks, except those in skip. Before an install, it runs only those that are for that stage.
func Diagnose(e *evidence.Evidence, skip []string) Report {
	v := newView(e)

	isForLater := func(check Check) bool { return e.Preflight && check.Stage == AfterInstall }
	recorders := v.runChecks(slices.DeleteFunc(Checks(), isForLater), skip)

	observed := v.observations()
	for _, r := range recorders {
		r.useObservations(observed, v.install())
	}

	v.foldSymptoms(recorders, observed)

	return v.report(recorders)
}

func (v *view) report(recorders []*recorder) Report {
	findings := []*Finding{}
	for _, r := range recorders {
		findings = append(findings, v.conclude(r)...)
	}

	sortWorstFirst(findings)

	return Report{Cluster: identify(v.Evidence), Summary: summarize(findings), Checks: findings}
}

func sortWorstFirst(findings []*Finding) {
	slices.SortStableFunc(findings, func(a, b *Finding) int { return a.Status.compare(b.Status) })
}

// runChecks runs all but those in skip.
func (v *view) runChecks(checks []Check, skip []string) []*recorder {
	var recorders []*recorder

	for _, check := range checks {
		if !slices.Contains(skip, check.ID) {
			recorders = append(recorders, v.runCheck(&check))
		}
	}

	return recorders
}

func (v *view) runCheck(check *Check) *recorder {
	r := &recorder{check: check}

	if v.lacksDriverFor(check) {
		r.sees(v.Cluster.Installed.Gap())
	} else {
		check.run(v, r)
	}

	return r
}

func (v *view) lacksDriverFor(check *Check) bool {
	return check.needs != "" && v.Driver(check.needs) == nil
}

// conclude returns a check's findings. One that has found nothing passes only if it has judged something.
func (v *view) conclude(r *recorder) []*Finding {
	hasVerdict := r.hasJudged || r.has(Fail) || r.has(Warn)

	for _, f := range r.findings {
		f.isPartial = f.Status == Unknown && hasVerdict

		v.writeRemedy(f)
	}

	if len(r.findings) > 0 || r.isExplained {
		return r.findings
	}

	quiet := &Finding{ID: r.check.ID, Status: Pass, Message: r.check.Title, check: r.check}

	switch {
	case v.lacksDriverFor(r.check):
		quiet.Applies, quiet.Message = new(false), "no "+r.check.needs.Noun()+" runs or is planned"
	case !r.hasJudged:
		quiet.Applies, quiet.Message = new(false), r.check.Idle
	}

	return []*Finding{quiet}
}
