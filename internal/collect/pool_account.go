package collect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// mostRejections is how often one run lets vCenter reject an account. By default, single sign-on locks it at five, and
// drivers with a stale password add failures of their own.
const mostRejections = 2

// errNotSent means that a password has not left this machine, since its vCenter could not be reached or trusted.
var errNotSent = errors.New("the password was not sent")

// OtherPasswordError means that a password was not tried, because vCenter has accepted another for the same account.
type OtherPasswordError struct{ Server, Username string }

// Reason says why the password is taken for a wrong one.
func (*OtherPasswordError) Reason() string {
	return "it has accepted another password from other clusters, so this one was not tried"
}

func (e *OtherPasswordError) Error() string {
	return fmt.Sprintf("the password of %s for vCenter %s is stale: %s", e.Username, e.Server, e.Reason())
}

// candidate is a login, and the way to vCenter of a cluster that has it.
type candidate struct {
	target config.VCenter
	login  config.Account
}

// tryFunc sends one login to vCenter.
type tryFunc func(candidate) (*vcenter.Session, error)

// sharedAccount decides which of a fleet's passwords for one account are tried.
type sharedAccount struct {
	name accountName

	// mu is held during a login, so that no two are under way at once.
	mu sync.Mutex
	// candidates have an entry for each cluster and password.
	candidates []candidate
	// answers has vCenter's to each password that was tried. It is nil for the one that works.
	answers map[string]error
	// known is true once vCenter has recognised a password, even if the account has no role.
	known bool
	// failure is a login that got no answer. It may have counted against the account, so no other follows.
	failure error
	// session is the login, and shared is how the clusters use it.
	session, shared *vcenter.Session
	server          string
	// isForStorage is true once a CSI driver has used it. The CPI's own account may not list disks.
	isForStorage atomic.Bool
}

// nominate counts one cluster for a password.
func (a *sharedAccount) nominate(c candidate) {
	a.mu.Lock()
	defer a.mu.Unlock()

	a.candidates = append(a.candidates, c)
}

// logIn tries the passwords that most clusters have, and only then the caller's own.
func (a *sharedAccount) logIn(own candidate, try tryFunc) (*vcenter.Session, error) {
	a.mu.Lock()
	defer a.mu.Unlock()

	for _, c := range append(byPopularity(a.candidates), own) {
		_, isAnswered := a.answers[own.login.Password]
		if isAnswered || a.isClosed() {
			break
		}

		a.attempt(c, try)
	}

	return a.outcomeFor(own)
}

func (a *sharedAccount) isClosed() bool {
	return a.known || a.failure != nil || len(a.answers) >= mostRejections
}

func (a *sharedAccount) attempt(c candidate, try tryFunc) {
	if _, wasTried := a.answers[c.login.Password]; wasTried {
		return
	}

	session, err := try(c)
	rejection, isRejected := errors.AsType[*vcenter.LoginError](err)

	switch {
	case errors.Is(err, errNotSent):
		return
	case err == nil:
		a.known = true
		a.session, a.shared = session, session.Share()
		a.server = c.target.Server
	case isRejected:
		a.known = rejection.NoRole
	default:
		a.failure = err
	}

	if a.answers == nil {
		a.answers = map[string]error{}
	}

	a.answers[c.login.Password] = err
}

func (a *sharedAccount) outcomeFor(c candidate) (*vcenter.Session, error) {
	answer, wasTried := a.answers[c.login.Password]

	switch {
	case wasTried && answer == nil:
		return a.shared, nil
	case wasTried:
		return nil, answer
	case a.known:
		return nil, &OtherPasswordError{Server: c.target.Server, Username: c.login.Username}
	case a.failure != nil:
		return nil, a.failure
	default:
		return nil, problem.New("this cluster's password for %s was not tried, since vCenter %s has rejected "+
			"two others and more could lock the account", c.login.Username, c.target.Server).
			WithFix("give the clusters the right password, or run the command for this one alone")
	}
}

// byPopularity puts first the passwords that most clusters have and, for each, the connections that verify vCenter. A
// tie keeps its order.
func byPopularity(candidates []candidate) []candidate {
	votes := map[string]int{}
	for _, c := range candidates {
		votes[c.login.Password]++
	}

	risk := func(c candidate) int {
		if c.target.Insecure {
			return 1
		}

		return 0
	}

	sorted := slices.Clone(candidates)
	slices.SortStableFunc(sorted, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(votes[b.login.Password], votes[a.login.Password]), cmp.Compare(risk(a), risk(b)))
	})

	return sorted
}
