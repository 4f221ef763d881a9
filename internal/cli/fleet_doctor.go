package cli

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/fleet"
)

func (x *examiner) examineFleet(ctx context.Context) error {
	f, err := x.fleet()
	if err != nil {
		return x.fail(err)
	}

	report, err := f.Doctor(ctx, x.flags.target, x.flags.skipChecks)
	if err != nil {
		return x.fail(err)
	}

	across := doctor.Report{Checks: report.Checks}
	hasFound := x.fails(across) || report.Any(func(d *fleet.Diagnosis) bool { return x.fails(d.Report) })

	if !x.isUnattended() && x.flags.output != formatScript {
		return cmp.Or(printFleet(x.app, report, x.fleetText(report)), foundIf(hasFound))
	}

	var all []examined
	for _, o := range report.Clusters {
		all = append(all, examined{name: o.Name, report: ptr.Deref(o.Value, fleet.Diagnosis{}).Report, err: o.Err})
	}

	warnOf(x.app, report)

	if x.flags.output == formatScript {
		return cmp.Or(x.printScript(merged(report), all), failuresOf(report), foundIf(hasFound))
	}

	if len(across.Checks) > 0 {
		all = append(all, examined{report: across, isFleet: true})
	}

	return cmp.Or(x.printUnattended(all), failuresOf(report), foundIf(hasFound))
}

// merged has the findings of all clusters, and those across them.
func merged(report fleet.Report[fleet.Diagnosis]) doctor.Report {
	reports := map[string]doctor.Report{"": {Checks: report.Checks}}

	for _, o := range report.Clusters {
		if o.Value != nil {
			reports[o.Name] = o.Value.Report
		}
	}

	return doctor.Merge(reports)
}

func (x *examiner) fleetText(report fleet.Report[fleet.Diagnosis]) string {
	findings := x.findingsText().of(merged(report))
	header := []string{"KUBERNETES", "VSPHERE", "CPI", "CSI"}

	if x.flags.target.IsSet() {
		return paragraphs(fleetTable(report, append(header, "UPGRADE"), upgradeCells), plansText(report), findings)
	}

	return paragraphs(fleetTable(report, append(header, "CHECKS"), diagnosisCells), findings)
}

func diagnosisCells(d *fleet.Diagnosis) []string {
	s := d.Summary

	return append(versionCells(d.Versions),
		fmt.Sprintf("%d failed, %d warned, %d unknown, %d passed", s.Fail, s.Warn, s.Unknown, s.Pass))
}

func upgradeCells(d *fleet.Diagnosis) []string {
	cells := versionCells(d.Upgrade.From)

	for i, target := range versionCells(d.Upgrade.To) {
		if target != cells[i] {
			cells[i] += " to " + target
		}
	}

	switch {
	case len(d.Upgrade.Steps) == 0:
		return append(cells, "there already")
	case d.Upgrade.Blocked:
		return append(cells, "blocked")
	case d.Summary.Unknown > 0:
		return append(cells, "not fully checked")
	default:
		return append(cells, "not blocked")
	}
}

// plansText has each plan once. It leaves out the commands, which differ for each cluster.
func plansText(report fleet.Report[fleet.Diagnosis]) string {
	plans := sharedIn(report)

	for _, o := range report.Clusters {
		if o.Value != nil && len(o.Value.Upgrade.Steps) > 0 {
			plans.add(o.Name, featuresText(o.Value.Upgrade)+stepsText(o.Value.Upgrade.Steps, reasonOf))
		}
	}

	return plans.byClusters()
}
