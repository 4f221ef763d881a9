// Package setup is "init": it finds out what it can from vCenter and the cluster, and asks for the rest.
package setup

import (
	"context"
	"fmt"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// Prompter asks the user.
type Prompter interface {
	Ask(ctx context.Context, question, suggestion string) (string, error)
	AskSecret(ctx context.Context, question string) (string, error)
	Confirm(ctx context.Context, question string) (bool, error)
}

// UI is told what was found.
type UI interface {
	Say(format string, args ...any)
	Warn(format string, args ...any)
	Working(format string, args ...any)
}

// Setup holds the answers so far.
type Setup struct {
	Answers
	Systems *collect.Systems
	UI      UI
	// Prompter is nil without a terminal. Then nothing waits for input, and no certificate is trusted anew.
	Prompter Prompter

	vc config.VCenter
	// cluster is nil if it could not be read.
	cluster *collect.Cluster
}

// Run returns a configuration without a password.
func (s *Setup) Run(ctx context.Context) (*config.Config, error) {
	client, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	session, err := s.login(ctx, client)
	if err != nil {
		return nil, err
	}
	defer session.Close(ctx)

	s.UI.Working("Reading the cluster")

	s.cluster, err = s.Systems.InspectAll(ctx, []config.VCenter{s.vc})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}

	if err != nil {
		s.UI.Warn("going on without the cluster: %v", err)
	}
	cfg := &config.Config{}
	for _, step := range []func(context.Context, *vcenter.Session, *config.Config) error{s.chooseDatacenters, s.choosePolicy, s.chooseClusterID} {
		if err := step(ctx, session, cfg); err != nil {
			return nil, err
		}
	}
	s.vc.Account = config.Account{Username: s.Username, PasswordEnv: s.PasswordEnv}
	cfg.VCenters = []config.VCenter{s.vc}
	return cfg, nil
}

// need returns a given answer, or asks for it, or says how to give it.
func (s *Setup) need(ctx context.Context, given, question, how string) (answer string, err error) {
	for answer = given; answer == "" && err == nil; {
		if s.Prompter == nil {
			return "", fmt.Errorf("there is no terminal on which to ask for the %s; %s", question, how)
		}
		answer, err = s.Prompter.Ask(ctx, question, "")
	}
	return answer, err
}
