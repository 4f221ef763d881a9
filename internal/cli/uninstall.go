package cli

import (
	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/ops"
)

func (a *app) uninstallCommand() *cobra.Command {
	var force bool

	c := &cobra.Command{
		Use:   "uninstall [cpi|csi]",
		Short: "Remove both drivers, or one",
		Long: `Removes what "install" made, after asking. It never removes a PV, a PVC, a node
or a namespace.`,
		Example: `  vsphere-install uninstall
  vsphere-install uninstall cpi --yes`,
		SuggestFor: []string{"delete", "remove"},
		Args:       cobra.MatchAll(oneArgument("driver", "name none to remove both"), validArgument),
		ValidArgs:  []string{"cpi", "csi"},
		RunE: func(c *cobra.Command, args []string) error {
			drivers := driver.All()
			if len(args) > 0 {
				drivers = []driver.Name{driver.Name(args[0])}
			}

			return a.installer().Uninstall(c.Context(), ops.Removal{
				Drivers: drivers,
				Force:   force,
				Confirm: func(question string) error { return a.confirm(c.Context(), question) },
			})
		},
	}

	c.Flags().BoolVar(&force, "force", false, "remove the CSI driver although it has volumes")
	a.flags.addYes(c, "do not ask")

	return withFlags(c, a.flags.addUnusedConfig, a.flags.addCluster)
}
