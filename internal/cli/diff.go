package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

func countChanges(changes []release.Change) string {
	if len(changes) == 1 {
		return "1 object would change"
	}
	return fmt.Sprintf("%d objects would change", len(changes))
}

func (a *app) printChanges(changes []release.Change) error {
	type entry struct {
		Action release.Action `json:"action"`
		Object string         `json:"object"`
		Diff   string         `json:"diff,omitempty"`
	}
	entries := []entry{}
	var text strings.Builder
	for _, change := range changes {
		diff, err := change.Diff()
		if err != nil {
			return err
		}
		entries = append(entries, entry{change.Action, change.Object(), diff})
		fmt.Fprintf(&text, "%s %s\n%s", change.Action, change.Object(), a.paintDiff(diff))
	}
	return output(a, struct {
		Changes []entry `json:"changes"`
	}{entries}, text.String)
}

func (a *app) diffCommand() *cobra.Command {
	var options ops.Options
	return with(&cobra.Command{
		Use:   "diff",
		Short: "Show what install would change, drift included",
		Long:  "Compares the live objects with what \"install\" would make of them, and writes nothing. Secret values are hidden.\nIt exits with 2 if anything would change.",
		Example: `  vsphere-install diff
  vsphere-install diff --set csi.controller.logLevel=5`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			job, err := a.planInstall(c.Context(), options)
			if err != nil {
				return err
			}
			changes, err := job.Compare(c.Context())
			if err == nil {
				err = a.printChanges(changes)
			}
			if err != nil || len(changes) == 0 {
				return err
			}
			a.ui.Say("%s.", countChanges(changes))
			return errFound
		},
	}, addInstallOptions(&options), a.flags.addConfig, a.flags.addOffline, a.flags.addCluster, a.flags.addOutput)
}
