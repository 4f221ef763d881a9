package ops

import (
	"context"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

// credentials are a driver's current logins and certificates.
type credentials struct {
	driver driver.Name
	// existingSecret is empty if the Secret is ours.
	existingSecret string
	// Of the sources, the first that has a vCenter counts.
	sources []*config.Config
}

func credentialsOf(cfg *config.Config, name driver.Name) credentials {
	return credentials{driver: name, existingSecret: cfg.Section(name).ExistingSecret, sources: []*config.Config{cfg}}
}

// liveCredentials are those in the driver's own config, unless that is broken.
func liveCredentials(c *collect.Cluster, h release.History, name driver.Name) credentials {
	live := credentials{driver: name}

	if last, found := h.Last(release.Revision.Ours); found {
		settings, err := last.Settings(name)
		if err == nil {
			live.existingSecret = settings.Section(name).ExistingSecret
		}
	}

	if conf := c.Configs[name]; conf != nil && conf.Fault == nil {
		live.sources = []*config.Config{&conf.Config}
	}

	return live
}

// entryFor returns the first entry for a vCenter that matches, or nil.
func (c credentials) entryFor(server string, matches func(config.Account) bool) *config.VCenter {
	for _, source := range c.sources {
		for i := range source.VCenters {
			vc := &source.VCenters[i]

			account, _ := vc.AccountOf(c.driver)
			if vc.Server == server && matches(*account) {
				return vc
			}
		}
	}

	return nil
}

func hasPassword(account config.Account) bool { return account.Password != "" }

// restore replaces the logins and certificates of recorded settings.
func (c credentials) restore(ctx context.Context, client *kube.Client, settings *config.Config) error {
	section := settings.Section(c.driver)

	wasTheUsers, isTheUsers := section.ExistingSecret != "", c.existingSecret != ""
	wasTakenOver := c.existingSecret == c.driver.SecretName() // ours has become the user's, and we must not write to it

	switch {
	case wasTakenOver, wasTheUsers && isTheUsers:
		section.ExistingSecret = c.existingSecret
	case wasTheUsers:
		earlier, err := collect.ExistingSecret(ctx, client, c.driver, settings)
		if err != nil {
			return err
		}

		if err := c.refuseOutdatedSecret(earlier); err != nil {
			return err
		}
	}

	return c.putInto(settings)
}

// putInto needs a current login for each vCenter, unless the user's own Secret has the logins.
func (c credentials) putInto(settings *config.Config) error {
	needsLogin := settings.Section(c.driver).ExistingSecret == ""
	isEnough := func(account config.Account) bool { return hasPassword(account) || !needsLogin }

	for i := range settings.VCenters {
		vc := &settings.VCenters[i]

		current := c.entryFor(vc.Server, isEnough)
		if current == nil {
			return problem.New("there is no current login of the %s for %s", c.driver.Noun(), vc.Server).
				WithFix("put the settings that you want in vsphere.yaml, and run: vsphere-install install")
		}

		vc.Trust = current.Trust

		if needsLogin {
			account, _ := vc.AccountOf(c.driver)
			login, _ := current.AccountOf(c.driver)
			*account = config.Account{Username: login.Username, Password: login.Password}
		}
	}

	return nil
}

// refuseOutdatedSecret stops a return to a Secret of the user's that a new password has left behind.
func (c credentials) refuseOutdatedSecret(earlier collect.Config) error {
	if earlier.Conf != nil && !slices.ContainsFunc(earlier.Conf.Config.VCenters, c.supersedes) {
		return nil
	}

	return problem.New("that run used the %s, which is gone or has an old password", earlier.Source).
		WithFix("bring it up to date first")
}

// supersedes reports whether an earlier entry lacks the current password of its user.
func (c credentials) supersedes(earlier config.VCenter) bool {
	current := c.entryFor(earlier.Server, hasPassword)
	if current == nil {
		return false
	}

	login, _ := current.AccountOf(c.driver)
	hasOldPassword := earlier.Username == login.Username && earlier.Password != login.Password

	return earlier.Password == "" || hasOldPassword
}
