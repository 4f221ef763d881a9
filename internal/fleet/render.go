package fleet

import (
	"context"
	"runtime"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/gitops"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Render writes every cluster's manifests, without any network. One that fails keeps its old output.
func (f Fleet) Render(
	ctx context.Context, choices plan.Options, options gitops.Options,
) (Report[gitops.Result], error) {
	members, err := f.loadDirectory()
	if err != nil {
		return Report[gitops.Result]{}, err
	}

	var (
		plans   results[plan.Plan]
		written results[gitops.Result]
	)

	// Rendering waits for no network, so more workers than processors would gain nothing.
	workers := runtime.GOMAXPROCS(0)

	// All are planned before any is written, since a cluster ID is judged against the others.
	loop{workers: workers}.run(ctx, members, plans.keeping(func(_ context.Context, m *Member) (*plan.Plan, error) {
		return m.planOffline(choices)
	}))

	refuseSharedClusterIDs(members, func(m *Member) *config.Config {
		if p := plans.values[m]; p != nil {
			return p.Config
		}

		return nil
	})

	members, err = f.choose(members)
	if err != nil {
		return Report[gitops.Result]{}, err
	}

	write := func(ctx context.Context, m *Member) (*gitops.Result, error) {
		result, err := gitops.Sync(ctx, m.ManifestsDir(), plans.take(m), options)
		if err != nil {
			return nil, err
		}

		return &result, nil
	}

	loop{workers: workers, progress: f.Progress}.run(ctx, members, written.keeping(write))

	return written.report(members), context.Cause(ctx)
}

func (m *Member) planOffline(options plan.Options) (*plan.Plan, error) {
	known, err := m.loadFacts()
	if err != nil {
		return nil, err
	}

	// This names the member's own files as the fix, where plan's error could name only the keys.
	if versions := plan.VersionsOf(m.config, known); versions.VSphere == "" || versions.Kubernetes == "" {
		return nil, problem.New("its versions are not known").
			WithFix("set vsphereVersion and kubeVersion in %s, or write its %s with \"detect --fleet\"",
				m.ConfigPath(), factsFileName)
	}

	p, err := plan.New(m.config, known, options)
	if err != nil {
		return nil, err
	}

	m.Warnings = p.Profile.Warnings
	m.config = nil // The plan has its own copy, and a large fleet need not keep both in memory.

	return p, nil
}
