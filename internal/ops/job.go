package ops

import (
	"context"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/internal/rollout"
	"github.com/vsphere-install/vsphere-install/profiles"
	"github.com/vsphere-install/vsphere-install/render"
)

// Options are those of "install" and "diff".
type Options struct {
	Facts                                  facts.Facts
	Getenv                                 func(string) string
	Adopt, AllowDowngrade, CredentialsOnly bool
	// Preview is true for a job that is only shown, and never executed.
	Preview bool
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

	// The rest is for --credentials-only, and about the drivers that are no targets of the request.
	rekeys      []*release.Rekey
	loginsToTry []login
	// missed says which of them keep other credentials than vsphere.yaml has.
	missed []string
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

	in.explainProfile(histories, p)

	job := &Job{
		Installer: in,
		cluster:   found.Cluster,
		request: release.Request{
			Namespaces: out.Namespaces, CRDs: out.CRDs, Adopt: options.Adopt, Preview: options.Preview,
		},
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

// explainProfile gives the reasons for a profile, unless each driver was last installed with the same.
func (in *Installer) explainProfile(histories release.Histories, p *plan.Plan) {
	var differences []plan.Difference

	isSameSite := true

	for _, name := range p.Config.Enabled() {
		before := lastProfile(histories[name], name)
		if before == nil {
			isSameSite = false

			continue
		}

		differences = append(differences, plan.Differences(*before, p.Profile, name)...)
		isSameSite = isSameSite && before.VSphere == p.Profile.VSphere && before.Kubernetes == p.Profile.Kubernetes
	}

	if isSameSite && len(differences) == 0 {
		in.UI.SameProfile(p.Profile)

		return
	}

	in.UI.Profile(p.Profile)

	for _, difference := range differences {
		in.UI.Say("Upgrade: %s.", difference)
	}
}

// lastProfile returns the one with which we last installed a driver, or nil.
func lastProfile(h release.History, name driver.Name) *profiles.Profile {
	last, worked := h.Last(release.Revision.Succeeded)
	if !worked || !last.Ours() {
		return nil
	}

	// This only explains, so a record that cannot be read stops nothing.
	before, err := recordedChoice(last, name)
	if err != nil {
		return nil
	}

	return &before.Profile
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
	j.explainReverters()

	for _, warning := range slices.Concat(j.missed, j.reverted()) {
		j.UI.Warn("%s", warning)
	}

	return slices.Concat(j.rekeyChanges(), j.run.Changes()), nil
}

// Alters reports whether the job has anything to write. It is called after Compare.
func (j *Job) Alters() bool { return j.run.Alters() || len(j.rekeyChanges()) > 0 }

// HandOvers are the steps without which install would refuse a previewed adoption. It is called after Compare.
func (j *Job) HandOvers() []string { return j.run.HandOvers }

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
			"stop nor move: %s", problem.FirstFew(step.Stranded))
	}
}

func (j *Job) explainHosted() {
	var hosted []string
	for _, w := range j.cluster.Hosted {
		hosted = append(hosted, w.String())
	}

	if len(hosted) > 0 {
		j.UI.Say("Note: these serve other clusters, going by their kubeconfigs, and are left alone: %s.",
			problem.FirstFew(hosted))
	}
}
