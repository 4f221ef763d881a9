// Package collect reads vCenter and the cluster for every command, and turns what it sees into evidence and facts.
//
// It is where passwords end. It compares them and hides them in quoted text as it reads, and passes on only the
// outcome. It also owns the vCenter sessions, and so is where a login is tried once and then logged out.
package collect

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/memo"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// Announcer is told what a command is about to contact, so that a wrong context shows before anything else.
type Announcer interface {
	Context(name, server string)
	VCenters(servers []string)
}

// Systems reaches the vCenters and the cluster for one command. It asks each vCenter what it is only once.
type Systems struct {
	// Access.Timeout also bounds each request to vCenter.
	Access kube.Access
	// Announcer may be nil.
	Announcer Announcer
	// Invocation goes into the evidence.
	Invocation invocation.Flags
	// Pool is nil unless the cluster shares its vCenters with others of a fleet.
	Pool *Pool

	dials memo.Map[endpoint, *vcenter.Client]

	connecting sync.Once
	client     *kube.Client
	connectErr error

	mu sync.Mutex
	// rejections holds vCenter's answer to each login that it has refused.
	rejections map[credential]error

	contextNamed, vcentersNamed sync.Once
}

type endpoint struct {
	address string
	trust   config.Trust
}

func endpointOf(vc config.VCenter) endpoint { return endpoint{address: vc.Address(), trust: vc.Trust} }

type credential struct {
	address string
	account config.Account
}

// connect reads the kubeconfig once, so that its login runs only once too.
func (s *Systems) connect() (*kube.Client, error) {
	s.connecting.Do(func() { s.client, s.connectErr = kube.Connect(s.Access) })

	return s.client, s.connectErr
}

// Disconnect frees the connections to the cluster. Those of a whole fleet would take much memory.
func (s *Systems) Disconnect() {
	if s.client != nil {
		s.client.Disconnect()
	}
}

// Reach returns nil if the cluster answers.
func (s *Systems) Reach(ctx context.Context) error {
	client, err := s.connect()
	if err != nil {
		return err
	}

	_, err = client.Version(ctx)

	return err
}

// Dial returns the verified connection to a vCenter.
func (s *Systems) Dial(ctx context.Context, vc config.VCenter) (*vcenter.Client, error) {
	if s.Pool != nil {
		return s.Pool.dial(vc)
	}

	return s.dials.Get(endpointOf(vc), func() (*vcenter.Client, error) {
		return vcenter.Dial(ctx, vc, s.Access.Timeout)
	})
}

// logIn never repeats a login that has been rejected, however often a command collects: single sign-on locks accounts.
func (s *Systems) logIn(
	ctx context.Context, client *vcenter.Client, vc config.VCenter, account config.Account,
) (*vcenter.Session, error) {
	if s.Pool != nil {
		return s.Pool.logIn(vc, account)
	}

	key := credential{address: vc.Address(), account: account}

	s.mu.Lock()
	rejection := s.rejections[key]
	s.mu.Unlock()

	if rejection != nil {
		return nil, rejection
	}

	session, err := client.Login(ctx, account)
	if _, isRejected := errors.AsType[*vcenter.LoginError](err); isRejected {
		s.mu.Lock()
		defer s.mu.Unlock()

		if s.rejections == nil {
			s.rejections = map[credential]error{}
		}

		s.rejections[key] = err
	}

	return session, err
}

// WasRejected reports whether vCenter has rejected a login of this command.
func (s *Systems) WasRejected() bool {
	s.mu.Lock()
	defer s.mu.Unlock()

	return len(s.rejections) > 0
}

// TryLogin returns nil if vCenter accepts an account.
func (s *Systems) TryLogin(ctx context.Context, vc config.VCenter, account config.Account) error {
	client, err := s.Dial(ctx, vc)
	if err != nil {
		return err
	}

	session, err := s.logIn(ctx, client, vc, account)
	if err != nil {
		return err
	}

	session.Close(ctx)

	return nil
}

func (s *Systems) announceContext(client *kube.Client) {
	if s.Announcer != nil {
		s.contextNamed.Do(func() { s.Announcer.Context(client.Context, client.Server) })
	}
}

func (s *Systems) announceVCenters(all []config.VCenter) {
	if s.Announcer == nil {
		return
	}

	var servers []string

	for _, vc := range all {
		if vc.Server != "" && !slices.Contains(servers, vc.Server) {
			servers = append(servers, vc.Server)
		}
	}

	s.vcentersNamed.Do(func() { s.Announcer.VCenters(servers) })
}
