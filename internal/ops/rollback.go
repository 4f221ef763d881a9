package ops

import (
	"context"
	"reflect"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/internal/rollout"
)

// PlanRollback renders the settings and versions of a run, or with 0 of the one before the current.
func (in *Installer) PlanRollback(ctx context.Context, asked int) (*Job, error) {
	c, histories, err := in.inspect(ctx, nil)
	if err != nil {
		return nil, err
	}

	run, err := rollbackTarget(histories, asked)
	if err != nil {
		return nil, err
	}

	current := func(name driver.Name) credentials { return liveCredentials(c, histories[name], name) }

	job, err := in.planRecorded(ctx, c, histories, returnTo{run: run, credentials: current})
	if err != nil {
		return nil, err
	}

	job.request.RollbackTo = run
	in.UI.Say("Rolling back to the settings and versions of run %d, with the current logins and certificates.", run)

	return job, nil
}

// rollbackTarget returns the run to go back to, which must have succeeded. asked is 0 for the previous one.
func rollbackTarget(histories release.Histories, asked int) (int, error) {
	runs := histories.Runs()

	switch {
	case len(runs) == 0:
		return 0, notInstalled()
	case asked == 0:
		return previousRun(histories)
	case !slices.Contains(runs, asked) || !succeeded(histories, asked):
		return 0, problem.New("run %d is not among the recorded runs that succeeded", asked).
			WithFix("they are listed by: vsphere-install status")
	default:
		return asked, nil
	}
}

func succeeded(histories release.Histories, run int) bool {
	isFailureOfRun := func(r release.Revision) bool { return r.Ours() && r.Run() == run && !r.Succeeded() }

	for _, h := range histories {
		if slices.ContainsFunc(h, isFailureOfRun) {
			return false
		}
	}

	return true
}

// previousRun passes over the runs that failed or changed only credentials. It finishes a rollback that was cut off.
func previousRun(histories release.Histories) (int, error) {
	runs := histories.Runs()
	current := runs[0]

	for _, h := range histories {
		last, exists := h.Newest()
		isUnfinished := exists && last.Ours() && last.Run() == current && !last.Succeeded()

		if isUnfinished && last.RollbackTo() != 0 {
			return last.RollbackTo(), nil
		}
	}

	for _, run := range runs[1:] {
		wouldChange := !succeeded(histories, current) || runsDiffer(histories, run, current)
		if wouldChange && succeeded(histories, run) {
			return run, nil
		}
	}

	return 0, problem.New("no earlier run with other settings has succeeded here, so there is nothing to roll back to")
}

func runsDiffer(histories release.Histories, earlier, current int) bool {
	for name, h := range histories {
		was, existed := h.AsOf(earlier)
		is, _ := h.AsOf(current)

		if existed && differ(was, is, name) {
			return true
		}
	}

	return false
}

// differ compares two revisions in all but their credentials.
func differ(a, b release.Revision, name driver.Name) bool {
	if a == b {
		return false
	}

	sameSettings := reflect.DeepEqual(withoutCredentials(a, name).Values(), withoutCredentials(b, name).Values())

	return !sameSettings || !reflect.DeepEqual(a.Chart.Templates, b.Chart.Templates)
}

// withoutCredentials returns a revision's other settings. They are empty if the record cannot be read.
func withoutCredentials(r release.Revision, name driver.Name) *config.Config {
	settings, err := r.Settings(name)
	if err != nil {
		return &config.Config{}
	}

	for i, vc := range settings.VCenters {
		settings.VCenters[i] = config.VCenter{Server: vc.Server, Port: vc.Port, Datacenters: vc.Datacenters}
	}

	if section := settings.Section(name); section.ExistingSecret != "" {
		section.ExistingSecret = name.SecretName()
	}

	return settings
}

// rollBackFailed returns to what worked before the job, and says which run that was. The lock is held, and the job's
// logins have been checked.
func (j *Job) rollBackFailed(ctx context.Context) (int, error) {
	c, histories, err := j.inspect(ctx, nil)
	if err != nil {
		return 0, err
	}

	to := returnTo{
		credentials: func(name driver.Name) credentials { return j.checkedCredentials(c, histories[name], name) },
		// No check runs now, so node deletion comes back only if the job's own check has allowed it.
		withoutNodeDeletion: !deletesNodes(c) && !j.providerIDsHold,
	}

	for _, h := range histories {
		if before, exists := h.AsOf(j.run.ID - 1); exists {
			to.run = max(to.run, before.Run())
		}
	}

	back, err := j.planRecorded(ctx, c, histories, to)
	if err != nil {
		return 0, err
	}

	back.request.RollbackTo, back.baselines = to.run, map[driver.Name]rollout.Baseline{}
	for name, baseline := range j.baselines {
		back.baselines[name] = baseline.ForRollback()
	}

	if _, err := back.Compare(ctx); err != nil {
		return 0, err
	}

	return to.run, back.run.Execute(ctx, &observer{Job: back})
}

// checkedCredentials prefers the job's own. For a vCenter that the job has dropped, it has the driver's config as it is
// now, and then as it was before the job.
func (j *Job) checkedCredentials(now *collect.Cluster, h release.History, name driver.Name) credentials {
	checked := liveCredentials(now, h, name)
	fallbacks := slices.Concat(checked.sources, liveCredentials(j.cluster, nil, name).sources)

	for _, target := range j.request.Targets {
		if target.Driver == name {
			checked = credentialsOf(target.Settings, name)
		}
	}

	checked.sources = append(checked.sources, fallbacks...)

	return checked
}
