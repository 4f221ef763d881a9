package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/profiles"
)

func (a *app) profilesCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "profiles",
		Short: "Show the driver versions for each Kubernetes and vSphere",
		Long: `Shows the driver versions for each version of Kubernetes and vSphere, and the
known distributions. It contacts nothing.`,
		Example: `  vsphere-install profiles
  vsphere-install profiles -o json`,
		Args: noArguments,
		RunE: func(*cobra.Command, []string) error { return a.listProfiles() },
	}

	return withFlags(c, a.flags.addOutput)
}

// supportTable is the output of "profiles".
type supportTable struct {
	Profiles      []profiles.Profile      `json:"profiles"`
	Distributions []profiles.Distribution `json:"distributions"`
}

func (a *app) listProfiles() error {
	rows, err := profiles.Table()
	if err != nil {
		return err
	}

	support := supportTable{Profiles: slices.Concat(rows...), Distributions: profiles.Distributions()}

	return a.output(support, versionsText(rows)+"\n"+distributionsText(support.Distributions))
}

// versionsText takes a row for each Kubernetes minor, with a profile for each vSphere version.
func versionsText(rows [][]profiles.Profile) string {
	return table(func(w io.Writer) {
		fmt.Fprint(w, "KUBERNETES\tCPI")

		for _, version := range profiles.VSphereVersions() {
			fmt.Fprintf(w, "\tCSI ON %s", version)
		}

		for _, row := range rows {
			fmt.Fprintf(w, "\n%s\t%s", row[0].Kubernetes, row[0].CPI.Version)

			for _, p := range row {
				fmt.Fprintf(w, "\t%s", p.CSI.Version)

				if !p.Tested {
					fmt.Fprint(w, "*")
				}
			}
		}

		since := profiles.FeatureMinimums()
		fmt.Fprintf(w, "\n\n* untested. Expanding a PVC needs vSphere %s (%s while attached), and snapshots need %s.\n",
			since.Resize, since.OnlineResize, since.Snapshots)
	})
}

func distributionsText(distributions []profiles.Distribution) string {
	return table(func(w io.Writer) {
		fmt.Fprintln(w, "DISTRIBUTION\tCPI NAMESPACE\tCSI NAMESPACE\tKUBELET DIRECTORY")

		var refused []string

		for _, d := range distributions {
			if d.Refusal != "" {
				refused = append(refused, d.Title)
			} else {
				fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", d.Name, d.CPINamespace, d.CSINamespace, d.KubeletDir)
			}
		}

		fmt.Fprintf(w, "\n%s manage the drivers themselves, and are refused.\n", strings.Join(refused, " and "))
	})
}

func profileTitle(p profiles.Profile) string {
	return fmt.Sprintf("vSphere %s, Kubernetes %s, %s", p.VSphere, p.Kubernetes, p.Distribution)
}

func profileText(p profiles.Profile) string {
	reasons := table(func(w io.Writer) {
		for _, reason := range p.Reasons {
			fmt.Fprintf(w, "  %s\t%s\t%s\n", reason.Topic, reason.Choice, reason.Why)
		}
	})

	return "Profile: " + profileTitle(p) + "\n" + reasons
}
