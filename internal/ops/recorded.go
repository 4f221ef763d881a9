package ops

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/discover"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/profiles"
)

var errNotInstalled = errors.New("this cluster has no release of ours; install with: vsphere-install install")

func (in *Installer) inspect(ctx context.Context) (discover.Cluster, release.Histories, error) {
	in.UI.Working("Reading the cluster")
	c, err := in.Systems.InspectAll(ctx)
	if err != nil {
		return c, nil, err
	}
	histories, err := release.LoadHistories(c.State)
	return c, histories, err
}

func (in *Installer) locked(ctx context.Context, c discover.Cluster, write func(context.Context) error) error {
	return release.Locked(ctx, c.Client, c.State, func(holder string) {
		in.UI.Say("Another run (%s) has the lock; watching whether it is alive.", holder)
	}, write)
}

// recordedChoice is what a revision has installed.
func recordedChoice(r release.Revision, d driver.Name) (*plan.Choice, error) {
	settings, err := r.Settings(d)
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
func (in *Installer) planRecorded(ctx context.Context, c discover.Cluster, histories release.Histories, to returnTo) (*Job, error) {
	live, err := c.Facts("")
	if err != nil {
		return nil, err
	}

	job := &Job{Installer: in, cluster: c}
	for _, d := range driver.All() {
		revision, ok := histories[d].AsOf(to.run)
		if !ok && histories[d].Pruned() {
			return nil, fmt.Errorf("the %s's history no longer goes back to run %d; "+
				"choose a later one from: vsphere-install status", d.Title(), to.run)
		} else if !ok {
			continue
		}
		recorded, err := revision.Settings(d)
		if err != nil {
			return nil, err
		}
		p, err := plan.Restore(recorded, d, revision.Chart, live)
		if err != nil {
			return nil, err
		}
		// The other driver is rendered too, since patches may target it.
		settings := p.Config.WithPlaceholders()
		if to.withoutNodeDeletion && d == driver.CPI && ptr.Deref(settings.CPI.NodeDeletion, true) {
			settings.CPI.NodeDeletion = new(false)
			in.UI.Warn("node deletion stays off, since a node's providerID may match no VM; check with: vsphere-install doctor")
		}
		if err := to.credentials(d).putInto(ctx, c.Client, settings, d); err != nil {
			return nil, err
		}
		out, err := p.Render(settings)
		if err != nil {
			return nil, err
		}
		if settings.Section(d).ExistingSecret != "" {
			settings = settings.WithoutPasswords() // so that the stand-in is never tried
		}
		if d == driver.CSI {
			in.warnOfRestoredSyncer(ctx, c, p, settings)
		}
		job.request.Targets = append(job.request.Targets, release.Target{Driver: d, Settings: settings, Rendered: releaseOf(out, d)})
	}
	return job, nil
}

// warnOfRestoredSyncer speaks up before recorded settings bring back a syncer that refuses vCenter's TLS.
func (in *Installer) warnOfRestoredSyncer(ctx context.Context, c discover.Cluster, p *plan.Plan, settings *config.Config) {
	live := c.State.Drivers[driver.CSI].Workload(driver.RoleController).SyncerVersion()
	if !profiles.NeedsEMS(p.SyncerVersion()) || p.SyncerVersion() == live {
		return
	}

	// vCenter may have been upgraded since that run.
	now, err := in.Systems.VCenters(ctx, settings)
	if warning := p.WarnOfRestoredSyncer(now, err == nil); warning != "" {
		in.UI.Warn("%s", warning)
	}
}
