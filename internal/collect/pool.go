package collect

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/memo"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// Pool is the vCenters of a fleet, for one run. The clusters that use one account share one login, and one scan of
// each kind. Close it.
type Pool struct {
	// run ends the pool's own requests. The context of one cluster must not, since others wait for their answers.
	run     context.Context
	timeout time.Duration

	dials memo.Map[endpoint, *vcenter.Client]

	mu       sync.Mutex
	accounts map[accountName]*sharedAccount
	// identities is as in evidence.Fleet.
	identities map[string]string
}

// accountName is the same for all spellings of one user on one vCenter.
type accountName struct{ address, user string }

func accountNameOf(vc config.VCenter, account config.Account) accountName {
	return accountName{address: vc.CanonicalAddress(), user: vcenter.CanonicalUser(account.Username)}
}

// NewPool returns a pool that has contacted nothing yet. timeout bounds each request.
func NewPool(ctx context.Context, timeout time.Duration) *Pool {
	return &Pool{
		run:        ctx,
		timeout:    timeout,
		accounts:   map[accountName]*sharedAccount{},
		identities: map[string]string{},
	}
}

// Close logs out.
func (p *Pool) Close() {
	var logouts sync.WaitGroup

	for _, account := range p.allAccounts() {
		if session := account.session; session != nil {
			logouts.Go(func() { session.Close(p.run) })
		}
	}

	logouts.Wait()
}

// allAccounts returns them sorted by vCenter and user.
func (p *Pool) allAccounts() []*sharedAccount {
	p.mu.Lock()
	defer p.mu.Unlock()

	return slices.SortedFunc(maps.Values(p.accounts), func(a, b *sharedAccount) int {
		return cmp.Or(cmp.Compare(a.name.address, b.name.address), cmp.Compare(a.name.user, b.name.user))
	})
}

func (p *Pool) account(vc config.VCenter, login config.Account) *sharedAccount {
	name := accountNameOf(vc, login)

	p.mu.Lock()
	defer p.mu.Unlock()

	if p.accounts[name] == nil {
		p.accounts[name] = &sharedAccount{name: name}
	}

	return p.accounts[name]
}

func (p *Pool) dial(vc config.VCenter) (*vcenter.Client, error) {
	return p.dials.Get(endpointOf(vc), func() (*vcenter.Client, error) {
		client, err := vcenter.Dial(p.run, vc, p.timeout)
		if err != nil {
			return nil, err
		}

		p.mu.Lock()
		defer p.mu.Unlock()

		// Neither is enough alone: a clone has the UUID, and a proxy in front of several may have one certificate.
		p.identities[vc.CanonicalAddress()] = client.InstanceUUID + " " + vcenter.Thumbprint(client.Certificate)

		return client, nil
	})
}

// logIn returns the account's shared session, if the login has the password that vCenter has accepted.
func (p *Pool) logIn(vc config.VCenter, login config.Account) (*vcenter.Session, error) {
	return p.account(vc, login).logIn(candidate{target: vc, login: login}, p.try)
}

// try sends a password only over a connection that its own cluster's settings trust.
func (p *Pool) try(c candidate) (*vcenter.Session, error) {
	client, err := p.dial(c.target)
	if err != nil {
		return nil, errNotSent
	}

	return client.Login(p.run, c.login)
}
