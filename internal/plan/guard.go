package plan

import (
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// GuardAgainst refuses a plan that would harm the drivers of some facts: such a driver keeps its namespace, its
// cluster ID and the topology keys of its volumes, and is not downgraded by accident. New has done this for its own
// facts, so it is for further ones, such as a directory's previous output.
func (p *Plan) GuardAgainst(f facts.Facts) error { return p.guard(p.Config.Enabled(), f) }

// guard returns every refusal at once. Each guard returns nil if it has nothing against the plan.
func (p *Plan) guard(drivers []driver.Name, f facts.Facts) error {
	cfg := p.Config

	var refusals problem.List
	for _, d := range drivers {
		live := *f.Live(d)
		refusals = append(refusals, refuseMove(cfg, d, live), p.refuseDowngrade(d, live.Version))
	}

	if slices.Contains(drivers, driver.CSI) {
		refusals = append(refusals,
			refuseOtherClusterID(cfg, f.CSI),
			refuseOtherSourceOfID(cfg, f),
			refuseLostTopologyKeys(cfg, f.CSI),
		)
	}

	return slices.DeleteFunc(refusals, func(refusal *problem.Problem) bool { return refusal == nil }).Err()
}

// refuseMove keeps a driver in its namespace.
func refuseMove(cfg *config.Config, d driver.Name, live facts.Live) *problem.Problem {
	key, planned := string(d)+".namespace", cfg.Section(d).Namespace
	if live.Namespace == "" || live.Namespace == planned {
		return nil
	}

	onlyTheIDIsLeft := live.GeneratedClusterID && live.Version == ""
	if onlyTheIDIsLeft {
		return cfg.Problem(key, "the ConfigMap %s in %s holds the generated ID, and the driver reads it only from its "+
			"own namespace", driver.ClusterIDConfigMap, live.Namespace).
			WithFix("keep %s, or move the ConfigMap to %s", live.Namespace, planned)
	}

	return cfg.Problem(key, "the %s is in %s, and moving it to %s would run two at once",
		d.Noun(), live.Namespace, planned).
		WithFix("keep %s, or uninstall it first", live.Namespace)
}

// refuseOtherClusterID keeps the ID that the volumes are registered under.
func refuseOtherClusterID(cfg *config.Config, live facts.Live) *problem.Problem {
	if live.ClusterID == "" || live.ClusterID == cfg.ClusterID {
		return nil
	}

	return cfg.Problem("clusterID", "it is %q, but this cluster's volumes are registered under %q and would be lost "+
		"from view", cfg.ClusterID, live.ClusterID).
		WithFix("write clusterID: %q, or, if there are none yet, uninstall the driver first", live.ClusterID)
}

// refuseOtherSourceOfID keeps a generated ID generated, and a configured one configured.
func refuseOtherSourceOfID(cfg *config.Config, f facts.Facts) *problem.Problem {
	const key, fix = "csi.generatedClusterID", "remove this key"

	wantsGenerated, hasGenerated := ptr.Deref(cfg.CSI.GeneratedClusterID, false), f.CSI.GeneratedClusterID
	sourceIsKnown := f.Cluster != nil || f.CSI.ClusterID != ""

	switch {
	case hasGenerated && !wantsGenerated:
		return cfg.Problem(key, "the cluster has a generated ID, beside which a configured one stops the driver").
			WithFix(fix)
	case wantsGenerated && !hasGenerated && sourceIsKnown:
		return cfg.Problem(key, "the cluster has no generated ID, so the driver would make up a new one").WithFix(fix)
	}

	return nil
}

// refuseLostTopologyKeys keeps the node labels that volumes are bound to.
func refuseLostTopologyKeys(cfg *config.Config, live facts.Live) *problem.Problem {
	planned := cfg.Topology.Keys()
	isKept := func(key string) bool { return slices.Contains(planned, key) }

	lost := slices.DeleteFunc(slices.Clone(live.TopologyKeys), isKept)
	if len(lost) == 0 {
		return nil
	}

	return cfg.Problem("topology", "volumes are bound to the node labels %s, which new nodes would no longer get",
		strings.Join(lost, ", ")).
		WithFix("keep those keys (import --from-cluster prints the settings)")
}
