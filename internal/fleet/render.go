package fleet

import (
	"context"
	"runtime"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/gitops"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/render"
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

	batch := render.NewBatch()
	defer batch.Close()

	choices.Batch, options.Batch = batch, batch

	// Rendering waits for no network, so more workers than processors would gain nothing.
	workers := runtime.GOMAXPROCS(0)

	// All are planned before any is written, since a cluster ID is judged against the others.
	loop{workers: workers}.run(ctx, members, plans.keeping(func(_ context.Context, m *Member) (*plan.Plan, error) {
		return m.planOffline(options.For, choices)
	}))

	refuseSharedClusterIDs(members, func(m *Member) *config.Config {
		if p := plans.values[m]; p != nil {
			return p.Config
		}

		return nil
	})

	refuseSharedTargets(members, options.For, plans.values)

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

func (m *Member) planOffline(system driver.Bootstrap, options plan.Options) (*plan.Plan, error) {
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

	p, err := bootstrap.Plan(system, m.config, known, options)
	if err != nil {
		return nil, err
	}

	m.Warnings, m.Assumptions = p.Profile.Warnings, p.Assumptions
	m.config = nil // The plan has its own copy, and a large fleet need not keep both in memory.

	return p, nil
}

// refuseSharedTargets fails the members whose outputs would overwrite each other in a management cluster.
func refuseSharedTargets(members []*Member, system driver.Bootstrap, plans map[*Member]*plan.Plan) {
	if !system.HasManagementCluster() {
		return
	}

	holders := map[string][]*Member{}

	for _, m := range healthy(members) {
		target, err := bootstrap.TargetOf(system, plans[m])
		if err == nil { // Writing reports the others.
			holders[target.ClusterKey()] = append(holders[target.ClusterKey()], m)
		}
	}

	for cluster, sharing := range holders {
		if len(sharing) == 1 {
			continue
		}

		for _, m := range sharing {
			m.Err = problem.New("%s all name the Cluster %s", strings.Join(namesOf(sharing), ", "), cluster).
				WithFix("set bootstrap.clusterName in the vsphere.yaml of each")
		}
	}
}
