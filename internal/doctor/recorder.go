package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// recorder takes one check's findings.
type recorder struct {
	check    *Check
	findings []*Finding
	// hasJudged is true once the check has looked at something that could have been wrong.
	hasJudged bool
	// isExplained is true if some of its findings have moved under their causes.
	isExplained bool

	known map[statement]*Finding
}

type statement struct{ subject, message string }

// judged says that the check has seen all that it needs of some subject. Without that it cannot pass.
func (r *recorder) judged() { r.hasJudged = true }

func (r *recorder) add(status Status, about subject, format string, args ...any) *Finding {
	said := statement{subject: about.text, message: fmt.Sprintf(format, args...)}

	// Both drivers often see the same thing.
	if earlier := r.known[said]; earlier != nil {
		return earlier
	}

	f := &Finding{
		ID:      r.check.ID,
		Status:  status,
		Subject: about.text,
		Object:  about.object,
		Message: said.message,
		check:   r.check,
		pattern: format,
		fix:     r.check.Fix,
	}

	if format == "%s" {
		f.pattern = f.Message
	}

	if r.known == nil {
		r.known = map[statement]*Finding{}
	}

	r.known[said] = f
	r.findings = append(r.findings, f)

	return f
}

func (r *recorder) fail(about subject, format string, args ...any) *Finding {
	return r.add(Fail, about, format, args...)
}

func (r *recorder) warn(about subject, format string, args ...any) *Finding {
	return r.add(Warn, about, format, args...)
}

// sees reports whether all of some parts were seen, and makes the first gap a finding.
func (r *recorder) sees(gaps ...*evidence.Gap) bool {
	gap := cmp.Or(gaps...)
	if gap != nil {
		r.unknown(gap)
	}

	return gap == nil
}

func (r *recorder) unknown(gap *evidence.Gap) *Finding {
	f := r.add(Unknown, subject{}, "%s", gap.Cause)
	f.gap = gap

	return f.use(Remedy{Advice: gap.Fix})
}

// cannotTell is for a check that has seen all there is, and still has no answer.
func (r *recorder) cannotTell(format string, args ...any) *Finding {
	return r.unknown(evidence.NewGap(evidence.CannotTell, format, args...))
}

func (r *recorder) has(status Status) bool {
	return slices.ContainsFunc(r.findings, func(f *Finding) bool { return f.Status == status })
}
