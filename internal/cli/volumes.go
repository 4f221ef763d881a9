package cli

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/volumes"
)

// volumeLister is one run of "volumes".
type volumeLister struct {
	*app

	orphans bool
	minAge  time.Duration
	restore volumes.Restore
	pvc     string
}

func (a *app) volumesCommand() *cobra.Command {
	l := &volumeLister{app: a}
	c := &cobra.Command{
		Use:   "volumes [PVC | NAMESPACE/PVC | PV | DISK_ID]",
		Short: "Show the disk behind each PVC, and find orphaned disks",
		Long: `Shows each volume's PVC, PV, disk, datastore, VM, snapshots and health, whoever
installed the drivers. Without a vsphere.yaml, it logs in to vCenter as the CSI
driver's user.

It only reads. It prints the commands that delete an orphaned disk, and the
objects that bring one back.

It exits with 2 if a disk is gone, inaccessible or unused, and with 1 if it
could not see everything.`,
		Example: `  vsphere-install volumes
  vsphere-install volumes shop/data-db-0   # one in detail
  vsphere-install volumes -o csv > volumes.csv
  vsphere-install volumes --orphans
  vsphere-install volumes --orphans --all-contexts

  # Bring back a disk whose PV was deleted
  vsphere-install volumes --as-pv DISK_ID --pvc shop/rescued --fs-type ext4 |
    kubectl create -f -`,
		Args:              oneArgument("name", "write a PVC as NAMESPACE/PVC, or give no name to list all"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              l.run,
	}

	flags := c.Flags()
	flags.BoolVar(&l.orphans, "orphans", false, "list the disks that nothing uses, and the PVs whose disk is gone")
	flags.DurationVar(&l.minAge, "min-age", volumes.DefaultMinAge,
		"never call a disk orphaned that is younger than this `DURATION`, such as 168h")
	flags.StringVar(&l.restore.DiskID, "as-pv", "", "print a PV and a PVC that bring back the disk `DISK_ID`")
	flags.StringVar(&l.pvc, "pvc", "", "with --as-pv, the PVC's `[NAMESPACE/]NAME` (default restored-DISK_ID)")
	flags.StringVar(&l.restore.StorageClass, "class", "", "with --as-pv, the `NAME` of a StorageClass, for expansion")
	flags.StringVar(&l.restore.FSType, "fs-type", "",
		"with --as-pv, the `TYPE` of the disk's file system: "+anyOf(volumes.FSTypes())+" (default ext4)")
	complete(c, "fs-type", volumes.FSTypes())

	withFlags(c, a.flags.addConfig, a.flags.addCluster, a.flags.addAnyFleet, a.flags.addOutputWith(formatCSV))

	// The flag names the drivers' namespace, which this command finds by itself.
	flags.Lookup("namespace").Hidden = true

	return c
}

func (l *volumeLister) run(c *cobra.Command, args []string) error {
	err := l.validate(c.Flags().Changed, args)
	if err != nil {
		return err
	}

	if l.flags.isFleet() {
		return l.listFleet(c.Context())
	}

	reader := &ops.VolumeReader{Installer: l.installer(), Getenv: l.Getenv, MinAge: l.minAge}

	if l.hasConfig() {
		reader.Config, err = l.config()
		if err != nil {
			return err
		}
	}

	if c.Flags().Changed("as-pv") {
		return l.printAsPV(c.Context(), reader)
	}

	var (
		report *volumes.Report
		textOf func(*volumes.Report) string
	)

	switch {
	case len(args) > 0:
		report, err = reader.Show(c.Context(), args[0])
		textOf = volumeDetailText
	case l.orphans:
		report, err = reader.Orphans(c.Context())
		textOf = l.orphansText
	default:
		report, err = reader.List(c.Context())
		textOf = volumeListText
	}

	if err != nil {
		return err
	}

	return l.printVolumes(report, textOf)
}

func (l *volumeLister) validate(isGiven func(flag string) bool, args []string) error {
	restores := isGiven("as-pv")
	isForOneCluster := len(args) > 0 || restores

	switch {
	case l.minAge < 0:
		return problem.New("--min-age must not be less than zero").WithFix(durationFix)
	case slices.Contains(args, ""):
		return problem.New("the name is empty").WithFix("name a PVC, a PV or a disk, or give no name to list all")
	case len(args) > 0 && (l.orphans || restores), l.orphans && restores:
		return problem.New("a name, --orphans and --as-pv exclude each other").WithFix("pass one of them")
	case l.flags.isFleet() && isForOneCluster:
		return problem.New("a name and --as-pv are for one cluster").
			WithFix("run volumes on it alone, with --kube-context")
	case !restores && slices.ContainsFunc([]string{"pvc", "class", "fs-type"}, isGiven):
		return problem.New("--pvc, --class and --fs-type describe a new PV").WithFix("add --as-pv DISK_ID")
	case restores && l.flags.output == formatCSV:
		return problem.New("--as-pv prints objects, which CSV cannot hold").WithFix("use -o yaml or -o json")
	case restores && isGiven("namespace"):
		return problem.New("-n is the drivers' namespace, and not that of the new PVC").
			WithFix("write --pvc NAMESPACE/NAME instead")
	case isGiven("pvc") && slices.Contains(strings.Split(l.pvc, "/"), ""):
		return problem.New("--pvc %q lacks a name", l.pvc).WithFix("write --pvc NAMESPACE/NAME, or --pvc NAME")
	}

	if isGiven("namespace") {
		l.ui.Warn("-n is the drivers' namespace, and selects no volumes; write a PVC as NAMESPACE/PVC")
	}

	return nil
}

// printVolumes prints a report, and returns the error for its exit code.
func (l *volumeLister) printVolumes(report *volumes.Report, textOf func(*volumes.Report) string) error {
	var err error

	switch l.flags.output {
	case formatCSV:
		err = l.print(volumesCSV(report))
	case formatText:
		err = l.print(textOf(report))
	default:
		err = l.output(report, "")
	}

	for _, gap := range report.Gaps {
		l.ui.Warn("%s", gapText(gap))
	}

	return cmp.Or(err, foundIf(report.HasFindings()), refuseIncomplete(report.IsComplete()))
}

func refuseIncomplete(isComplete bool) error {
	if isComplete {
		return nil
	}

	return problem.New("not everything could be seen").WithFix("the warnings and what is marked unknown say why")
}

func gapText(gap volumes.Gap) string {
	if gap.VCenter == "" || strings.Contains(gap.Cause, gap.VCenter) {
		return gap.Err().Error()
	}

	return "vCenter " + gap.VCenter + ": " + gap.Err().Error()
}
