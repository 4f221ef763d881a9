// Package setup is "init": it finds out what it can from vCenter and the cluster, and asks for the rest.
package setup

import (
	"context"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/problem"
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

	if err := s.readCluster(ctx); err != nil {
		return nil, err
	}

	s.vc.Account = config.Account{Username: s.Username, PasswordEnv: s.PasswordEnv}

	s.vc.Datacenters, err = s.chooseDatacenters(ctx, session)
	if err != nil {
		return nil, err
	}

	cfg := &config.Config{VCenters: []config.VCenter{s.vc}}

	cfg.StorageClasses, err = s.chooseStorageClasses(ctx, session)
	if err != nil {
		return nil, err
	}

	if err := s.setClusterID(ctx, session, cfg); err != nil {
		return nil, err
	}

	return cfg, nil
}

// readCluster fails only if it is interrupted, since the file can be written without the cluster.
func (s *Setup) readCluster(ctx context.Context) error {
	s.UI.Working("Reading the cluster")

	cluster, err := s.Systems.InspectAll(ctx, []config.VCenter{s.vc})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}

	if err != nil {
		s.UI.Warn("going on without the cluster: %v", err)
	}

	s.cluster = cluster

	return nil
}

// need returns a given answer, or asks until there is one. Without a terminal, it fails with the fix howToGive.
func (s *Setup) need(ctx context.Context, given, question, howToGive string) (string, error) {
	if given != "" {
		return given, nil
	}

	if s.Prompter == nil {
		return "", cannotAsk(question).WithFix("%s", howToGive)
	}

	for {
		answer, err := s.Prompter.Ask(ctx, question, "")
		if err != nil || answer != "" {
			return answer, err
		}
	}
}

func cannotAsk(question string) *problem.Problem {
	return problem.New("there is no terminal on which to ask for the %s", question)
}
