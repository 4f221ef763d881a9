package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/ops"
)

func (a *app) statusCommand() *cobra.Command {
	return with(&cobra.Command{
		Use:   "status",
		Short: "Show the releases, their readiness, and whether an upgrade is due",
		Long:  "Shows the releases, the profile, the drivers' versions and readiness, and whether an upgrade is due.\nIt needs no password, and reads vsphere.yaml only for the versions that it pins.",
		Example: `  vsphere-install status
  vsphere-install status -o json | jq .upgradeDue`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			cfg, err := a.optionalConfig()
			if err != nil {
				return err
			}
			status, err := a.installer().Status(c.Context(), cfg)
			if err != nil {
				return err
			}
			return output(a, status, func() string { return a.hints(statusText(status)) })
		},
	}, a.flags.addConfig, a.flags.addCluster, a.flags.addOutput)
}

func statusText(s *ops.Status) string {
	return table(func(w io.Writer) {
		fmt.Fprintf(w, "Profile: %s\n\nRELEASE\tNAMESPACE\tVERSION\tREVISION\tSTATUS\tREADY\n", profileTitle(s.Profile))
		for _, r := range s.Releases {
			var ready, desired int
			for _, workload := range r.Workloads {
				ready, desired = ready+workload.Ready, desired+workload.Desired
			}
			fmt.Fprintf(w, "%s\t%s\t%s\t%d\t%s\t%s, %d of %d pods\n", r.Name, r.Namespace, r.Version, r.Revision, r.Status,
				map[bool]string{true: "yes", false: "no"}[r.Ready], ready, desired)
		}
		for _, r := range s.Releases {
			if !r.Ready {
				fmt.Fprintf(w, "\n%s is not ready: %s. For the cause, run: vsphere-install doctor\n", r.Name, r.Waiting[0])
			}
		}
		fmt.Fprint(w, "\nRELEASE\tREVISION\tRUN\tSTATUS\tUPDATED\n")
		for _, r := range s.Releases {
			for _, h := range r.History {
				fmt.Fprintf(w, "%s\t%d\t%d\t%s\t%s\n", r.Name, h.Revision, h.Run, h.Status, h.Updated.Format(time.RFC3339))
			}
		}
		switch reasons := strings.Join(s.Upgrade, "\n  "); {
		case s.UpgradeDue == nil:
			fmt.Fprintf(w, "\nWhether an upgrade is due is unknown:\n  %s\n", reasons)
		case *s.UpgradeDue:
			fmt.Fprintf(w, "\nAn upgrade is due, by: vsphere-install install\n  %s\n", reasons)
		default:
			fmt.Fprint(w, "\nNo upgrade is due.\n")
		}
	})
}
