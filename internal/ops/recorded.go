package ops

import (
	"context"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// recordedChoice is what a revision has installed.
func recordedChoice(r release.Revision, name driver.Name) (*plan.Choice, error) {
	settings, err := r.Settings(name)
	if err != nil {
		return nil, err
	}

	return plan.Choose(settings, facts.Facts{})
}

// returnTo says what to render again.
type returnTo struct {
	run int
	// credentials returns a driver's current logins and certificates. An old password would lock the account.
	credentials func(driver.Name) credentials
	// withoutNodeDeletion keeps that off, whatever the run had.
	withoutNodeDeletion bool
}

// planRecorded renders each driver as it was after a run, but with the current logins and certificates.
func (in *Installer) planRecorded(
	ctx context.Context, c *collect.Cluster, histories release.Histories, to returnTo,
) (*Job, error) {
	job := &Job{Installer: in, cluster: c}

	for _, name := range driver.All() {
		revision, exists := histories[name].AsOf(to.run)

		switch {
		case exists:
			if err := job.addRecorded(ctx, name, revision, to); err != nil {
				return nil, err
			}
		case histories[name].Pruned():
			return nil, problem.New("the %s's history no longer goes back to run %d", name.Noun(), to.run).
				WithFix("choose a later one from: vsphere-install status")
		}
	}

	return job, nil
}

func (j *Job) addRecorded(ctx context.Context, name driver.Name, revision release.Revision, to returnTo) error {
	recorded, err := revision.Settings(name)
	if err != nil {
		return err
	}

	p, err := plan.Restore(recorded, name, revision.Chart, j.cluster.Facts(""))
	if err != nil {
		return err
	}

	// The other driver is rendered too, since patches may target it.
	settings := p.Config.WithPlaceholders()

	if to.withoutNodeDeletion && name == driver.CPI && ptr.Deref(settings.CPI.NodeDeletion, true) {
		settings.CPI.NodeDeletion = new(false)

		j.UI.Warn("node deletion stays off, since a node's providerID may match no VM; " +
			"check with: vsphere-install doctor")
	}

	if err := to.credentials(name).restore(ctx, j.cluster.Client, settings); err != nil {
		return err
	}

	out, err := p.Render(settings)
	if err != nil {
		return err
	}

	if settings.Section(name).ExistingSecret != "" {
		settings = settings.WithoutPasswords() // so that the placeholder is never tried
	}

	if name == driver.CSI {
		j.warnOfRestoredSyncer(ctx, p, settings)
	}

	j.addTarget(name, settings, out)

	return nil
}

// warnOfRestoredSyncer speaks up before recorded settings bring back a syncer that refuses vCenter's TLS.
func (j *Job) warnOfRestoredSyncer(ctx context.Context, p *plan.Plan, settings *config.Config) {
	live := j.cluster.Driver(driver.CSI).Workload(driver.RoleController).SyncerVersion()
	if !profiles.NeedsEMS(p.SyncerVersion()) || p.SyncerVersion() == live {
		return
	}

	// vCenter may have been upgraded since that run.
	now, err := j.Systems.VCenters(ctx, settings)
	allAnswered := err == nil

	if warning := p.WarnOfRestoredSyncer(now, allAnswered); warning != "" {
		j.UI.Warn("%s", warning)
	}
}
