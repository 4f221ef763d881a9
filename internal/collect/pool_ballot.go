package collect

import (
	"context"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// Ballot is the logins that one cluster's drivers use.
type Ballot []candidate

// BallotOfFile returns the logins of the drivers that a file enables. Its passwords have been read.
func BallotOfFile(cfg *config.Config) Ballot {
	var ballot Ballot

	for _, name := range cfg.Enabled() {
		if cfg.Section(name).ExistingSecret == "" {
			ballot = ballot.with(cfg, name)
		}
	}

	return ballot
}

// LiveBallot reads the logins of the live drivers for which a file, which may be nil, has none. It leaves out those
// that it cannot read, and keeps nothing else of the cluster, since a whole fleet would not fit into memory.
func (s *Systems) LiveBallot(ctx context.Context, file *config.Config) Ballot {
	client, err := s.connect()
	if err != nil {
		return nil
	}

	c := &Cluster{Client: client, Configs: map[driver.Name]*driverconf.Conf{}}
	_, _ = c.readInstalled(ctx) // The command's own look will report a failure.

	var ballot Ballot

	for _, name := range driver.All() {
		isInFile := file != nil && file.Section(name).ExistingSecret == ""

		if conf := c.Configs[name]; conf != nil && !isDoubtful(conf) && !isInFile {
			ballot = ballot.with(&conf.Config, name)
		}
	}

	return ballot
}

// with adds a driver's logins. A cluster counts once for a password, also if both of its drivers have it.
func (b Ballot) with(cfg *config.Config, name driver.Name) Ballot {
	for _, vc := range cfg.VCenters {
		account, _ := vc.AccountOf(name)
		login := config.Account{Username: account.Username, Password: account.Password}

		isCounted := slices.ContainsFunc(b, func(c candidate) bool {
			return SameAccount(c.target, c.login, vc, login) && c.login.Password == login.Password
		})
		if login.Username != "" && login.Password != "" && !isCounted {
			b = append(b, candidate{target: vc, login: login})
		}
	}

	return b
}

// Count adds a cluster's passwords to those from which the pool chooses.
func (p *Pool) Count(ballot Ballot) {
	for _, c := range ballot {
		p.account(c.target, c.login).nominate(c)
	}
}

// TryLogins returns nil if vCenter accepts every login of a ballot.
func (s *Systems) TryLogins(ctx context.Context, ballot Ballot) error {
	for _, c := range ballot {
		if err := s.TryLogin(ctx, c.target, c.login); err != nil {
			return err
		}
	}

	return nil
}

// SameAccount reports whether two logins are those of one user on one vCenter, however they are spelled.
func SameAccount(a config.VCenter, aLogin config.Account, b config.VCenter, bLogin config.Account) bool {
	return accountNameOf(a, aLogin) == accountNameOf(b, bLogin)
}
