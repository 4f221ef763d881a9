package verify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// outcome is an error that ends a step with a status. After any other error, that is Unknown.
type outcome struct {
	status Status
	// message is ours, and quoted is someone else's.
	message, quoted, fix string
}

func (o *outcome) Error() string { return o.message }

func failure(format string, args ...any) *outcome {
	return &outcome{status: Fail, message: fmt.Sprintf(format, args...)}
}

func skip(format string, args ...any) *outcome {
	return &outcome{status: Skipped, message: fmt.Sprintf(format, args...)}
}

func inability(format string, args ...any) *outcome {
	return &outcome{status: Unknown, message: fmt.Sprintf(format, args...)}
}

func (o *outcome) quoting(text string) *outcome {
	o.quoted = text

	return o
}

func (o *outcome) withFix(fix string) *outcome {
	o.fix = fix

	return o
}

// perform times an action, which says what it has seen, and fills in the step. It returns no step after an interrupt.
func (r *run) perform(ctx context.Context, step *Step, action func() (string, error)) []*Step {
	if ctx.Err() != nil {
		return nil
	}

	began := time.Now()

	seen, err := action()
	if ctx.Err() != nil {
		return nil
	}

	step.Seconds = secondsSince(began)

	switch ended, isOutcome := errors.AsType[*outcome](err); {
	case err == nil:
		step.Status, step.Message = Pass, seen
	case isOutcome:
		step.Status, step.Message, step.Fix = ended.status, ended.message, ended.fix
		step.Error = r.Cluster.Client.Filter.Line(ended.quoted)
	default:
		step.Status, step.Message, step.Fix = Unknown, problem.Of(err).Cause, problem.Of(err).Fix
	}

	r.Observer.Ended(step)

	return []*Step{step}
}

// conclude records a step whose status is known without trying.
func (r *run) conclude(ctx context.Context, step *Step, known error) []*Step {
	return r.perform(ctx, step, func() (string, error) { return "", known })
}

func secondsSince(began time.Time) float64 {
	return float64(time.Since(began).Milliseconds()) / 1000
}
