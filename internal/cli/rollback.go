package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
)

func (a *app) rollbackCommand() *cobra.Command {
	var dryRun bool
	c := &cobra.Command{
		Use:   "rollback [RUN]",
		Short: "Return both drivers to the previous run's settings and versions",
		Long:  "Returns both drivers to the settings and versions of the previous run, or of the one that you name from \"status\".\nLogins and certificates stay as they are. It takes all that it needs from the cluster.",
		Example: `  vsphere-install rollback
  vsphere-install rollback 3 --dry-run`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(c *cobra.Command, args []string) (err error) {
			run := 0
			if len(args) > 0 {
				if run, err = strconv.Atoi(args[0]); err != nil || run < 1 {
					return fmt.Errorf("%q is not a run's number; they are listed by: vsphere-install status", args[0])
				}
			}
			job, err := a.installer().PlanRollback(c.Context(), run)
			if err != nil {
				return err
			}
			return a.runJob(c.Context(), job, dryRun)
		},
	}
	c.Flags().BoolVar(&dryRun, "dry-run", false, "run the checks and show the changes, but write nothing")
	a.flags.addYes(c, "accepted for scripts; rollback never asks")
	return with(c, a.flags.addUnusedConfig, a.flags.addCluster, a.flags.addWait, a.flags.addOutput)
}
