package ops

import (
	"context"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/internal/rollout"
	"github.com/vsphere-install/vsphere-install/render"
)

// Options are those of "install" and "diff".
type Options struct {
	Facts                                  facts.Facts
	Getenv                                 func(string) string
	Adopt, AllowDowngrade, CredentialsOnly bool
}

// Job is a rendered request, of which nothing has been written.
type Job struct {
	*Installer

	cluster *collect.Cluster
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

	found, err := in.Systems.DiscoverLive(ctx, cfg, options.Facts)
	if err != nil {
		return nil, err
	}

	histories, err := release.LoadHistories(found.Cluster)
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

	for _, difference := range differencesFromLastRun(histories, p) {
		in.UI.Say("Upgrade: %s.", difference)
	}

	job := &Job{
		Installer: in,
		cluster:   found.Cluster,
		request:   release.Request{Namespaces: out.Namespaces, CRDs: out.CRDs, Adopt: options.Adopt},
	}

	for _, name := range p.Config.Enabled() {
		job.addTarget(name, p.Config, out)
	}

	return job, nil
}

func (j *Job) addTarget(name driver.Name, settings *config.Config, out render.Output) {
	i := slices.IndexFunc(out.Releases, func(r render.Release) bool { return r.Name == name.ReleaseName() })
	target := release.Target{Driver: name, Settings: settings, Rendered: out.Releases[i]}

	j.request.Targets = append(j.request.Targets, target)
}

// differencesFromLastRun says what has changed for each driver since we last installed it.
func differencesFromLastRun(histories release.Histories, p *plan.Plan) []plan.Difference {
	var all []plan.Difference

	for _, name := range p.Config.Enabled() {
		last, worked := histories[name].Last(release.Revision.Succeeded)
		if !worked || !last.Ours() {
			continue
		}

		// This only explains, so a record that cannot be read stops nothing.
		before, err := recordedChoice(last, name)
		if err == nil {
			all = append(all, plan.Differences(before.Profile, p.Profile, name)...)
		}
	}

	return all
}

// Compare finds what the job would change.
func (j *Job) Compare(ctx context.Context) ([]release.Change, error) {
	j.UI.Working("Comparing with the cluster")

	for _, target := range j.request.Targets {
		collect.HidePasswords(j.cluster.Client.Filter, target.Settings)
	}

	var err error

	j.run, err = release.Prepare(ctx, j.cluster, j.request)
	if err != nil {
		return nil, err
	}

	for _, step := range j.run.Steps {
		j.explainStep(step)
	}

	j.explainHosted()

	return j.run.Changes(), nil
}

func (j *Job) explainStep(step *release.Step) {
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

func (j *Job) explainHosted() {
	var hosted []string
	for _, w := range j.cluster.Hosted {
		hosted = append(hosted, w.String())
	}

	if len(hosted) > 0 {
		j.UI.Say("Note: these serve other clusters, going by their kubeconfigs, and are left alone: %s.",
			doctor.Some(hosted))
	}
}
