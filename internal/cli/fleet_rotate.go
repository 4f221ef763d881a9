package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/fleet"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

func (a *app) rotateFleet(ctx context.Context, f fleet.Fleet, options ops.Options) error {
	rotation, err := f.PlanRotation()
	if err != nil {
		return err
	}

	if due := rotation.Due(); len(due) > 0 {
		if err := a.confirm(ctx, rotationQuestion(due, rotation.LeftOut())); err != nil {
			return err
		}
	}

	a.ui.Working("Updating the clusters")

	report, err := rotation.Execute(ctx, a.installMember(options, false))
	if err != nil {
		return err
	}

	var (
		missed           []string
		partly, reverted shared
	)

	for _, o := range report.Clusters {
		result := ptr.Deref(o.Value, ops.Result{})
		partly.add(o.Name, result.Missed...)
		reverted.add(o.Name, result.Reverted...)

		if o.Err != nil || len(result.Missed) > 0 {
			missed = append(missed, o.Name)
		}
	}

	text := paragraphs(
		fleetTable(report, []string{"CREDENTIALS"}, rotationCells),
		partly.under("Missed in part:"),
		reverted.under("The old password will come back:"),
	)

	return cmp.Or(
		explainMissed(missed, printFleet(a, report, text)),
		foundIf(report.Any((*ops.Result).HasFaults)),
	)
}

func rotationQuestion(due, leftOut []string) string {
	question := fmt.Sprintf("Give new credentials to %s, all at once?", problem.FirstFew(due))
	if len(leftOut) > 0 {
		question += fmt.Sprintf(" It will miss %s, because of bad input.", problem.FirstFew(leftOut))
	}

	return question
}

func rotationCells(result *ops.Result) []string {
	switch {
	case len(result.Missed) > 0:
		return []string{"missed in part"}
	case len(result.Reverted) > 0:
		return []string{"updated, until the next sync"}
	case result.HasFaults():
		return []string{"updated, with the fault above"}
	case result.Changed:
		return []string{"updated"}
	default:
		return []string{"up to date"}
	}
}

// explainMissed names every cluster that was missed, after the error of those that have failed.
func explainMissed(missed []string, failed error) error {
	if len(missed) == 0 {
		return failed
	}

	consequence := problem.New("missed: %s", strings.Join(missed, ", ")).
		WithFix("a driver that keeps an old password locks the account, so fix these now, and run this again")

	if failed == nil {
		return consequence
	}

	return fmt.Errorf("%w\n%w", failed, consequence)
}
