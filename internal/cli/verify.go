package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/verify"
)

// verifier is one run of "verify".
type verifier struct {
	*app

	options verify.Options
	skip    []string
	cleanup bool
}

func (a *app) verifyCommand() *cobra.Command {
	v := &verifier{app: a}
	c := &cobra.Command{
		Use:   "verify",
		Short: "Prove that storage works, with a real volume",
		Long: `Proves that storage works, whoever installed the drivers. It needs no
vsphere.yaml.

It writes random data to a new volume, reads it on a second node, expands it,
and restores a snapshot of it. It checks that vCenter can be reached from where
the drivers run. Then it deletes all that it made, and confirms in vCenter that
the disks are gone. A step that this site cannot do is skipped, with the reason.

It exits with 2 if a step fails, and with 1 if it could not carry one out.`,
		Example: `  vsphere-install verify
  vsphere-install verify --class gold,files -o junit > verify.xml
  vsphere-install verify --all-nodes   # finds the one VM that is wrong
  vsphere-install verify --cleanup     # after --keep, or after a kill`,
		SuggestFor: []string{"test"},
		Args:       noArguments,
		RunE:       func(c *cobra.Command, _ []string) error { return v.run(c.Context()) },
	}

	flags := c.Flags()
	flags.StringSliceVar(&v.options.Classes, "class", nil,
		"try the StorageClasses of these `NAMES`, comma-separated, instead of the driver's default one")
	flags.BoolVar(&v.options.AllNodes, "all-nodes", false, "also mount a volume on every node, four at a time")
	flags.StringVar(&v.options.Image, "image", "", "the test pods' `IMAGE`, instead of the node plugin's")
	flags.StringSliceVar(&v.skip, "skip", nil,
		"leave out these `STEPS`, comma-separated: "+strings.Join(skippableSteps(), ", "))
	flags.BoolVar(&v.options.Keep, "keep", false, "delete nothing, so that it can be inspected")
	flags.BoolVar(&v.cleanup, "cleanup", false, "only remove what earlier runs have left or kept")
	complete(c, "skip", skippableSteps())

	return withFlags(c, a.flags.addUnusedConfig, a.flags.addCluster, a.flags.addOutputWith(formatJUnit))
}

func skippableSteps() []string {
	var names []string
	for _, id := range verify.Skippable() {
		names = append(names, string(id))
	}

	return names
}

func (v *verifier) run(ctx context.Context) error {
	if err := v.readFlags(); err != nil {
		return err
	}

	if v.cleanup {
		return v.cleanUp(ctx)
	}

	report, err := v.installer().Verify(ctx, v.options, v.stepPrinter())
	if err != nil {
		return err
	}

	if err := v.printVerification(report, v.conclusionText(report)); err != nil {
		return err
	}

	return verdictOf(report)
}

func (v *verifier) readFlags() error {
	for _, name := range v.skip {
		name = strings.TrimSpace(name)
		if err := requireOneOf("--skip", name, skippableSteps()); err != nil {
			return err
		}

		v.options.Skip = append(v.options.Skip, verify.StepID(name))
	}

	o := v.options
	if v.cleanup && (o.Keep || o.AllNodes || o.Image != "" || len(o.Classes)+len(o.Skip) > 0) {
		return problem.New("--cleanup verifies nothing").
			WithFix("leave out --class, --all-nodes, --image, --skip and --keep")
	}

	return nil
}

func (v *verifier) cleanUp(ctx context.Context) error {
	report, err := v.installer().CleanUpAfterVerify(ctx, v.stepPrinter())
	if err != nil {
		return err
	}

	if len(report.Steps) == 0 {
		v.ui.Say("There is nothing to clean up.")
	}

	if err := v.printVerification(report, v.causesText(report)); err != nil {
		return err
	}

	return problemsOf(report)
}

// printVerification takes the text that follows the steps, which have been printed as they ended.
func (a *app) printVerification(report *verify.Report, text string) error {
	if a.flags.output == formatJUnit {
		return a.printJUnit(a.testsuiteOf(report))
	}

	return a.output(report, text)
}

// problemsOf returns the error for the exit code of steps that have not passed.
func problemsOf(report *verify.Report) error {
	switch {
	case report.Summary.Fail > 0:
		return errFound
	case report.Summary.Unknown > 0:
		return problem.New("not every step could be carried out").WithFix("see those marked UNKNOWN")
	default:
		return nil
	}
}

// verdictOf is nil only if storage has been seen to work.
func verdictOf(report *verify.Report) error {
	if err := problemsOf(report); err != nil || report.Works {
		return err
	}

	return problem.New("no volume could be tried").WithFix("name another StorageClass with --class")
}
