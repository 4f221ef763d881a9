// Package install puts the steps of the commands that write in order: discover, plan, check, compare,
// write, wait and, after a failure, diagnose and roll back.
package ops

import (
	"context"
	"slices"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/discover"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/internal/rollout"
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
	// providerIDsHold is true if Check has seen a VM behind every providerID.
	providerIDsHold bool
	// baselines say how each driver stood before the first write.
	baselines map[driver.Name]rollout.Baseline
}

// Plan discovers, chooses and renders.
func (in *Installer) Plan(ctx context.Context, cfg *config.Config, options Options) (*Job, error) {
	cfg, err := cfg.ReadPasswords(options.Getenv)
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
	p, err := plan.New(cfg, found.Facts, plan.Options{AllowDowngrade: options.AllowDowngrade})
	if err != nil {
		return nil, err
	}
	out, err := p.Render(p.Config)
	if err != nil {
		return nil, err
	}
	in.UI.Profile(p.Profile)
	in.explainUpgrade(histories, p)

	job := &Job{Installer: in, cluster: found.Cluster, request: release.Request{Namespaces: out.Namespaces, Adopt: options.Adopt}}
	for _, d := range p.Config.Enabled() {
		job.request.Targets = append(job.request.Targets, release.Target{Driver: d, Settings: p.Config, Rendered: releaseOf(out, d)})
	}
	return job, nil
}

func releaseOf(out render.Output, d driver.Name) render.Release {
	return out.Releases[slices.IndexFunc(out.Releases, func(r render.Release) bool { return r.Name == d.ReleaseName() })]
}

// Compare finds what the job would change.
func (j *Job) Compare(ctx context.Context) ([]release.Change, error) {
	j.UI.Working("Comparing with the cluster")
	for _, target := range j.request.Targets {
		j.cluster.Client.HidePasswords(target.Settings)
	}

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
		for _, warning := range step.Warnings {
			j.UI.Warn("%s", warning)
		}
		if len(step.Stranded) > 0 {
			j.UI.Warn("this takes the CSI node plugin off nodes that have volumes attached, whose pods could then neither "+
				"stop nor move: %s", doctor.Some(step.Stranded))
		}
	}

	var hosted []string
	for _, w := range j.cluster.State.Hosted {
		hosted = append(hosted, w.String())
	}
	if len(hosted) > 0 {
		j.UI.Say("Note: these serve other clusters, going by their kubeconfigs, and are left alone: %s.", doctor.Some(hosted))
	}

	return j.run.Changes(), nil
}
