package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

func (a *app) rollbackCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "rollback [RUN]",
		Short: "Return both drivers to their previous settings and versions",
		Long: `Returns both drivers to the settings and versions of the previous run, or of the
run that you name. A run is one install or rollback that changed something, and
"status" lists their numbers.

Logins and certificates stay as they are. It needs no vsphere.yaml.`,
		Example: `  vsphere-install rollback
  vsphere-install rollback 3 --dry-run`,
		Args: oneArgument("run", "name the one to return to, or none for the previous one"),
		RunE: func(c *cobra.Command, args []string) error { return a.rollback(c.Context(), args) },
	}

	a.flags.addDryRun(c)
	a.flags.addYes(c, "accepted for scripts; rollback never asks")

	return withFlags(c, a.flags.addUnusedConfig, a.flags.addCluster, a.flags.addWait, a.flags.addOutput)
}

func (a *app) rollback(ctx context.Context, args []string) error {
	run, err := parseRun(args)
	if err != nil {
		return err
	}

	job, err := a.installer().PlanRollback(ctx, run)
	if err != nil {
		return err
	}

	return a.runJob(ctx, job)
}

// parseRun returns the number of the run that the arguments name, or 0 if there are none.
func parseRun(args []string) (int, error) {
	if len(args) == 0 {
		return 0, nil
	}

	run, err := strconv.Atoi(args[0])
	if err != nil || run < 1 {
		return 0, problem.New("%q is not a run's number", args[0]).WithFix("they are listed by: vsphere-install status")
	}

	return run, nil
}
