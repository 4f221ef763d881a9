package cli

import (
	"cmp"
	"context"
	"errors"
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

	var missed, unchanged []string

	partly, reverted := sharedIn(report), sharedIn(report)

	for _, o := range report.Clusters {
		result := ptr.Deref(o.Value, ops.Result{})
		partly.add(o.Name, result.Missed...)
		reverted.add(o.Name, result.Reverted...)

		switch {
		case errors.Is(o.Err, fleet.ErrLoginFailed):
			unchanged = append(unchanged, o.Name)
		case o.Err != nil || len(result.Missed) > 0:
			missed = append(missed, o.Name)
		}
	}

	text := paragraphs(
		fleetTable(report, []string{"CREDENTIALS"}, rotationCells),
		partly.under("Missed in part:"),
		reverted.under("The old password will come back:"),
	)

	return cmp.Or(
		errors.Join(printFleet(a, report, text), explainUnchanged(unchanged), explainMissed(missed)),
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

// explainUnchanged names the clusters whose new credentials vCenter has not accepted, or is nil. Whether the password
// has changed in vCenter is then not known.
func explainUnchanged(clusters []string) error {
	if len(clusters) == 0 {
		return nil
	}

	return problem.New("not changed, since the login failed: %s", strings.Join(clusters, ", ")).
		WithFix("fix the error above, and run this again. If the password has already changed in vCenter, " +
			"do it now: drivers with the old one can lock the account")
}

// explainMissed names the other clusters that did not get the credentials, or is nil.
func explainMissed(clusters []string) error {
	if len(clusters) == 0 {
		return nil
	}

	return problem.New("missed: %s", strings.Join(clusters, ", ")).
		WithFix("if their drivers have an old password, they can lock the account, so fix these now, " +
			"and run this again")
}
