package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// examiner is one run of "doctor".
type examiner struct {
	*app

	save, from, failOn string
	fix, verbose       bool
}

func failOnValues() []string {
	return []string{string(doctor.Fail), string(doctor.Warn), string(doctor.Unknown)}
}

func (a *app) doctorCommand() *cobra.Command {
	x := &examiner{app: a}
	c := &cobra.Command{
		Use:   "doctor",
		Short: "Find what is wrong and how to fix it, or plan an upgrade",
		Long: `Checks vCenter, the cluster, the drivers' config and logs, and each stage of
every volume. It names root causes, with a fix for each. Run it before an
install or after one, whoever installed the drivers.

Without a vsphere.yaml, it reads the running drivers' config, and logs in to
vCenter as their user.

It exits with 2 if a check fails, and with 1 if it cannot read the cluster at
all. A check that could not see what it needs is "unknown", which is no failure
unless --fail-on says so.

With --to-kube or --to-vsphere it plans that upgrade instead, and exits with 2
if something blocks it.`,
		Example: `  vsphere-install doctor
  vsphere-install doctor --fail-on unknown -o json
  vsphere-install doctor -o script > fix.sh   # the commands of all fixes
  vsphere-install doctor --fix

  # Save what it saw for a ticket, and check that on another machine
  vsphere-install doctor --save evidence.json
  vsphere-install doctor --from evidence.json -v

  # What would an upgrade break?
  vsphere-install doctor --to-kube next
  vsphere-install doctor --all-contexts --to-vsphere 9.0`,
		SuggestFor: []string{"check"},
		Args:       noArguments,
		RunE:       func(c *cobra.Command, _ []string) error { return x.run(c.Context()) },
	}

	flags := c.Flags()
	flags.StringVar(&x.save, "save", "",
		"also write what was seen to a `FILE`, without passwords, or - for standard output")
	flags.StringVar(&x.from, "from", "", "check a `FILE` that --save wrote, and contact nothing")
	flags.StringVar(&x.failOn, "fail-on", string(doctor.Fail),
		"the mildest `STATUS` that exits with 2: fail, warn or unknown")
	flags.BoolVarP(&x.verbose, "verbose", "v", false, "also list the checks that pass or do not apply")
	flags.BoolVar(&x.fix, "fix", false, "taint the nodes that joined before the CPI, so that it initializes them")
	complete(c, "fail-on", failOnValues())
	a.flags.addYes(c, "with --fix, do not ask")

	return withFlags(c,
		a.flags.addConfig, a.flags.addVersions, a.flags.addCluster, a.flags.addAnyFleet, a.flags.addSkipChecks,
		a.flags.addTarget("plan"), a.flags.addOutputWith(formatJUnit, formatPrometheus, formatScript))
}

func (x *examiner) run(ctx context.Context) error {
	if err := x.validate(); err != nil {
		return err
	}

	if x.flags.isFleet() {
		return x.examineFleet(ctx)
	}

	e, err := x.evidence(ctx)
	if err != nil {
		return x.fail(err)
	}

	report, err := doctor.Judge(e, x.flags.target, x.flags.skipChecks)
	if err != nil {
		return cmp.Or(x.saveEvidence(e), x.fail(err))
	}

	// The findings are worth having even if the file cannot be written.
	unread := ops.RefuseUnreadCluster(e)

	return cmp.Or(x.printReport(report, unread), x.saveEvidence(e), unread, foundIf(x.fails(report)))
}

func (x *examiner) fails(report doctor.Report) bool { return report.Reaches(doctor.Status(x.failOn)) }

// fail returns the error that has kept the checks from running. A format for monitoring reports it too, since nobody
// reads the log.
func (x *examiner) fail(err error) error {
	if !x.isUnattended() || x.save == standardStream {
		return err
	}

	return cmp.Or(x.printUnattended([]examined{{name: x.access().ContextName(), err: err}}), err)
}

func (x *examiner) validate() error {
	if err := requireOneOf("--fail-on", x.failOn, failOnValues()); err != nil {
		return err
	}

	isForOneCluster := x.fix || x.from != "" || x.save != ""

	switch {
	case x.from != "" && x.fix:
		return problem.New("--fix changes the cluster, which saved evidence may no longer describe").
			WithFix("leave out --from")
	case x.from != "" && x.save != "":
		return problem.New("--from reads evidence that is already saved").WithFix("leave out --save")
	case x.fix && x.flags.target.IsSet():
		return problem.New("planning an upgrade writes nothing").WithFix("leave out --fix")
	case x.flags.output == formatScript && x.flags.target.IsSet():
		return problem.New("an upgrade has steps that no script can take").WithFix("leave out -o script")
	case x.flags.isFleet() && isForOneCluster:
		return problem.New("--fix, --from and --save are for one cluster").
			WithFix("run doctor on it alone, with --kube-context")
	default:
		return refuseToOverwrite(x.save)
	}
}

func (x *examiner) evidence(ctx context.Context) (*evidence.Evidence, error) {
	if x.from != "" {
		return x.loadEvidence()
	}

	var cfg *config.Config

	if x.hasConfig() {
		var err error

		cfg, err = x.config()
		if err != nil {
			return nil, err
		}
	}

	examination, err := x.installer().Examine(ctx, cfg, x.Getenv)
	if err != nil {
		return nil, err
	}

	if x.fix {
		err = examination.TaintEarlyNodes(ctx, func(question string) error { return x.confirm(ctx, question) })
	}

	return examination.Evidence, err
}

// printReport takes the error for a cluster that could not be read, or nil.
func (x *examiner) printReport(report doctor.Report, unread error) error {
	switch {
	case x.save == standardStream: // The evidence takes standard output.
		x.ui.print(reportText(findingsText{palette: x.ui.palette, verbose: x.verbose}, report))

		return nil
	case x.flags.output == formatScript:
		return x.printScript(report, []examined{{name: report.Cluster.Context, report: report, err: unread}})
	case x.isUnattended():
		return x.printUnattended([]examined{{name: report.Cluster.Context, report: report, err: unread}})
	default:
		return x.output(report, x.hints(reportText(x.findingsText(), report)))
	}
}

func (x *examiner) findingsText() findingsText {
	return findingsText{palette: x.palette(), verbose: x.verbose}
}

func reportText(findings findingsText, report doctor.Report) string {
	checks := findings.of(report) + summaryText(report.Summary)
	if report.Upgrade == nil {
		return checks
	}

	return upgradeText(report, checks)
}
