package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/internal/rollout"
	"github.com/vsphere-install/vsphere-install/internal/verify"
)

// Result is how a job has ended.
type Result struct {
	// Changed is false if there was nothing to do.
	Changed  bool            `json:"changed"`
	Releases []ReleaseResult `json:"releases"`
	// Missed says which drivers --credentials-only has left with other credentials. Reverted says which of the Secrets
	// that it has written come from elsewhere, and will be put back.
	Missed   []string `json:"missed,omitempty"`
	Reverted []string `json:"reverted,omitempty"`
	// Verify is nil unless storage was verified afterwards.
	Verify *verify.Report `json:"verify,omitempty"`
}

// HasFaults reports whether the job is done, but has left something for the user to do.
func (r Result) HasFaults() bool {
	hasFaults := func(release ReleaseResult) bool { return len(release.Faults) > 0 }

	return len(r.Missed)+len(r.Reverted) > 0 || slices.ContainsFunc(r.Releases, hasFaults)
}

// ReleaseResult is one driver after a job.
type ReleaseResult struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Revision  int    `json:"revision"`
	Version   string `json:"version"`
	// Verified says that its pods run, and nothing of volumes. It is false if no Ready node could run a workload, a
	// dead node holds up its rollout, or it has Faults.
	Verified bool `json:"verified"`
	// Faults are what is wrong with a driver whose pods run.
	Faults []string `json:"faults,omitempty"`
}

// Execute writes what Check or Compare has found, and waits until it runs.
func (j *Job) Execute(ctx context.Context) (Result, error) {
	if err := j.takeBaselines(ctx); err != nil {
		return Result{}, err
	}

	o, changed := &observer{Job: j, results: []ReleaseResult{}}, j.Alters()
	write := func(ctx context.Context) error { return j.write(ctx, o) }

	var err error
	if changed || j.run.Needed() {
		err = j.locked(ctx, j.cluster, write)
	} else {
		err = write(ctx)
	}

	if err != nil {
		return Result{}, err
	}

	for i, step := range j.run.Steps {
		o.results[i].Revision = step.Revision()
	}

	return Result{Changed: changed, Releases: o.results, Missed: j.missed, Reverted: j.reverted()}, nil
}

func (j *Job) write(ctx context.Context, o *observer) error {
	awaitRestart, err := j.rekey(ctx, o)
	if err != nil {
		return j.recoverFrom(ctx, err)
	}

	if err := j.recoverFrom(ctx, j.run.Execute(ctx, o)); err != nil {
		return err
	}

	return awaitRestart(ctx)
}

// takeBaselines notes what is wrong with the drivers already, for which the run is not to blame.
func (j *Job) takeBaselines(ctx context.Context) (err error) {
	j.baselines = map[driver.Name]rollout.Baseline{}

	for _, step := range j.run.Steps {
		change := rollout.Change{
			Renews:       step.Renews,
			Reconfigures: step.ChangesConfig(),
			Began:        j.run.UnfinishedSince(step),
		}

		if j.run.HasWorked(step) {
			change.Live = j.cluster.ReleaseWorkloads(step.Driver)
		}

		j.baselines[step.Driver], err = rollout.TakeBaseline(ctx, j.cluster.Client, change)
		if err != nil {
			return err
		}
	}

	return nil
}

// recoverFrom rolls a failed upgrade back, and says in any case where the cluster stands.
func (j *Job) recoverFrom(ctx context.Context, err error) error {
	failed, isFailure := errors.AsType[*release.RunError](err)

	switch {
	case err == nil, !isFailure && ctx.Err() != nil:
		return err
	case !isFailure:
		return fmt.Errorf("%w\nThe run is unfinished; run the same command again to finish it", err)
	case failed.Outcome == release.NotBegun:
		return fmt.Errorf("%w\nNo driver was changed", err)
	}

	what := fmt.Errorf("the %s did not come up: %w", failed.Step.Driver.Noun(), err)

	switch {
	case failed.Outcome == release.Restored:
		return fmt.Errorf("%w\nThe adoption was undone, and the old install is back as it was", what)
	case failed.Outcome == release.LeftInPlace || j.request.CredentialsOnly:
		return fmt.Errorf("%w\nIt stays in place to be diagnosed (vsphere-install doctor); "+
			"the next run carries on", what)
	}

	j.UI.Warn("the upgrade failed; rolling back")

	to, err := j.rollBackFailed(ctx)
	if err != nil {
		return fmt.Errorf("%w\nRolling back failed too: %w\nTry again with: vsphere-install rollback", what, err)
	}

	return fmt.Errorf("%w\nThe upgrade was rolled back to the settings and versions of run %d", what, to)
}
