package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/fleet"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

func (a *app) diffFleet(ctx context.Context, options ops.Options) error {
	report, err := a.previewFleet(ctx, options, fleet.Fleet.Diff)
	if err != nil {
		return err
	}

	differs := report.Any(func(p *fleet.Preview) bool { return len(p.Changes) > 0 })
	if !differs {
		a.ui.Say("No differences.")
	}

	return foundIf(differs)
}

// previewFunc is Diff or DryRun of fleet.Fleet.
type previewFunc func(fleet.Fleet, context.Context, ops.Options) (fleet.Report[fleet.Preview], error)

// previewFleet prints what an install would do. It fails if that is not known of every cluster.
func (a *app) previewFleet(
	ctx context.Context, options ops.Options, preview previewFunc,
) (report fleet.Report[fleet.Preview], err error) {
	f, options, err := a.fleetToInstall(options)
	if err != nil {
		return report, err
	}

	report, err = preview(f, ctx, options)
	if err != nil {
		return report, err
	}

	lists := fleet.Convert(report, func(_ *fleet.Member, p *fleet.Preview) (*changeList, error) {
		if a.flags.output == formatText { // It shows no diff, and those are slow to make.
			return nil, nil
		}

		return a.listChanges(p.Changes, p.HandOvers)
	})

	return report, printFleet(a, lists, previewText(report))
}

func (a *app) fleetToInstall(options ops.Options) (fleet.Fleet, ops.Options, error) {
	options, err := a.completeOptions(options)
	if err != nil {
		return fleet.Fleet{}, options, err
	}

	f, err := a.fleet()

	return f, options, err
}

// previewText counts each cluster's changes, and then names each change once.
func previewText(report fleet.Report[fleet.Preview]) string {
	changes, handOvers := sharedIn(report), sharedIn(report)

	for _, o := range report.Clusters {
		if o.Value == nil {
			continue
		}

		for _, change := range o.Value.Changes {
			changes.add(o.Name, changeEntry{Action: change.Action, Object: change.Object()}.String())
		}

		handOvers.add(o.Name, o.Value.HandOvers...)
	}

	return paragraphs(
		fleetTable(report, []string{"CHANGES"}, previewCells),
		changes.byClusters(),
		handOvers.under("Note: install --adopt refuses until these are handed over:"),
	)
}

func previewCells(p *fleet.Preview) []string {
	counts := map[release.Action]int{}
	for _, change := range p.Changes {
		counts[change.Action]++
	}

	var parts []string

	for _, action := range []release.Action{release.Create, release.Update, release.Replace, release.Delete} {
		if counts[action] > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", action, counts[action]))
		}
	}

	return []string{cmp.Or(strings.Join(parts, ", "), "none")}
}
