package gitops

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// guard treats the previous output as a live driver, which is what it has become.
func (i index) guard(p *plan.Plan, dir string) error {
	previous := facts.Facts{CPI: i.CPI, CSI: i.CSI}

	refusal := p.GuardAgainst(previous)
	if refusal == nil {
		refusal = refuseDroppedDriver(p.Config, previous)
	}

	if refusal == nil {
		return nil
	}

	return fmt.Errorf("%w\nThis is measured against the previous output. If no cluster runs that, or you mean it, "+
		"delete those lines from %s", refusal, filepath.Join(dir, indexName))
}

// refuseOtherTarget keeps a forgotten or mistyped --for from replacing every file, which a sync would then prune. It
// also keeps a second cluster from getting the ID of the first.
func (i index) refuseOtherTarget(wanted bootstrap.Target, dir string) error {
	switch {
	case i.FormatVersion == 0:
		return nil
	case i.For == "" && wanted.System != "":
		return problem.New("%s holds plain manifests", dir).WithFix("leave out --for, or choose another directory")
	case i.For != wanted.System:
		return problem.New("%s holds the output for %s", dir, i.For.Title()).
			WithFix("pass --for %s, or choose another directory", i.For)
	case i.Cluster != wanted.ClusterKey():
		return problem.New("%s is for the Cluster %s, and not for %s", dir, i.Cluster, wanted.ClusterKey()).
			WithFix("give another cluster its own directory and clusterID; if that name was wrong, remove this one")
	default:
		return nil
	}
}

// refuseDroppedDriver keeps a driver's manifests, since only uninstall may take it off a cluster.
func refuseDroppedDriver(cfg *config.Config, previous facts.Facts) error {
	for _, d := range driver.All() {
		wasRendered := previous.Live(d).Namespace != ""
		if wasRendered && !cfg.Installs(d) {
			return cfg.Problem(string(d)+".enabled", "leaving the %s out would delete its manifests, and Argo CD or "+
				"Flux would then remove it", d.Noun()).
				WithFix("keep it enabled")
		}
	}

	return nil
}

// explainMove returns the warnings about leaving the previous output's CSI version. It leaves out those
// that the profile has already, as it does when the facts show the same version.
func (i index) explainMove(p *plan.Plan) []string {
	return slices.DeleteFunc(p.ExplainMove(i.CSI.Version), func(warning string) bool {
		return slices.Contains(p.Profile.Warnings, warning)
	})
}
