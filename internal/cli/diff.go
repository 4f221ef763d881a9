package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

func (a *app) diffCommand() *cobra.Command {
	var options ops.Options

	c := &cobra.Command{
		Use:   "diff",
		Short: "Show what install would change, drift included",
		Long: "Compares the live objects with what \"install\" would make of them, and writes nothing. " +
			"Secret values are hidden.\nIt exits with 2 if anything would change.",
		Example: `  vsphere-install diff
  vsphere-install diff --set csi.controller.logLevel=5`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return a.diff(c.Context(), options) },
	}

	addInstallFlags(c, &options)

	return withFlags(c, a.flags.addConfig, a.flags.addOffline, a.flags.addCluster, a.flags.addOutput)
}

func (a *app) diff(ctx context.Context, options ops.Options) error {
	job, err := a.planInstall(ctx, options)
	if err != nil {
		return err
	}

	changes, err := job.Compare(ctx)
	if err != nil {
		return err
	}

	if err := a.printChanges(changes); err != nil {
		return err
	}

	if len(changes) == 0 {
		return nil
	}

	a.ui.Say("%s.", countChanges(changes))

	return errFound
}

// changeList is the output of "diff" and of a dry run.
type changeList struct {
	Changes []changeEntry `json:"changes"`
}

type changeEntry struct {
	Action release.Action `json:"action"`
	Object string         `json:"object"`
	Diff   string         `json:"diff,omitempty"`
}

func (a *app) printChanges(changes []release.Change) error {
	var text strings.Builder

	list := changeList{Changes: []changeEntry{}}

	for _, change := range changes {
		diff, err := change.Diff()
		if err != nil {
			return err
		}

		list.Changes = append(list.Changes, changeEntry{Action: change.Action, Object: change.Object(), Diff: diff})
		fmt.Fprintf(&text, "%s %s\n%s", change.Action, change.Object(), a.palette().diff(diff))
	}

	return a.output(list, text.String())
}

func countChanges(changes []release.Change) string {
	if len(changes) == 1 {
		return "1 object would change"
	}

	return fmt.Sprintf("%d objects would change", len(changes))
}
