// Package plan joins the configuration and the facts into what is to be installed. Planning is pure.
//
// A Choice is what would be installed, for the commands that only look. A Plan is a Choice that has passed the guards,
// and only a Plan renders objects for use. So what is reviewed is what is installed, and no command can forget a guard.
package plan

import (
	"helm.sh/helm/v3/pkg/chart"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/render"
)

// Options are what the user has agreed to, and how to render.
type Options struct {
	AllowDowngrade bool
	// Batch, if set, renders the plan. It saves time among many plans.
	Batch *render.Batch
}

// Plan is a Choice that harms no driver which is already there.
type Plan struct {
	*Choice

	options Options
}

// New chooses, and refuses a choice that would harm a live driver.
func New(cfg *config.Config, f facts.Facts, options Options) (*Plan, error) {
	choice, err := Choose(cfg, f)
	if err != nil {
		return nil, err
	}

	choice.batch = options.Batch

	p := &Plan{Choice: choice, options: options}
	if err := p.GuardAgainst(f); err != nil {
		return nil, err
	}

	if refusal := refuseSecondSnapshotController(p.Config, f); refusal != nil && cfg.Installs(driver.CSI) {
		return nil, refusal
	}

	return p, nil
}

// Restore plans to bring back one driver's recorded settings, with the chart that they were installed with.
// Going back to an earlier version is the purpose, so it needs no consent.
func Restore(recorded *config.Config, d driver.Name, recordedChart *chart.Chart, live facts.Facts) (*Plan, error) {
	choice, err := Choose(recorded, facts.Facts{})
	if err != nil {
		return nil, err
	}

	choice.charts = map[string]*chart.Chart{d.ReleaseName(): recordedChart}
	choice.yieldToOtherSnapshotController(live)

	p := &Plan{Choice: choice, options: Options{AllowDowngrade: true}}
	if err := p.guard([]driver.Name{d}, live); err != nil {
		return nil, err
	}

	return p, nil
}

// Render returns the objects. The Secrets among them hold the passwords that cfg holds, so cfg must be p.Config
// with its passwords read.
func (p *Plan) Render(cfg *config.Config) (render.Output, error) { return p.render(cfg) }
