package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/importer"
)

func (a *app) importCommand() *cobra.Command {
	var fromCluster bool
	c := &cobra.Command{
		Use:   "import [FILE…]",
		Short: "Print a vsphere.yaml made from another installer's files, or from the cluster",
		Long: `Prints a vsphere.yaml made from Rancher's values or HelmChartConfigs, the values of vsphere-tmm's,
cormachogan's or upstream's chart, csi-vsphere.conf, vsphere.conf, or the Secrets and ConfigMaps that
hold them. It lists the faults that it finds and the settings that it cannot carry over.`,
		Example: `  vsphere-install import --from-cluster > vsphere.yaml
  vsphere-install import csi-vsphere.conf vsphere.conf > vsphere.yaml
  helm get values -n kube-system vsphere-cpi -o yaml | vsphere-install import -`,
		RunE: func(c *cobra.Command, names []string) error {
			if fromCluster == (len(names) > 0) {
				return errors.New("import needs one kind of source; name the files, or pass --from-cluster")
			}
			result, err := a.importFrom(c.Context(), names)
			if err != nil {
				return err
			}
			text, err := result.Config.YAML(nil)
			if err != nil {
				return err
			}
			defer a.ui.print(printable("%s", result.Notes()))
			return a.print(string(text))
		},
	}
	c.Flags().BoolVar(&fromCluster, "from-cluster", false, "read the config that the live drivers use")
	return with(c, a.flags.addCluster)
}

// importFrom reads the cluster if there are no files.
func (a *app) importFrom(ctx context.Context, names []string) (*importer.Result, error) {
	if len(names) == 0 {
		a.ui.Working("Reading the cluster")
		found, err := a.systems().InspectAll(ctx, nil)
		if err != nil {
			return nil, err
		}
		return importer.Cluster(found)
	}
	files, err := a.readAll(names)
	if err != nil {
		return nil, err
	}
	return importer.Files(files)
}
