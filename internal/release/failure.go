package release

import (
	"context"
	"errors"
	"fmt"

	helmrelease "helm.sh/helm/v3/pkg/release"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// Failure means that the cluster refused a write, or that a driver did not come up. After any other error, such as a
// lost connection, the run is merely unfinished.
type Failure struct{ Err error }

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// Outcome says where a Failure has left the cluster.
type Outcome int

// The outcomes.
const (
	// LeftInPlace means that there was no working revision to return to.
	LeftInPlace Outcome = iota
	// NeedsRollback means that the caller should run the previous settings again.
	NeedsRollback
	// Restored means that the install that was to be adopted is back as it was.
	Restored
	// NotBegun means that the cluster has refused to record the run, and no driver was changed. There is no Step.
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

// stepProgress is how a step stands when its run fails.
type stepProgress struct {
	// hasRevision is true if the step has a pending revision, and revisionIsNew if this attempt created it.
	hasRevision, revisionIsNew bool
	started, verified          bool
	// hasPrevious is true if a revision worked before this run.
	hasPrevious bool
	// isRollback is true if the run is itself a rollback.
	isRollback bool
	// adoptionUndone is true if the step adopted an install that is put back.
	adoptionUndone bool
}

// progressOf describes a step. undone is the adoption that is undone, or nil.
func (r *Run) progressOf(s *Step, undone *journal) stepProgress {
	_, hasPrevious := r.Previous(s)

	return stepProgress{
		hasRevision:    s.revision.exists(),
		revisionIsNew:  s.revisionIsNew,
		started:        s.started,
		verified:       s.verified,
		hasPrevious:    hasPrevious,
		isRollback:     r.rollbackTo != 0,
		adoptionUndone: undone.covers(s.Driver),
	}
}

// outcomeOf decides what follows from the failure of a step.
func outcomeOf(failed stepProgress) Outcome {
	switch {
	case failed.adoptionUndone:
		return Restored
	case failed.hasPrevious && failed.hasRevision && !failed.isRollback:
		return NeedsRollback
	default:
		return LeftInPlace
	}
}

// revisionFate is what becomes of a step's pending revision when its run fails.
type revisionFate int

const (
	noRevision revisionFate = iota
	// forgetAttempts removes it with those of all earlier attempts at the adoption.
	forgetAttempts
	removeRevision
	markDeployed
	markFailed
)

// revisionFateOf decides that for each step of a run that has failed, whether at this step or at another.
func revisionFateOf(step stepProgress, outcome Outcome) revisionFate {
	willBeRolledBack := outcome == NeedsRollback && step.hasPrevious

	switch {
	case !step.hasRevision:
		return noRevision
	case step.adoptionUndone:
		return forgetAttempts
	case !step.started && step.revisionIsNew:
		return removeRevision
	case step.verified && !willBeRolledBack:
		return markDeployed
	default:
		return markFailed
	}
}

// recordIfFailure turns a *Failure into a *RunError: it undoes an adoption, and settles the pending revisions. It
// passes any other error through.
func (r *Run) recordIfFailure(ctx context.Context, failed *Step, cause error, observer Observer) error {
	if _, ok := errors.AsType[*Failure](cause); !ok {
		return cause
	}

	var undone *journal

	if r.adoption != nil && !r.adoption.isCommitted(r.Steps) {
		undone = r.adoption

		if err := r.api.restore(ctx, undone); err != nil {
			return fmt.Errorf("%w\nputting the old install back failed too: %w", cause, err)
		}
	}

	outcome := outcomeOf(r.progressOf(failed, undone))

	for _, s := range r.Steps {
		fate := revisionFateOf(r.progressOf(s, undone), outcome)

		if err := r.settleRevision(ctx, s, fate, failed.Driver, observer); err != nil {
			return fmt.Errorf("%w\nrecording that failed too: %w", cause, err)
		}
	}

	if undone != nil {
		if err := r.api.remove(ctx, undone.ref()); err != nil {
			return errors.Join(cause, err)
		}
	}

	return &RunError{Step: failed, Outcome: outcome, Err: cause}
}

func (r *Run) settleRevision(
	ctx context.Context, s *Step, fate revisionFate, failedAt driver.Name, observer Observer,
) error {
	switch fate {
	case forgetAttempts:
		return r.forgetAdoption(ctx, s)
	case removeRevision:
		return r.api.remove(ctx, s.revision.record())
	case markDeployed:
		return r.commit(ctx, s, observer)
	case markFailed:
		description := fmt.Sprintf("Run %d failed at the %s", r.ID, failedAt.Noun())

		return r.api.setStatus(ctx, s.revision, helmrelease.StatusFailed, description)
	default:
		return nil
	}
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
