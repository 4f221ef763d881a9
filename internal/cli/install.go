package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/ops"
)

func addInstallOptions(options *ops.Options) func(*cobra.Command) {
	return func(c *cobra.Command) {
		c.Flags().BoolVar(&options.Adopt, "adopt", false, "include taking over drivers that something else installed")
		c.Flags().BoolVar(&options.AllowDowngrade, "allow-downgrade", false, "allow a driver version below the live one")
		c.Flags().BoolVar(&options.CredentialsOnly, "credentials-only", false, "change only logins and certificates")
	}
}

func (a *app) planInstall(ctx context.Context, options ops.Options) (*ops.Job, error) {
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
	var options ops.Options
	var dryRun bool
	c := &cobra.Command{
		Use:   "install",
		Short: "Install or upgrade both drivers, and wait until they run",
		Long: `Installs or upgrades the CPI and the CSI driver as the Helm releases vsphere-cpi and vsphere-csi.
It checks vCenter and the nodes before it writes, repairs drift, and waits until the drivers run.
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
	return with(c, addInstallOptions(&options), a.flags.addConfig, a.flags.addOffline, a.flags.addCluster, a.flags.addWait, a.flags.addOutput)
}

func (a *app) runJob(ctx context.Context, job *ops.Job, dryRun bool) error {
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

	err = output(a, result, func() string {
		var b strings.Builder
		for _, r := range result.Releases {
			fmt.Fprintf(&b, "%s %s in %s, revision %d: %s\n", r.Name, r.Version, r.Namespace, r.Revision, stateOf(r))
		}
		return b.String()
	})
	faulty := slices.ContainsFunc(result.Releases, func(r ops.ReleaseResult) bool { return len(r.Faults) > 0 })
	if err == nil && faulty {
		return errFound
	}
	return err
}

func stateOf(r ops.ReleaseResult) string {
	switch {
	case len(r.Faults) > 0:
		return "applied, with the fault above"
	case !r.Verified:
		return "applied, not verified"
	}
	return "ready"
}
