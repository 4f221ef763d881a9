package ops

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/internal/rollout"
)

// PlanRollback renders the settings and versions of a run, or with 0 of the one before the current.
func (in *Installer) PlanRollback(ctx context.Context, run int) (*Job, error) {
	c, histories, err := in.inspect(ctx)
	if err != nil {
		return nil, err
	}
	switch runs := histories.Runs(); {
	case len(runs) == 0:
		return nil, errNotInstalled
	case run == 0:
		if run = previousRun(histories); run == 0 {
			return nil, errors.New("no earlier run with other settings has succeeded here, so there is nothing to roll back to")
		}
	case !slices.Contains(runs, run) || !succeeded(histories, run):
		return nil, fmt.Errorf("run %d is not among the recorded runs that succeeded; they are listed by: vsphere-install status", run)
	}
	current := func(d driver.Name) credentials { return liveCredentials(c, histories[d], d) }
	job, err := in.planRecorded(ctx, c, histories, returnTo{run: run, credentials: current})
	if err != nil {
		return nil, err
	}
	job.request.RollbackTo = run
	in.UI.Say("Rolling back to the settings and versions of run %d, with the current logins and certificates.", run)
	return job, nil
}

func succeeded(histories release.Histories, run int) bool {
	for _, h := range histories {
		if _, failed := h.Last(func(r release.Revision) bool { return r.Ours() && r.Run() == run && !r.Succeeded() }); failed {
			return false
		}
	}
	return true
}

// previousRun passes over the runs that failed or changed only credentials. It returns 0 if none is left.
func previousRun(histories release.Histories) int {
	runs := histories.Runs()
	for _, h := range histories {
		if last, ok := h.Newest(); ok && last.Ours() && last.Run() == runs[0] && !last.Succeeded() && last.RollbackTo() != 0 {
			return last.RollbackTo() // finish that rollback
		}
	}
	for _, run := range runs[1:] {
		if succeeded(histories, run) && (!succeeded(histories, runs[0]) || differs(histories, run, runs[0])) {
			return run
		}
	}
	return 0
}

func differs(histories release.Histories, earlier, current int) bool {
	for d, h := range histories {
		was, existed := h.AsOf(earlier)
		if is, _ := h.AsOf(current); existed && differ(was, is, d) {
			return true
		}
	}
	return false
}

// differ compares two revisions in all but their credentials.
func differ(a, b release.Revision, d driver.Name) bool {
	kept := func(r release.Revision) *config.Config {
		settings, err := r.Settings(d)
		if err != nil {
			return &config.Config{}
		}
		for i, vc := range settings.VCenters {
			settings.VCenters[i] = config.VCenter{Server: vc.Server, Port: vc.Port, Datacenters: vc.Datacenters}
		}
		if section := settings.Section(d); section.ExistingSecret != "" {
			section.ExistingSecret = d.SecretName()
		}
		return settings
	}
	return a != b && (!reflect.DeepEqual(kept(a).Values(), kept(b).Values()) || !reflect.DeepEqual(a.Chart.Templates, b.Chart.Templates))
}

// rollBackFailed returns to what worked before the job. The lock is held, and the job's logins have been checked.
func (j *Job) rollBackFailed(ctx context.Context) (to int, err error) {
	c, histories, err := j.inspect(ctx)
	if err != nil {
		return 0, err
	}
	for _, h := range histories {
		if r, ok := h.AsOf(j.run.ID - 1); ok {
			to = max(to, r.Run())
		}
	}
	checked := func(d driver.Name) credentials {
		current := liveCredentials(c, histories[d], d)
		sources := slices.Concat(current.sources, liveCredentials(j.cluster, nil, d).sources)
		for _, target := range j.request.Targets {
			if target.Driver == d {
				current = credentialsOf(target.Settings, d)
			}
		}
		current.sources = append(current.sources, sources...)
		return current
	}

	// No check runs now, so node deletion comes back only if the job's own check has allowed it.
	keepNodes := !deletesNodes(c.State) && !j.providerIDsHold

	back, err := j.planRecorded(ctx, c, histories, returnTo{run: to, credentials: checked, withoutNodeDeletion: keepNodes})
	if err != nil {
		return 0, err
	}
	back.request.RollbackTo, back.baselines = to, map[driver.Name]rollout.Baseline{}
	for d, baseline := range j.baselines {
		back.baselines[d] = baseline.ForRollback()
	}
	if _, err := back.Compare(ctx); err != nil {
		return 0, err
	}
	return to, back.run.Execute(ctx, &observer{Job: back})
}
