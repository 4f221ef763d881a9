// Package setup is "init": it finds out what it can from vCenter and the cluster, and asks for the rest.
package setup

import (
	"context"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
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
	// confirmedThumbprint is that of a certificate which the user has trusted on the terminal.
	confirmedThumbprint string
	isPasswordTyped     bool

	// cluster is nil if it could not be read.
	cluster   *collect.Cluster
	inventory evidence.Inventory
	// nodeVMs are those that were found.
	nodeVMs []*evidence.VM
}

// Run returns a configuration without a password.
func (s *Setup) Run(ctx context.Context) (*config.Config, error) {
	if s.NewCluster != "" && !bootstrap.IsClusterName(s.NewCluster) {
		return nil, problem.New("%q cannot be the name of a cluster", s.NewCluster).
			WithFix("use at most 63 lower-case letters, digits and hyphens")
	}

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

	if err := s.readInventory(ctx, session); err != nil {
		return nil, err
	}

	s.vc.Account = config.Account{Username: s.Username, PasswordEnv: s.PasswordEnv}

	s.vc.Datacenters, err = s.chooseDatacenters(ctx)
	if err != nil {
		return nil, err
	}

	cfg := &config.Config{VCenters: []config.VCenter{s.vc}}
	cfg.Bootstrap.ClusterName = s.NewCluster

	cfg.Topology, err = s.chooseTopology(ctx, session)
	if err != nil {
		return nil, err
	}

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
	if s.NewCluster != "" {
		return nil
	}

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

// readInventory finds the nodes' VMs too, if the cluster was read.
func (s *Setup) readInventory(ctx context.Context, session *vcenter.Session) (err error) {
	s.UI.Working("Reading vCenter's inventory")

	s.inventory, err = session.Inventory(ctx)
	if err != nil || s.cluster == nil {
		return err
	}

	nodes := s.cluster.Nodes.Value

	vms, err := session.FindVMs(ctx, nodes)
	if err != nil {
		return err
	}

	login := &evidence.Login{Inventory: evidence.Saw(s.inventory), VMs: evidence.Saw(vms)}

	for _, m := range evidence.Machines(nodes, []*evidence.Login{login}) {
		if m.VM != nil {
			s.nodeVMs = append(s.nodeVMs, m.VM)
		}
	}

	return nil
}
