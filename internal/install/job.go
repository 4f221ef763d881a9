// Package install puts the steps of the commands that write in order: discover, plan, check, compare,
// write, wait and, after a failure, diagnose and roll back.
package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/cluster"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/discover"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/profiles"
	"github.com/vsphere-install/vsphere-install/render"
)

// UI is told what happens.
type UI interface {
	Say(format string, args ...any)
	Warn(format string, args ...any)
	// Working says what is being waited for. The next call of any method replaces it.
	Working(format string, args ...any)
	Profile(profiles.Profile)
	Findings(doctor.Report)
}

// Installer runs the commands that write.
type Installer struct {
	Systems *discover.Systems
	UI      UI
	// Timeout and Settle are as in rollout.Options.
	Timeout, Settle time.Duration
	SkipChecks      []string
}

// Options are those of "install" and "diff".
type Options struct {
	Facts                                  facts.Facts
	Getenv                                 func(string) string
	Adopt, AllowDowngrade, CredentialsOnly bool
}

// Job is a rendered request, of which nothing has been written.
type Job struct {
	*Installer
	cluster discover.Cluster
	request release.Request
	run     *release.Run
}

// Plan discovers, chooses and renders.
func (in *Installer) Plan(ctx context.Context, cfg *config.Config, options Options) (*Job, error) {
	cfg, err := cfg.WithPasswords(options.Getenv)
	if err != nil {
		return nil, err
	}
	if options.CredentialsOnly {
		return in.planCredentials(ctx, cfg)
	}
	in.UI.Working("Asking vCenter and the cluster what they are")
	found, err := in.Systems.Discover(ctx, cfg, options.Facts, true)
	if err != nil {
		return nil, err
	}
	histories, err := release.LoadHistories(found.State)
	if err != nil {
		return nil, err
	}
	// If the Secret has been deleted, the release still knows the ID that the volumes have.
	if last, ok := histories[config.DriverCSI].Last(release.Revision.Succeeded); ok && last.Ours() && found.Facts.CSI.ClusterID == "" {
		if recorded, err := last.Settings(config.DriverCSI); err == nil {
			found.Facts.CSI.ClusterID = recorded.ClusterID
		}
	}
	p, err := plan.New(cfg, found.Facts)
	if err != nil {
		return nil, err
	}
	out, err := p.Render(p.Config)
	if err == nil {
		err = p.Guard(found.Facts, options.AllowDowngrade)
	}
	if err != nil {
		return nil, err
	}
	in.UI.Profile(p.Profile)
	in.explainUpgrade(histories, p)

	job := &Job{Installer: in, cluster: found.Cluster, request: release.Request{Namespaces: out.Namespaces, Adopt: options.Adopt}}
	for _, d := range p.Config.Enabled() {
		job.request.Targets = append(job.request.Targets, release.Target{Driver: d, Settings: p.Config, Release: releaseOf(out, d)})
	}
	return job, nil
}

func releaseOf(out render.Output, d config.Driver) render.Release {
	return out.Releases[slices.IndexFunc(out.Releases, func(r render.Release) bool { return r.Name == d.Release() })]
}

// explainUpgrade says which facts have changed since each driver's last run.
func (in *Installer) explainUpgrade(histories release.Histories, p *plan.Plan) {
	var said []string
	for _, d := range p.Config.Enabled() {
		last, ok := histories[d].Last(release.Revision.Succeeded)
		if !ok || !last.Ours() {
			continue
		}
		if before, err := recordedPlan(last, d); err == nil {
			for _, change := range differences(before.Profile, p.Profile, d) {
				if !slices.Contains(said, change) {
					said = append(said, change)
					in.UI.Say("Upgrade: %s.", change)
				}
			}
		}
	}
}

// differences describes how a driver's profile has changed, and why.
func differences(before, now profiles.Profile, d config.Driver) (all []string) {
	why := func(topic string) string {
		return now.Reasons[slices.IndexFunc(now.Reasons, func(r profiles.Reason) bool { return r.Topic == topic })].Why
	}
	was, is := before.CPI.Version, now.CPI.Version
	if d == config.DriverCSI {
		was, is = before.CSI.Version, now.CSI.Version
	}
	if was != is {
		all = append(all, fmt.Sprintf("%s %s becomes %s (%s)", d.Title(), was, is, why(d.Title())))
	}
	if d == config.DriverCPI {
		return all
	}
	verb := map[bool]string{true: "added", false: "removed"}
	moved := fmt.Sprintf("vSphere was %s and is now %s", before.VSphere, now.VSphere)
	if before.Features.Resize != now.Features.Resize {
		all = append(all, fmt.Sprintf("the resizer and the classes' expansion are %s (%s)", verb[now.Features.Resize], moved))
	}
	if before.Features.Snapshots != now.Features.Snapshots {
		all = append(all, fmt.Sprintf("the snapshotter is %s (%s)", verb[now.Features.Snapshots], why("snapshotter")))
	}
	return all
}

// Compare finds what the job would change.
func (j *Job) Compare(ctx context.Context) ([]release.Change, error) {
	j.UI.Working("Comparing with the cluster")
	var err error
	if j.run, err = release.Prepare(ctx, j.cluster.Client, j.cluster.State, j.request); err != nil {
		return nil, err
	}
	for _, step := range j.run.Steps {
		for _, found := range step.Found {
			j.UI.Say("Adopting %s.", found)
		}
		for _, note := range step.Notes {
			j.UI.Say("Note: %s.", note)
		}
	}
	return j.run.Changes(), nil
}

func (j *Job) sources(state *cluster.State, preflight bool) doctor.Sources {
	from := doctor.Sources{Client: j.cluster.Client, State: state, Settings: map[config.Driver]*config.Config{}, Preflight: preflight, Dial: j.Systems.Dial}
	for _, target := range j.request.Targets {
		from.Settings[target.Driver], from.Planned = target.Settings, append(from.Planned, target.Release)
	}
	return from
}

// Check runs the checks that apply before an install, then Compare.
func (j *Job) Check(ctx context.Context) ([]release.Change, error) {
	j.UI.Working("Checking vCenter and the nodes")
	evidence, err := doctor.Gather(ctx, j.sources(j.cluster.State, true))
	if err != nil {
		return nil, err
	}
	report := doctor.Diagnose(evidence, j.SkipChecks)
	if blocking := report.Only((*doctor.Finding).Blocks); len(blocking.Checks) > 0 {
		j.UI.Findings(blocking)
		return nil, errors.New("nothing was changed, because of the failure above")
	}
	// Skipping cannot make it safe to run a CPI that would delete nodes.
	if slices.Contains(j.SkipChecks, doctor.ProviderIDCheck) && evidence.DeletesNodes() {
		failed := doctor.Diagnose(evidence, nil).Only(func(f *doctor.Finding) bool { return f.ID == doctor.ProviderIDCheck && f.Status == doctor.Fail })
		if len(failed.Checks) > 0 {
			j.UI.Findings(failed)
			return nil, errors.New("nothing was changed: this failure can be skipped only with cpi.nodeDeletion: false")
		}
	}
	j.UI.Findings(report)

	changes, err := j.Compare(ctx)
	if err != nil {
		return nil, err
	}
	for _, step := range j.run.Steps {
		firstCPI := step.Driver == config.DriverCPI && j.cluster.State.Drivers[config.DriverCPI] == nil
		for _, id := range []string{doctor.LoginCheck, doctor.ProviderIDCheck} {
			blind := firstCPI || id == doctor.LoginCheck && (step.Restarts(cluster.RoleController) || step.ChangesSecret())
			if blind && report.Has(id, doctor.Unknown) {
				return nil, fmt.Errorf("nothing was changed: the check %s could not run, and changing the %s is not safe without it; reach vCenter from here, or pass --skip-checks %s,%s",
					id, step.Driver.Title(), doctor.LoginCheck, doctor.ProviderIDCheck)
			}
		}
	}
	return changes, nil
}
