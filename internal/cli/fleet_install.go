package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/fleet"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

func (a *app) installFleet(ctx context.Context, options ops.Options, verifies bool) error {
	if a.flags.dryRun {
		_, err := a.previewFleet(ctx, options, fleet.Fleet.DryRun)
		a.ui.Say("Dry run: nothing was written.")

		return err
	}

	if options.CredentialsOnly && verifies {
		return problem.New("--verify would hold up the clusters that wait for their new password").
			WithFix("leave it out, and run verify afterwards")
	}

	f, options, err := a.fleetToInstall(options)
	if err != nil {
		return err
	}

	if options.CredentialsOnly {
		return a.rotateFleet(ctx, f, options)
	}

	return a.rollOut(ctx, f, options, verifies)
}

// installMember returns the install of one cluster of a fleet.
func (a *app) installMember(options ops.Options, verifies bool) fleet.InstallFunc {
	return func(ctx context.Context, m *fleet.Member, in *ops.Installer, cfg *config.Config) (*ops.Result, error) {
		job, err := in.Plan(ctx, cfg, options)
		if err != nil {
			return nil, err
		}

		return a.member(m).carryOut(ctx, job, verifies)
	}
}

func (a *app) rollOut(ctx context.Context, f fleet.Fleet, options ops.Options, verifies bool) error {
	rollout, err := f.PlanRollout(ctx, options)
	if err != nil {
		return err
	}

	warnOf(a, rollout.Report)
	a.ui.print(previewText(rollout.Report))

	if len(rollout.Due) == 0 {
		return fmt.Errorf("%w\nNothing was changed", failuresOf(rollout.Report))
	}

	if err := a.confirm(ctx, rolloutQuestion(rollout)); err != nil {
		return err
	}

	install := a.installMember(options, verifies)
	inView := func(ctx context.Context, m *fleet.Member, in *ops.Installer, cfg *config.Config) (*ops.Result, error) {
		a.ui.Say("\nCluster %s, %d of %d", m.Name, slices.Index(rollout.Due, m)+1, len(rollout.Due))
		in.UI, in.Systems.Announcer = installUI{ui: a.ui, app: a.member(m)}, a.ui

		result, err := install(ctx, m, in, cfg)
		if err == nil && result.Verify != nil {
			a.ui.print(a.conclusionText(result.Verify))
		}

		return result, err
	}

	report, err := rollout.Execute(ctx, inView)
	if err != nil {
		return err
	}

	a.ui.Say("")

	return cmp.Or(
		a.output(report, a.hints(fleetTable(report, []string{"CPI", "CSI", "RESULT"}, resultCells))),
		failuresBesideTable(a, report),
		foundIf(report.Any((*ops.Result).HasFaults)),
	)
}

func rolloutQuestion(rollout *fleet.Rollout) string {
	changing := "nothing"
	if names := rollout.Changing(); len(names) > 0 {
		changing = problem.FirstFew(names)
	}

	question := fmt.Sprintf("Install on %d of %d clusters, one at a time? It changes %s",
		len(rollout.Due), len(rollout.Clusters), changing)

	if rollout.StopsAt != nil {
		question += ", and stops at " + rollout.StopsAt.Name
	}

	return question + "."
}

func resultCells(result *ops.Result) []string {
	states := map[string]string{}
	for _, r := range result.Releases {
		states[r.Name] = r.Version + " " + stateOf(r)
	}

	outcome := "unchanged"
	if result.Changed {
		outcome = "changed"
	}

	return []string{states[driver.CPI.ReleaseName()], states[driver.CSI.ReleaseName()], outcome}
}
