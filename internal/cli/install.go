package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/verify"
)

func (a *app) installCommand() *cobra.Command {
	var (
		options  ops.Options
		verifies bool
	)

	c := &cobra.Command{
		Use:   "install",
		Short: "Install or upgrade both drivers, and wait until they run",
		Long: `Installs or upgrades the CPI and the CSI driver, as the Helm releases
vsphere-cpi and vsphere-csi. It checks vCenter and the nodes before it writes,
repairs drift, and waits until the drivers run.

A failed upgrade is rolled back. After an interruption, run the same command
again.

With --fleet it asks first, installs one cluster at a time, and stops at the
first that fails. With --credentials-only as well, it updates all at once.`,
		Example: `  vsphere-install install
  vsphere-install install --dry-run
  vsphere-install install --verify   # then prove that storage works
  vsphere-install install --adopt    # take over from another installer
  vsphere-install install -f base.yaml --fleet clusters

  # After a password or a certificate has changed
  vsphere-install install --credentials-only`,
		SuggestFor: []string{"upgrade", "apply"},
		Args:       noArguments,
		RunE:       func(c *cobra.Command, _ []string) error { return a.install(c.Context(), options, verifies) },
	}

	addInstallFlags(c, &options)
	c.Flags().BoolVar(&verifies, "verify", false, "afterwards, prove that storage works, as \"verify\" does")
	a.flags.addDryRun(c)
	a.flags.addYes(c, "with --fleet, do not ask; for one cluster, install never does")

	return withFlags(c,
		a.flags.addConfig, a.flags.addOffline, a.flags.addCluster, a.flags.addFleet, a.flags.addWait, a.flags.addOutput)
}

// addInstallFlags adds the flags that "install" shares with "diff".
func addInstallFlags(c *cobra.Command, options *ops.Options) {
	c.Flags().BoolVar(&options.Adopt, "adopt", false, "take over the drivers of another installer")
	c.Flags().BoolVar(&options.AllowDowngrade, "allow-downgrade", false, "allow a driver version below the running one")
	c.Flags().BoolVar(&options.CredentialsOnly, "credentials-only", false, "change only logins and certificates")
}

func (a *app) install(ctx context.Context, options ops.Options, verifies bool) error {
	if verifies && a.flags.dryRun {
		return problem.New("--verify makes volumes, and --dry-run writes nothing").WithFix("pass one of the two")
	}

	options.Preview = a.flags.dryRun

	if a.flags.isFleet() {
		return a.installFleet(ctx, options, verifies)
	}

	job, err := a.planInstall(ctx, options)
	if err != nil {
		return err
	}

	if !verifies {
		return a.runJob(ctx, job)
	}

	result, err := a.carryOut(ctx, job, verifies)

	switch {
	case result == nil:
		return err
	case err != nil:
		return cmp.Or(a.output(result, resultText(*result)), err)
	default:
		return cmp.Or(
			a.output(result, a.conclusionText(result.Verify)+resultText(*result)),
			verdictOf(result.Verify),
			foundIf(result.HasFaults()),
		)
	}
}

// carryOut checks and executes a job. It rolls nothing back if storage fails: the drivers run, and the fault may be
// anywhere. The result is nil unless they were installed.
func (a *app) carryOut(ctx context.Context, job *ops.Job, verifies bool) (*ops.Result, error) {
	if _, err := job.Check(ctx); err != nil {
		return nil, err
	}

	result, err := job.Execute(ctx)
	if err != nil {
		return nil, err
	}

	if !result.Changed {
		job.UI.Say("Nothing to change.")
	}

	if !verifies {
		return &result, nil
	}

	result.Verify, err = job.Verify(ctx, verify.Options{AllIfNoDefault: true}, a.stepPrinter())
	if err != nil {
		err = fmt.Errorf("the drivers are installed, but storage was not verified: %w", err)
	}

	return &result, err
}

// completeOptions adds what does not come from the flags of install.
func (a *app) completeOptions(options ops.Options) (ops.Options, error) {
	if options.Adopt && options.CredentialsOnly {
		return options, problem.New("--adopt changes more than credentials").
			WithFix("pass one of --adopt and --credentials-only")
	}

	given, err := a.givenFacts()
	options.Facts, options.Getenv = given, a.Getenv

	return options, err
}

func (a *app) planInstall(ctx context.Context, options ops.Options) (*ops.Job, error) {
	options, err := a.completeOptions(options)
	if err != nil {
		return nil, err
	}

	cfg, err := a.config()
	if err != nil {
		return nil, err
	}

	return a.installer().Plan(ctx, cfg, options)
}

// runJob checks an install or a rollback and, unless this is a dry run, carries it out.
func (a *app) runJob(ctx context.Context, job *ops.Job) error {
	if a.flags.dryRun {
		return a.dryRun(ctx, job)
	}

	result, err := a.carryOut(ctx, job, false)
	if err != nil {
		return err
	}

	if err := a.output(result, resultText(*result)); err != nil {
		return err
	}

	if slices.ContainsFunc(result.Releases, isRunningCSI) {
		a.ui.Say("No volume has been tried. To prove that storage works, run:\n  %s",
			a.invocation().OnlyCluster().Tool("verify"))
	}

	return foundIf(result.HasFaults())
}

func (a *app) dryRun(ctx context.Context, job *ops.Job) error {
	changes, err := job.Check(ctx)
	if err != nil {
		return err
	}

	err = a.printChanges(changes, job.HandOvers())
	a.ui.Say("Dry run: %s, and nothing was written.", countChanges(changes))

	return err
}

func isRunningCSI(r ops.ReleaseResult) bool { return r.Name == driver.CSI.ReleaseName() && r.Verified }

func resultText(result ops.Result) string {
	var text strings.Builder
	for _, r := range result.Releases {
		fmt.Fprintf(&text, "%s %s in %s, revision %d: %s\n", r.Name, r.Version, r.Namespace, r.Revision, stateOf(r))
	}

	return text.String()
}

func stateOf(r ops.ReleaseResult) string {
	switch {
	case len(r.Faults) > 0:
		return "applied, with the fault above"
	case !r.Verified:
		return "applied, not verified"
	default:
		return "ready"
	}
}
