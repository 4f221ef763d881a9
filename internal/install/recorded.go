package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/vsphere-install/vsphere-install/internal/cluster"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/discover"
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

// recordedPlan is the plan of a revision, with its own chart and no passwords.
func recordedPlan(r release.Revision, d config.Driver) (*plan.Plan, error) {
	settings, err := r.Settings(d)
	if err != nil {
		return nil, err
	}
	p, err := plan.New(settings, facts.Facts{})
	if err == nil {
		p.Charts = map[string]*chart.Chart{d.Release(): r.Chart}
	}
	return p, err
}

// returnTo says what to render again.
type returnTo struct {
	run int
	// credentials returns a driver's current logins and certificates. An old password would lock the account.
	credentials func(config.Driver) credentials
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
	for _, d := range config.Drivers() {
		revision, ok := histories[d].AsOf(to.run)
		if !ok && histories[d].Pruned() {
			return nil, fmt.Errorf("the %s's history no longer goes back to run %d; "+
				"choose a later one from: vsphere-install status", d.Title(), to.run)
		} else if !ok {
			continue
		}
		p, err := recordedPlan(revision, d)
		if err != nil {
			return nil, err
		}
		// The other driver is rendered too, since patches may target it.
		settings := p.Config.WithPassword("not used")
		if to.withoutNodeDeletion && d == config.DriverCPI && config.Or(settings.CPI.NodeDeletion, true) {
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
		for _, other := range config.Drivers() {
			p.Config.Section(other).Enabled = new(other == d)
		}
		if err := p.Guard(live, true); err != nil {
			return nil, err
		}
		if settings.Section(d).ExistingSecret != "" {
			settings = settings.WithPassword("") // so that the stand-in is never tried
		}
		if d == config.DriverCSI {
			in.warnOfSyncerThatCannotConnect(ctx, c, settings)
		}
		job.request.Targets = append(job.request.Targets, release.Target{Driver: d, Settings: settings, Release: releaseOf(out, d)})
	}
	return job, nil
}

// warnOfSyncerThatCannotConnect speaks up before recorded settings bring back a syncer that refuses vCenter's TLS.
func (in *Installer) warnOfSyncerThatCannotConnect(ctx context.Context, c discover.Cluster, recorded *config.Config) {
	request, err := plan.Request(recorded, facts.Facts{})
	if err != nil {
		return
	}

	syncer := cmp.Or(request.SetSyncer, request.CSI.Set.Version)
	live := c.State.Drivers[config.DriverCSI].Workload(cluster.RoleController).SyncerVersion()
	if !profiles.NeedsEMS(syncer) || syncer == live {
		return
	}

	// vCenter may have been upgraded since that run. If it does not answer, the recorded release decides.
	var now facts.Facts
	now.VCenters, err = in.Systems.VCenters(ctx, recorded)
	request.Handshake = now.Handshake()
	allOfferEMS := err == nil && request.Handshake == profiles.HandshakeWithEMS

	if profiles.AvoidsEMS(request.VSphere, request.Handshake) && !allOfferEMS {
		in.UI.Warn("this goes back to CSI %s, whose syncer cannot connect unless a TLS proxy is in between, "+
			"since %s; new nodes then get no volumes. The newest driver that connects is %s",
			syncer, request.WhyNoEMS(), profiles.EMS().CSI)
	}
}
