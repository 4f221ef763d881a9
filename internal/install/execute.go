package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/internal/rollout"
)

// Result is how a job has ended.
type Result struct {
	// Changed is false if there was nothing to do.
	Changed  bool            `json:"changed"`
	Releases []ReleaseResult `json:"releases"`
}

// ReleaseResult is one driver after a job.
type ReleaseResult struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Revision  int    `json:"revision"`
	Version   string `json:"version"`
	// Verified is false if no Ready node could run a workload, or a dead node holds up its rollout.
	Verified bool `json:"verified"`
}

// Execute writes what Check or Compare has found, and waits until it works.
func (j *Job) Execute(ctx context.Context) (Result, error) {
	o := &observer{Job: j, verified: map[config.Driver]bool{}}
	write := func(ctx context.Context) error { return j.recover(ctx, j.run.Execute(ctx, o)) }
	result := Result{Changed: j.run.Alters()}
	var err error
	if j.run.Needed() {
		err = j.locked(ctx, j.cluster, write)
	} else {
		err = write(ctx)
	}
	if err != nil {
		return Result{}, err
	}
	for _, step := range j.run.Steps {
		result.Releases = append(result.Releases, ReleaseResult{
			step.Release.Name, step.Release.Namespace, step.Revision(), step.Settings.Section(step.Driver).Version, o.verified[step.Driver],
		})
	}
	return result, nil
}

// recover rolls a failed upgrade back, and says in any case where the cluster stands.
func (j *Job) recover(ctx context.Context, err error) error {
	failed, ok := errors.AsType[*release.RunError](err)
	if !ok {
		if err != nil && ctx.Err() == nil {
			err = fmt.Errorf("%w\nThe run is unfinished; run the same command again to finish it", err)
		}
		return err
	}
	what := fmt.Errorf("the %s did not come up: %w", failed.Step.Driver.Title(), err)
	switch {
	case failed.Outcome == release.Restored:
		return fmt.Errorf("%w\nThe adoption was undone, and the old install is back as it was", what)
	case failed.Outcome == release.LeftInPlace || j.request.CredentialsOnly:
		return fmt.Errorf("%w\nIt stays in place to be diagnosed (vsphere-install doctor); the next run carries on", what)
	}
	j.UI.Warn("the upgrade failed; rolling back")
	to, err := j.rollBackFailed(ctx)
	if err != nil {
		return fmt.Errorf("%w\nRolling back failed too: %w\nTry again with: vsphere-install rollback", what, err)
	}
	return fmt.Errorf("%w\nThe upgrade was rolled back to the settings and versions of run %d", what, to)
}

type observer struct {
	*Job
	verified map[config.Driver]bool
}

func (o *observer) Wrote(c release.Change) {
	o.UI.Say("%s %s", strings.TrimSuffix(string(c.Action), "e")+"ed", c.Object())
}

func (o *observer) Verify(ctx context.Context, step *release.Step) error {
	title := step.Driver.Title()
	status, err := rollout.Wait(ctx, o.cluster.Client, step.Workloads, rollout.Options{
		Timeout: o.Timeout, Settle: o.Settle, Unchanged: !step.Changed(),
		Progress: func(s *rollout.Status) {
			if len(s.Waiting) == 0 {
				o.UI.Working("Watching that the %s stays up", title)
			} else {
				o.UI.Working("Waiting for the %s (%d of %d): %s", title, s.Done, s.Done+len(s.Waiting), s.Waiting[0])
			}
		},
	})
	if _, timedOut := errors.AsType[*rollout.TimeoutError](err); timedOut {
		o.diagnose(ctx)
		return &release.Failure{Err: err}
	} else if err != nil {
		return err
	}
	if len(status.NotReady) > 0 {
		o.UI.Warn("did not wait for the %s on nodes that are not Ready: %s", title, strings.Join(status.NotReady, ", "))
	}
	for _, held := range status.HeldUp {
		o.UI.Warn("%s", held)
	}
	for _, workload := range status.Unverified {
		o.UI.Warn("%s is applied, not verified: no Ready node can run it", workload)
	}
	if o.verified[step.Driver] = len(status.Unverified)+len(status.HeldUp) == 0; o.verified[step.Driver] {
		o.UI.Say("%s %s works.", title, step.Settings.Section(step.Driver).Version)
	}
	return nil
}

// diagnose runs while the failing pods are still there.
func (o *observer) diagnose(ctx context.Context) {
	o.UI.Working("Looking for the cause")
	state, err := o.cluster.Client.Inspect(ctx)
	var evidence *doctor.Evidence
	if err == nil {
		from := o.sources(state, false)
		if slices.Contains(o.SkipChecks, doctor.LoginCheck) {
			from.NoLogin = errors.New("the check login is skipped")
		}
		evidence, err = doctor.Gather(ctx, from)
	}
	if err != nil {
		o.UI.Warn("no diagnosis: %v", err)
		return
	}
	o.UI.Findings(doctor.Diagnose(evidence, o.SkipChecks).Only(func(f *doctor.Finding) bool { return f.Status == doctor.Fail }))
}
