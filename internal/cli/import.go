package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/importer"
	"github.com/vsphere-install/vsphere-install/internal/problem"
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
			hasFiles := len(names) > 0
			if fromCluster == hasFiles {
				return problem.New("import needs one kind of source").WithFix("name the files, or pass --from-cluster")
			}

			if fromCluster {
				return a.importCluster(c.Context())
			}

			return a.importFiles(names)
		},
	}

	c.Flags().BoolVar(&fromCluster, "from-cluster", false, "read the config that the live drivers use")

	return withFlags(c, a.flags.addCluster)
}

func (a *app) importCluster(ctx context.Context) error {
	a.ui.Working("Reading the cluster")

	cluster, err := a.systems().InspectAll(ctx, nil)
	if err != nil {
		return err
	}

	result, err := importer.Cluster(cluster)
	if err != nil {
		return err
	}

	return a.printImport(result)
}

func (a *app) importFiles(names []string) error {
	files, err := a.readAll(names)
	if err != nil {
		return err
	}

	result, err := importer.Files(files)
	if err != nil {
		return err
	}

	return a.printImport(result)
}

// printImport prints the notes last, so that the file does not scroll them away.
func (a *app) printImport(result *importer.Result) error {
	text, err := result.Config.YAML(nil)
	if err != nil {
		return err
	}

	err = a.print(string(text))

	a.ui.print(printable("%s", result.Notes()))

	return err
}
