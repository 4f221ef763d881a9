package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/discover"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

// credentials are a driver's current ones.
type credentials struct {
	// existingSecret is empty if the Secret is ours.
	existingSecret string
	// Of the sources, the first that has a vCenter's login counts.
	sources []*config.Config
}

// of returns the current entry for a vCenter, or nil. With needsLogin, it must have a password.
func (c credentials) of(server string, d driver.Name, needsLogin bool) *config.VCenter {
	for _, source := range c.sources {
		for i := range source.VCenters {
			vc := &source.VCenters[i]
			if account, _ := vc.AccountOf(d); vc.Server == server && (account.Password != "" || !needsLogin) {
				return vc
			}
		}
	}
	return nil
}

// putInto replaces the logins and certificates of recorded settings.
func (c credentials) putInto(ctx context.Context, client *kube.Client, settings *config.Config, d driver.Name) error {
	section := settings.Section(d)
	takenOver := c.existingSecret == d.SecretName() // ours has become the user's, and we must not write to it
	switch wasTheirs := section.ExistingSecret != ""; {
	case takenOver, wasTheirs && c.existingSecret != "":
		section.ExistingSecret = c.existingSecret
	case wasTheirs:
		if err := c.requireIn(ctx, client, settings, d); err != nil {
			return err
		}
	}
	needsLogin := section.ExistingSecret == ""
	for i := range settings.VCenters {
		vc := &settings.VCenters[i]
		current := c.of(vc.Server, d, needsLogin)
		if current == nil {
			return fmt.Errorf("there is no current login of the %s for %s; put the settings that you want in vsphere.yaml, and run: vsphere-install install", d.Title(), vc.Server)
		}
		account, _ := vc.AccountOf(d)
		login, _ := current.AccountOf(d)
		if vc.Trust = current.Trust; needsLogin {
			*account = config.Account{Username: login.Username, Password: login.Password}
		}
	}
	return nil
}

// requireIn refuses to return to a Secret of the user's that has been left behind by a new password.
func (c credentials) requireIn(ctx context.Context, client *kube.Client, settings *config.Config, d driver.Name) error {
	earlier, err := client.ExistingSecret(ctx, d, settings)
	if err != nil {
		return err
	}
	if earlier.Conf == nil || slices.ContainsFunc(earlier.Conf.Config.VCenters, func(vc config.VCenter) bool {
		current := c.of(vc.Server, d, true)
		if current == nil {
			return false
		}
		login, _ := current.AccountOf(d)
		return vc.Password == "" || vc.Username == login.Username && vc.Password != login.Password
	}) {
		return fmt.Errorf("that run used the %s, which is gone or has an old password; bring it up to date first", earlier.Source)
	}
	return nil
}

func credentialsOf(cfg *config.Config, d driver.Name) credentials {
	return credentials{cfg.Section(d).ExistingSecret, []*config.Config{cfg}}
}

func liveCredentials(c discover.Cluster, h release.History, d driver.Name) (live credentials) {
	if last, ok := h.Last(release.Revision.Ours); ok {
		if settings, err := last.Settings(d); err == nil {
			live.existingSecret = settings.Section(d).ExistingSecret
		}
	}
	if in := c.State.Drivers[d]; in != nil && in.Conf != nil && in.Conf.Fault == nil {
		live.sources = []*config.Config{&in.Conf.Config}
	}
	return live
}

func (in *Installer) planCredentials(ctx context.Context, cfg *config.Config) (*Job, error) {
	c, histories, err := in.inspect(ctx)
	if err != nil {
		return nil, err
	}
	runs := histories.Runs()
	if len(runs) == 0 {
		return nil, errNotInstalled
	}
	for d, h := range histories {
		worked, ok := h.AsOf(runs[0])
		if !ok {
			continue
		}
		if last, _ := h.Newest(); last.Ours() && differ(worked, last, d) {
			return nil, fmt.Errorf("run %d, which changed more than credentials, has not finished; run install without --credentials-only", last.Run())
		}
		if was, err := worked.Settings(d); err == nil && cfg.Installs(d) && (was.Section(d).ExistingSecret == "") != (cfg.Section(d).ExistingSecret == "") {
			return nil, cfg.Problem(string(d)+".existingSecret", "adding or removing it changes more than credentials; run install without --credentials-only")
		}
	}
	current := func(d driver.Name) credentials {
		if cfg.Installs(d) {
			return credentialsOf(cfg, d)
		}
		return liveCredentials(c, histories[d], d)
	}
	job, err := in.planRecorded(ctx, c, histories, returnTo{run: runs[0], credentials: current})
	if err != nil {
		return nil, err
	}
	if len(job.request.Targets) == 0 {
		return nil, errors.New("no install has succeeded here yet; run install without --credentials-only")
	}
	job.request.CredentialsOnly = true
	return job, nil
}
