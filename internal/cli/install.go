package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/install"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

func addInstallOptions(options *install.Options) func(*cobra.Command) {
	return func(c *cobra.Command) {
		c.Flags().BoolVar(&options.Adopt, "adopt", false, "take over drivers that something else installed")
		c.Flags().BoolVar(&options.AllowDowngrade, "allow-downgrade", false, "allow a driver version below the live one")
		c.Flags().BoolVar(&options.CredentialsOnly, "credentials-only", false, "change only logins and certificates")
	}
}

func (a *app) planInstall(ctx context.Context, options install.Options) (*install.Job, error) {
	if options.Adopt && options.CredentialsOnly {
		return nil, errors.New("--adopt changes more than credentials; pass one of --adopt and --credentials-only")
	}
	cfg, err := a.config()
	if err != nil {
		return nil, err
	}
	if options.Facts, err = a.givenFacts(); err != nil {
		return nil, err
	}
	options.Getenv = a.Getenv
	return a.installer().Plan(ctx, cfg, options)
}

func (a *app) installCommand() *cobra.Command {
	var options install.Options
	var dryRun bool
	c := &cobra.Command{
		Use:   "install",
		Short: "Install or upgrade both drivers, and wait until they work",
		Long: `Installs or upgrades the CPI and the CSI driver as the Helm releases vsphere-cpi and vsphere-csi.
It checks vCenter and the nodes before it writes, repairs drift, and waits until the drivers work.
A failed upgrade is rolled back. After an interruption, run the same command again.`,
		Example: `  vsphere-install install -f vsphere.yaml
  vsphere-install install --dry-run
  vsphere-install install --credentials-only   # after a password or certificate has changed
  vsphere-install install --adopt              # take over from another installer`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			job, err := a.planInstall(c.Context(), options)
			if err != nil {
				return err
			}
			return a.runJob(c.Context(), job, dryRun)
		},
	}
	c.Flags().BoolVar(&dryRun, "dry-run", false, "run the checks and show the changes, but write nothing")
	a.flags.addYes(c, "accepted for scripts; install never asks")
	return with(c, addInstallOptions(&options), a.flags.addConfig, a.flags.addVersions, a.flags.addCluster, a.flags.addWait, a.flags.addOutput)
}

func (a *app) runJob(ctx context.Context, job *install.Job, dryRun bool) error {
	changes, err := job.Check(ctx)
	if err != nil {
		return err
	}
	if dryRun {
		defer a.ui.Say("Dry run: %s, and nothing was written.", countChanges(changes))
		return a.printChanges(changes)
	}
	result, err := job.Execute(ctx)
	if err != nil {
		return err
	}
	if !result.Changed {
		a.ui.Say("Nothing to change.")
	}
	return output(a, result, func() string {
		var b strings.Builder
		for _, r := range result.Releases {
			fmt.Fprintf(&b, "%s %s in %s, revision %d: %s\n", r.Name, r.Version, r.Namespace, r.Revision,
				map[bool]string{true: "ready", false: "applied, not verified"}[r.Verified])
		}
		return b.String()
	})
}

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
	var options install.Options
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
	}, addInstallOptions(&options), a.flags.addConfig, a.flags.addVersions, a.flags.addCluster, a.flags.addOutput)
}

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

func (a *app) uninstallCommand() *cobra.Command {
	var force bool
	c := &cobra.Command{
		Use:   "uninstall [cpi|csi]",
		Short: "Remove both drivers, or one",
		Long:  "Removes what \"install\" made, after asking. It never removes a volume, a claim, a node or a namespace.",
		Example: `  vsphere-install uninstall
  vsphere-install uninstall cpi --yes`,
		Args: cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs), ValidArgs: []string{"cpi", "csi"},
		RunE: func(c *cobra.Command, args []string) error {
			drivers := config.Drivers()
			if len(args) > 0 {
				drivers = []config.Driver{config.Driver(args[0])}
			}
			return a.installer().Uninstall(c.Context(), drivers, force, func(question string) error { return a.confirm(c.Context(), question) })
		},
	}
	c.Flags().BoolVar(&force, "force", false, "remove the CSI driver although it has volumes")
	a.flags.addYes(c, "do not ask")
	return with(c, a.flags.addUnusedConfig, a.flags.addCluster)
}
