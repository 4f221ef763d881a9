package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
)

// Report is the result of all checks: failures first, and causes before their consequences.
type Report struct {
	Checks []*Finding `json:"checks"`
}

// ValidateIDs refuses an ID that names no check.
func ValidateIDs(ids []string) error {
	var known []string
	for _, check := range Checks() {
		known = append(known, check.ID)
	}
	for _, id := range ids {
		if near := schema.Nearest(id, known); near != "" && near != id {
			return fmt.Errorf("there is no check %q; did you mean %q?", id, near)
		} else if near == "" {
			return fmt.Errorf("there is no check %q; the checks are %s", id, strings.Join(known, ", "))
		}
	}
	return nil
}

// Diagnose runs the checks that apply, except those in skip.
func Diagnose(e *Evidence, skip []string) Report {
	var reports []*report
	for _, check := range Checks() {
		if slices.Contains(skip, check.ID) || e.Preflight && check.Stage == AfterInstall || check.needs != "" && e.Drivers[check.needs] == nil {
			continue
		}
		r := &report{check: &check}
		check.run(e, r)
		reports = append(reports, r)
	}
	observed := e.observations()
	for _, r := range reports {
		r.useObservations(observed)
	}
	folded := e.foldSymptoms(reports, observed)

	var result Report
	for _, r := range reports {
		if len(r.findings) == 0 && !folded[r] {
			r.add(Pass, "", "%s", r.check.Title).Remedy = ""
		}
		for _, f := range r.findings {
			e.fitRemedy(f)
		}
		result.Checks = append(result.Checks, r.findings...)
	}
	order := []Status{Fail, Warn, Unknown, Pass}
	slices.SortStableFunc(result.Checks, func(a, b *Finding) int {
		return cmp.Compare(slices.Index(order, a.Status), slices.Index(order, b.Status))
	})
	return result
}

// Has reports whether a check, or with "" any check, has a finding of that status.
func (r Report) Has(id string, status Status) bool {
	return slices.ContainsFunc(r.Checks, func(f *Finding) bool { return f.Status == status && (id == "" || f.ID == id) })
}

// Only returns the findings that keep selects.
func (r Report) Only(keep func(*Finding) bool) Report {
	return Report{slices.DeleteFunc(slices.Clone(r.Checks), func(f *Finding) bool { return !keep(f) })}
}

// Blocks reports whether the finding stops an install.
func (f *Finding) Blocks() bool {
	return f.Status == Fail && f.wouldBlock()
}

func (f *Finding) wouldBlock() bool {
	return !f.harmless && slices.ContainsFunc(Checks(), func(c Check) bool { return c.ID == f.ID && c.Stage == Blocks })
}
