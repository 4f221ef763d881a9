package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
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
		Short: "Show whether the drivers are ready, and if an upgrade is due",
		Long: `Shows who manages the drivers, their versions and readiness, whether snapshots
can be taken, and whether an upgrade is due.

It works whoever installed the drivers, and needs no password. It reads
vsphere.yaml only for the context and for pinned versions.`,
		Example: `  vsphere-install status
  vsphere-install status -o json | jq .upgradeDue
  vsphere-install status --all-contexts`,
		SuggestFor: []string{"history"},
		Args:       noArguments,
		RunE:       func(c *cobra.Command, _ []string) error { return a.status(c.Context()) },
	}

	return withFlags(c, a.flags.addConfig, a.flags.addCluster, a.flags.addAnyFleet, a.flags.addOutput)
}

func (a *app) status(ctx context.Context) error {
	if a.flags.isFleet() {
		return a.fleetStatus(ctx)
	}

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
		writeSite(w, s)
		writeReleases(w, s.Releases)
		writeHistory(w, s.Releases)
		fmt.Fprint(w, snapshotsText(s.Snapshots))
		writeUpgrade(w, s)
	})
}

func writeSite(w io.Writer, s *ops.Status) {
	if s.Profile != nil {
		fmt.Fprintf(w, "Profile: %s\n", profileTitle(*s.Profile))

		return
	}

	fmt.Fprintf(w, "Site: vSphere %s, Kubernetes %s, %s\n",
		cmp.Or(s.VSphereVersion, "unknown"), s.KubeVersion, s.Distribution)
}

func writeReleases(w io.Writer, releases []ops.ReleaseStatus) {
	fmt.Fprint(w, "\nRELEASE\tNAMESPACE\tVERSION\tREVISION\tSTATUS\tREADY\tMANAGED BY\tFROM\n")

	for _, r := range releases {
		revision := ""
		if r.Revision > 0 {
			revision = strconv.Itoa(r.Revision)
		}

		writeRow(w, r.Name, r.Namespace, versionCell(r), revision, r.Status, readiness(r), r.ManagedBy, r.Source)
	}

	for _, r := range releases {
		if !r.Ready {
			fmt.Fprintf(w, "\n%s is not ready: %s. For the cause, run: vsphere-install doctor\n", r.Name, r.Waiting[0])
		}
	}
}

func versionCell(r ops.ReleaseStatus) string { return cmp.Or(r.Version, unseenCell) }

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
	if !slices.ContainsFunc(releases, func(r ops.ReleaseStatus) bool { return len(r.History) > 0 }) {
		return
	}

	fmt.Fprint(w, "\nRELEASE\tREVISION\tRUN\tSTATUS\tUPDATED\n")

	for _, r := range releases {
		for _, h := range r.History {
			run := ""
			if h.Run > 0 {
				run = strconv.Itoa(h.Run)
			}

			writeRow(w, r.Name, strconv.Itoa(h.Revision), run, h.Status, h.Updated.Format(time.RFC3339))
		}
	}
}

func writeUpgrade(w io.Writer, s *ops.Status) {
	reasons := strings.Join(s.Upgrade, "\n  ")

	switch {
	case s.UpgradeDue == nil:
		fmt.Fprintf(w, "\nWhether an upgrade is due is unknown:\n  %s\n", reasons)
	case *s.UpgradeDue && slices.ContainsFunc(s.Releases, isOfOthers):
		fmt.Fprintf(w, "\nAn upgrade is due, by what manages each driver:\n  %s\n", reasons)
	case *s.UpgradeDue:
		fmt.Fprintf(w, "\nAn upgrade is due, by: vsphere-install install\n  %s\n", reasons)
	default:
		fmt.Fprint(w, "\nNo upgrade is due.\n")
	}
}

func isOfOthers(r ops.ReleaseStatus) bool { return !r.IsOurs() }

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
