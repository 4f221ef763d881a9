package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

func (a *app) statusCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "status",
		Short: "Show the releases, their readiness, and whether an upgrade is due",
		Long: `Shows the releases, the profile, the drivers' versions and readiness, whether snapshots can be taken,
and whether an upgrade is due.
It needs no password, and reads vsphere.yaml only for the versions that it pins.`,
		Example: `  vsphere-install status
  vsphere-install status -o json | jq .upgradeDue`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return a.status(c.Context()) },
	}

	return withFlags(c, a.flags.addConfig, a.flags.addCluster, a.flags.addOutput)
}

func (a *app) status(ctx context.Context) error {
	cfg, err := a.optionalConfig()
	if err != nil {
		return err
	}

	status, err := a.installer().Status(ctx, cfg)
	if err != nil {
		return err
	}

	return a.output(status, a.hints(statusText(status)))
}

func statusText(s *ops.Status) string {
	return table(func(w io.Writer) {
		fmt.Fprintf(w, "Profile: %s\n", profileTitle(s.Profile))
		writeReleases(w, s.Releases)
		writeHistory(w, s.Releases)
		fmt.Fprint(w, snapshotsText(s.Snapshots))
		writeUpgrade(w, s)
	})
}

func writeReleases(w io.Writer, releases []ops.ReleaseStatus) {
	fmt.Fprint(w, "\nRELEASE\tNAMESPACE\tVERSION\tREVISION\tSTATUS\tREADY\n")

	for _, r := range releases {
		fmt.Fprintf(w, "%s\t%s\t%s\t%d\t%s\t%s\n", r.Name, r.Namespace, r.Version, r.Revision, r.Status, readiness(r))
	}

	for _, r := range releases {
		if !r.Ready {
			fmt.Fprintf(w, "\n%s is not ready: %s. For the cause, run: vsphere-install doctor\n", r.Name, r.Waiting[0])
		}
	}
}

func readiness(r ops.ReleaseStatus) string {
	var ready, desired int

	for _, workload := range r.Workloads {
		ready += workload.Ready
		desired += workload.Desired
	}

	verdict := "no"
	if r.Ready {
		verdict = "yes"
	}

	return fmt.Sprintf("%s, %d of %d pods", verdict, ready, desired)
}

func writeHistory(w io.Writer, releases []ops.ReleaseStatus) {
	fmt.Fprint(w, "\nRELEASE\tREVISION\tRUN\tSTATUS\tUPDATED\n")

	for _, r := range releases {
		for _, h := range r.History {
			fmt.Fprintf(w, "%s\t%d\t%d\t%s\t%s\n", r.Name, h.Revision, h.Run, h.Status, h.Updated.Format(time.RFC3339))
		}
	}
}

func writeUpgrade(w io.Writer, s *ops.Status) {
	reasons := strings.Join(s.Upgrade, "\n  ")

	switch {
	case s.UpgradeDue == nil:
		fmt.Fprintf(w, "\nWhether an upgrade is due is unknown:\n  %s\n", reasons)
	case *s.UpgradeDue:
		fmt.Fprintf(w, "\nAn upgrade is due, by: vsphere-install install\n  %s\n", reasons)
	default:
		fmt.Fprint(w, "\nNo upgrade is due.\n")
	}
}

// snapshotsText is a paragraph, or empty for nil.
func snapshotsText(readiness *evidence.SnapshotReadiness) string {
	if readiness == nil {
		return ""
	}

	switch reasons := redact.Printable(strings.Join(readiness.Reasons, "; ")); {
	case readiness.Ready == nil:
		return "\nWhether snapshots can be taken is unknown: " + reasons + ".\n"
	case *readiness.Ready:
		return "\nSnapshots can be taken: all their parts are running. To prove it, run: vsphere-install verify\n"
	default:
		return "\nSnapshots cannot be taken: " + reasons + ".\n"
	}
}
