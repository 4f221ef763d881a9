package collect

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// loginSource is an evidence.Login, with what it takes to log in.
type loginSource struct {
	*evidence.Login

	target  config.VCenter
	account config.Account
	// noPassword is why there is none to try, or nil.
	noPassword *evidence.Gap
}

// addLogins makes one login for each account, however many drivers use it.
func (c *collector) addLogins() {
	for _, d := range c.result.Drivers {
		for i, described := range d.Settings.Value.VCenters {
			login := c.newLogin(d.Name, c.sources[d.Name].settings.VCenters[i], described)

			if twin := slices.IndexFunc(c.logins, login.isSameAs); twin >= 0 {
				c.logins[twin].Drivers = append(c.logins[twin].Drivers, d.Name)

				continue
			}

			c.logins = append(c.logins, login)
			c.result.Logins = append(c.result.Logins, login.Login)
		}
	}
}

// newLogin takes the file's password or, if there is none, the driver's own.
func (c *collector) newLogin(name driver.Name, target config.VCenter, described evidence.VCenter) *loginSource {
	source := c.sources[name]
	configured, _ := target.AccountOf(name)

	login := &loginSource{
		Login:   &evidence.Login{VCenter: described, Drivers: []driver.Name{name}},
		target:  target,
		account: config.Account{Username: configured.Username, Password: configured.Password},
	}

	live, hasLive := source.liveEntry(target.Server)
	if login.account.Password == "" && hasLive {
		mounted, _ := c.result.Driver(name).MountedSettings().VCenter(described.Server)
		login.account, login.VCenter.Username = live.Account, mounted.Username
	}

	switch {
	case login.account.Password == "" || source.hasDoubtfulPassword():
		none := evidence.NewGap(evidence.NoAccess, "there is no usable password for %s", described.Server).
			WithFix("give a vsphere.yaml with -f")
		login.noPassword = cmp.Or(c.NoPasswords, none)
	case login.account.Username == "":
		login.noPassword = evidence.NewGap(evidence.NoAccess, "there is no user name for %s", described.Server).
			WithFix("give a vsphere.yaml with -f")
	}

	return login
}

func (l *loginSource) isSameAs(other *loginSource) bool {
	sameTarget := l.target.Address() == other.target.Address() && l.target.Trust == other.target.Trust
	sameAccount := l.account == other.account && (l.noPassword == nil) == (other.noPassword == nil)

	return sameTarget && sameAccount && slices.Equal(l.target.Datacenters, other.target.Datacenters)
}

// liveEntry returns what the driver's own config has for a vCenter.
func (s *driverSource) liveEntry(server string) (config.VCenter, bool) {
	if s.mounted == nil {
		return config.VCenter{}, false
	}

	for _, vc := range s.mounted.Config.VCenters {
		if vc.Server == server {
			return vc, true
		}
	}

	return config.VCenter{}, false
}

// hasDoubtfulPassword reports whether the password may have been guessed from a broken file. Such a one must not be
// tried, since that would count against the account.
func (s *driverSource) hasDoubtfulPassword() bool {
	return s.secret == nil && s.mounted != nil && isDoubtful(s.mounted)
}

func isDoubtful(conf *driverconf.Conf) bool {
	// Folding leaves each value as it was.
	isBroken := conf.Fault != nil && !conf.Folded

	return isBroken || len(conf.Misread) > 0
}

// compareLive compares each driver's own login and trust with those that are checked. client is nil if vCenter has not
// answered.
func (c *collector) compareLive(login *loginSource, client *vcenter.Client) {
	login.Live = map[driver.Name]evidence.LiveLogin{}

	for _, name := range login.Drivers {
		live, found := c.sources[name].liveEntry(login.target.Server)
		if !found {
			continue
		}

		outcome := evidence.LiveLogin{
			HasPassword:  live.Password != "",
			SamePassword: live.Password != "" && live.Password == login.account.Password,
			SameTrust:    SameTrust(live.Trust, login.target.Trust),
		}

		if client != nil {
			fits := vcenter.HasThumbprint(client.Certificate, live.Thumbprint)
			outcome.WrongThumbprint = live.Thumbprint != "" && !fits
			outcome.WrongCA = live.CA != "" && !client.VerifiedBy(live.CA)
		}

		login.Live[name] = outcome
	}
}

// SameTrust compares a live driver's trust with that of vsphere.yaml. A mounted CA file holds the CAs of all vCenters.
func SameTrust(live, checked config.Trust) bool {
	sameCA := (live.CA == "") == (checked.CA == "") && strings.Contains(live.CA, strings.TrimSpace(checked.CA))

	return sameCA && live.Thumbprint == checked.Thumbprint && live.Insecure == checked.Insecure
}

// logIn tries once. It returns nil if there is no session, and the login then says why.
func (c *collector) logIn(ctx context.Context, login *loginSource) *vcenter.Session {
	client, err := c.systems.Dial(ctx, login.target)
	c.compareLive(login, client)

	if err != nil {
		if untrusted, ok := errors.AsType[*vcenter.CertificateError](err); ok {
			login.Untrusted = &evidence.Untrusted{Expired: untrusted.Expired}
		}

		login.About.Failure = evidence.GapOf(evidence.NoAccess, err)
	} else {
		login.About = evidence.Saw(aboutOf(client))
	}

	if gap := cmp.Or(login.About.Gap(), login.noPassword, c.NoLogin); gap != nil {
		login.Session.Failure = gap

		return nil
	}

	session, err := c.systems.logIn(ctx, client, login.target, login.account)
	if pool := c.systems.Pool; pool != nil && slices.Contains(login.Drivers, driver.CSI) {
		pool.account(login.target, login.account).isForStorage.Store(true)
	}

	login.Rejection = rejectionOf(err, login.account)
	login.Session = evidence.Part[struct{}]{Seen: err == nil, Failure: evidence.GapOf(evidence.LoginFailed, err)}

	return session
}

// rejectionOf is nil unless an error shows that a login is wrong.
func rejectionOf(err error, account config.Account) *evidence.Rejection {
	isPadded := strings.TrimSpace(account.Password) != account.Password

	if rejected, ok := errors.AsType[*vcenter.LoginError](err); ok {
		return &evidence.Rejection{Reason: rejected.Reason(), NoRole: rejected.NoRole, PaddedPassword: isPadded}
	}

	if stale, ok := errors.AsType[*OtherPasswordError](err); ok {
		return &evidence.Rejection{Reason: stale.Reason(), Untried: true, PaddedPassword: isPadded}
	}

	return nil
}

func aboutOf(client *vcenter.Client) evidence.About {
	return evidence.About{
		VCenter:         client.About,
		Windows:         client.Windows,
		Thumbprint:      vcenter.Thumbprint(client.Certificate),
		Expires:         client.Certificate.NotAfter,
		PubliclyTrusted: client.PubliclyTrusted(),
	}
}
