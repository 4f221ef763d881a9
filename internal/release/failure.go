package release

import (
	"context"
	"errors"
	"fmt"

	"helm.sh/helm/v3/pkg/release"
)

// Failure means that the cluster refused a write, or that a driver did not come up. After any other
// error, such as a lost connection, the run is merely unfinished.
type Failure struct{ Err error }

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// Outcome says where a Failure has left the cluster.
type Outcome int

// The outcomes.
const (
	// LeftInPlace: there was no working revision to return to.
	LeftInPlace Outcome = iota
	// NeedsRollback: the caller should run the previous settings again.
	NeedsRollback
	// Restored: the install that was to be adopted is back as it was.
	Restored
	// NotBegun: the cluster has refused to record the run, and no driver was changed. There is no Step.
	NotBegun
)

// RunError is a Failure that Execute has recorded.
type RunError struct {
	Step    *Step
	Outcome Outcome
	Err     error
}

func (e *RunError) Error() string { return e.Err.Error() }
func (e *RunError) Unwrap() error { return e.Err }

// fail records the failure of a step, and undoes an adoption.
func (r *Run) fail(ctx context.Context, step *Step, cause error, observer Observer) error {
	failed := &RunError{Step: step, Err: cause}
	if _, worked := r.Previous(failed.Step); worked && failed.Step.revision.Release != nil && r.rollbackTo == 0 {
		failed.Outcome = NeedsRollback
	}
	undo := r.adoption != nil && !r.adoptionCommitted()
	if undo {
		if err := r.api.restore(ctx, r.adoption); err != nil {
			return fmt.Errorf("%w\nputting the old install back failed too: %w", cause, err)
		}
		if r.adoption.covers(failed.Step.Driver) {
			failed.Outcome = Restored
		}
	}
	for _, s := range r.Steps {
		var err error
		_, worked := r.Previous(s)
		switch {
		case s.revision.Release == nil:
		case undo && r.adoption.covers(s.Driver):
			err = r.forgetAdoption(ctx, s)
		case !s.started && s.isNew:
			err = r.api.remove(ctx, s.revision.record())
		case s.works && (failed.Outcome != NeedsRollback || !worked):
			err = r.commit(ctx, s, observer)
		default:
			err = r.api.setStatus(ctx, s.revision, release.StatusFailed, fmt.Sprintf("Run %d failed at the %s", r.ID, failed.Step.Driver.Title()))
		}
		if err != nil {
			return fmt.Errorf("%w\nrecording that failed too: %w", cause, err)
		}
	}
	if undo {
		if err := r.api.remove(ctx, r.adoption.ref()); err != nil {
			return errors.Join(cause, err)
		}
	}
	return failed
}

// forgetAdoption removes the records of every attempt at an adoption, so that the old install is foreign again.
func (r *Run) forgetAdoption(ctx context.Context, s *Step) error {
	for _, attempt := range append(s.history.ours(), s.revision) {
		if attempt.Run() < r.adoption.Run {
			continue
		}
		if err := r.api.remove(ctx, attempt.record()); err != nil {
			return err
		}
	}
	return nil
}
