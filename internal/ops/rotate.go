package ops

import (
	"context"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

const withoutCredentialsOnly = "run install without --credentials-only"

// planCredentials gives the logins and certificates of cfg to every driver that can take them. For our releases, it
// renders the last run again.
func (in *Installer) planCredentials(ctx context.Context, cfg *config.Config) (*Job, error) {
	c, histories, err := in.inspect(ctx, cfg.VCenters)
	if err != nil {
		return nil, err
	}

	collect.HidePasswords(c.Client.Filter, cfg)

	job := &Job{Installer: in, cluster: c}

	switch {
	case len(histories.Runs()) > 0:
		job, err = in.planRecordedCredentials(ctx, c, histories, cfg)
	case len(c.Installed.Value) == 0:
		err = noDriver()
	}

	if err != nil {
		return nil, err
	}

	job.request.CredentialsOnly = true

	for _, installed := range c.Installed.Value {
		if err := job.addUnreleased(ctx, installed, cfg); err != nil {
			return nil, err
		}
	}

	reachesNone := len(job.request.Targets)+len(job.rekeys) == 0
	if reachesNone && len(job.missed) > 0 {
		return nil, problem.New("%s", strings.Join(job.missed, "\n"))
	}

	return job, nil
}

func (in *Installer) planRecordedCredentials(
	ctx context.Context, c *collect.Cluster, histories release.Histories, cfg *config.Config,
) (*Job, error) {
	newestRun := histories.Runs()[0]

	for _, name := range driver.All() {
		if err := refuseMoreThanCredentials(cfg, name, histories[name], newestRun); err != nil {
			return nil, err
		}
	}

	current := func(name driver.Name) credentials {
		if cfg.Installs(name) {
			return credentialsOf(cfg, name)
		}

		return liveCredentials(c, histories[name], name)
	}

	job, err := in.planRecorded(ctx, c, histories, returnTo{run: newestRun, credentials: current})
	if err == nil && len(job.request.Targets) == 0 {
		return nil, problem.New("no install has succeeded here yet").WithFix(withoutCredentialsOnly)
	}

	return job, err
}

// refuseMoreThanCredentials stops --credentials-only where it would change something else about a driver as well.
func refuseMoreThanCredentials(cfg *config.Config, name driver.Name, h release.History, newestRun int) error {
	worked, exists := h.AsOf(newestRun)
	if !exists {
		return nil
	}

	if last, _ := h.Newest(); last.Ours() && differ(worked, last, name) {
		return problem.New("run %d, which changed more than credentials, has not finished", last.Run()).
			WithFix(withoutCredentialsOnly)
	}

	recorded, err := worked.Settings(name)
	if err != nil {
		return err
	}

	hadOwn, hasOwn := recorded.Section(name).ExistingSecret != "", cfg.Section(name).ExistingSecret != ""
	if cfg.Installs(name) && hadOwn != hasOwn {
		return cfg.Problem(string(name)+".existingSecret", "adding or removing it changes more than credentials").
			WithFix(withoutCredentialsOnly)
	}

	return nil
}
