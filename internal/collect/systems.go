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

	mu    sync.Mutex
	dials map[endpoint]func() (*vcenter.Client, error)
	// rejections holds vCenter's answer to each login that it has refused.
	rejections map[credential]error

	contextNamed, vcentersNamed sync.Once
}

type endpoint struct {
	address string
	trust   config.Trust
}

type credential struct {
	address string
	account config.Account
}

// Dial returns the verified connection to a vCenter.
func (s *Systems) Dial(ctx context.Context, vc config.VCenter) (*vcenter.Client, error) {
	key := endpoint{address: vc.Address(), trust: vc.Trust}

	s.mu.Lock()

	if s.dials == nil {
		s.dials = map[endpoint]func() (*vcenter.Client, error){}
	}

	if s.dials[key] == nil {
		s.dials[key] = sync.OnceValues(func() (*vcenter.Client, error) {
			return vcenter.Dial(ctx, vc, s.Access.Timeout)
		})
	}

	dial := s.dials[key]
	s.mu.Unlock()

	return dial()
}

// logIn never repeats a login that has been rejected, however often a command collects: single sign-on locks accounts.
func (s *Systems) logIn(
	ctx context.Context, client *vcenter.Client, vc config.VCenter, account config.Account,
) (*vcenter.Session, error) {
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
