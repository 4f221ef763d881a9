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
		Short: "Print a vsphere.yaml from running drivers or another installer",
		Long: `Prints a vsphere.yaml made from the running drivers, or from any mix of these:

- csi-vsphere.conf and vsphere.conf, also the in-tree provider's
- manifests: Secrets, ConfigMaps, the drivers' workloads, StorageClasses and
  VolumeSnapshotClasses
- the values of Rancher's, upstream's, vsphere-tmm's or cormachogan's chart
- HelmChartConfigs, Flux's HelmReleases, Argo CD's Applications, and the Secrets
  that they take values from
- Rancher's Cluster, Terraform's chart_values, and RKE1's cluster.yml
- Cluster API's resource sets, HelmChartProxies and machine files
- the configs of Talos and k0s, and kubespray's variables

It prints no password. On standard error it lists what it has read and skipped,
the faults that it finds, and the settings that it cannot carry over.

If the drivers run, prefer --from-cluster. Files do not show a cluster ID that
Rancher has added, or that the driver has generated.`,
		Example: `  vsphere-install import --from-cluster > vsphere.yaml
  vsphere-install import csi-vsphere.conf vsphere.conf sc.yaml > vsphere.yaml
  vsphere-install import inventory/prod/group_vars/all/*.yml > vsphere.yaml
  helm get values -n kube-system vsphere-cpi -o yaml | vsphere-install import -`,
		RunE: func(c *cobra.Command, names []string) error {
			hasFiles := len(names) > 0

			switch {
			case hasFiles && fromCluster:
				return problem.New("import reads either files or the cluster").
					WithFix("leave out the files or --from-cluster")
			case hasFiles:
				return a.importFiles(names)
			case fromCluster:
				return a.importCluster(c.Context())
			default:
				return problem.New("there is nothing to import").WithFix("name the files, or pass --from-cluster")
			}
		},
	}

	c.Flags().BoolVar(&fromCluster, "from-cluster", false, "read the config that the running drivers use")

	return withFlags(c, a.flags.addCluster)
}

func (a *app) importCluster(ctx context.Context) error {
	a.ui.Working("Reading the cluster")

	cluster, err := a.systems().InspectAll(ctx, nil)
	if err != nil {
		return err
	}

	result, err := importer.Cluster(ctx, cluster)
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
