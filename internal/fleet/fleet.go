// Package fleet finds the clusters of a fleet, and works on them in parallel.
package fleet

import (
	"context"
	"path/filepath"
	"runtime"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/gitops"
	"github.com/vsphere-install/vsphere-install/internal/plan"
)

// Fleet is a directory with a subdirectory for each cluster. It is rendered without any network.
type Fleet struct {
	Dir string
	// Base comes before each cluster's own file, and Settings after it.
	Base     []config.File
	Settings []config.Setting
	Plan     plan.Options
	Options  gitops.Options
	// Progress, if set, is called as each cluster is started.
	Progress func(started, total int)
}

// Sync renders every cluster, in parallel. One that fails has an Err, and keeps its old output.
func (f Fleet) Sync(ctx context.Context) ([]*Member, error) {
	members, err := findMembers(f.Dir)
	if err != nil {
		return nil, err
	}

	// Rendering waits for no network, so more workers than processors would gain nothing.
	workers := runtime.GOMAXPROCS(0)

	// All are planned before any is written, since a cluster ID is judged against the others.
	loop{workers: workers}.run(ctx, members, f.planMember)
	refuseSharedClusterIDs(members)
	loop{workers: workers, progress: f.Progress}.run(ctx, members, f.renderMember)

	return members, context.Cause(ctx)
}

func (f Fleet) planMember(_ context.Context, m *Member) error {
	cfg, err := m.loadConfig(f.Base, f.Settings)
	if err != nil {
		return err
	}

	known, err := m.loadFacts()
	if err != nil {
		return err
	}

	if err := m.requireVersions(plan.VersionsOf(cfg, known)); err != nil {
		return err
	}

	m.plan, err = plan.New(cfg, known, f.Plan)
	if err != nil {
		return err
	}

	m.Warnings = m.plan.Profile.Warnings

	return nil
}

func (f Fleet) renderMember(ctx context.Context, m *Member) error {
	result, err := gitops.Sync(ctx, filepath.Join(m.dir, manifestsDirName), m.plan, f.Options)

	m.Result = result
	m.plan = nil // A large fleet need not keep every plan in memory.

	return err
}
