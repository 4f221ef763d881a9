package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func (a *app) detectCommand() *cobra.Command {
	return with(&cobra.Command{
		Use:   "detect",
		Short: "Show what vCenter and the cluster are, and the profile for them",
		Long:  "Shows what vCenter and the cluster are, and the profile for them with its reasons. It needs no password.\nWith -o yaml it prints a facts file, from which \"render\" works offline.",
		Example: `  vsphere-install detect
  vsphere-install detect -o yaml > facts.yaml
  vsphere-install detect --vsphere-version 7.0U3 --kube-version v1.28.14+rke2r1`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			cfg, err := a.configUnlessVersionGiven()
			if err != nil {
				return err
			}
			p, found, err := a.choose(c.Context(), cfg)
			if err != nil {
				return err
			}
			defer a.explainNamespaces(p.Profile.CPI.Namespace, p.Profile.CSI.Namespace)
			defer a.ui.warnings(p.Profile)
			result := struct {
				facts.Facts
				Profile *profiles.Profile `json:"profile,omitempty"`
			}{found, &p.Profile}
			if a.flags.output == "yaml" {
				result.Profile = nil
			}
			return output(a, result, func() string { return factsText(found) + "\n" + profileText(p.Profile) })
		},
	}, a.flags.addConfig, a.flags.addOffline, a.flags.addCluster, a.flags.addOutput)
}

// configUnlessVersionGiven is for the commands that need the file only to find vCenter.
func (a *app) configUnlessVersionGiven() (*config.Config, error) {
	if a.flags.vsphereVersion != "" || a.flags.facts != "" {
		return a.optionalConfig()
	}
	return a.config()
}

func factsText(f facts.Facts) string {
	return table(func(w io.Writer) {
		for _, vc := range f.VCenters {
			fmt.Fprintf(w, "vCenter\t%s: vSphere %s (API %s, build %s)\n", vc.Server, vc.Version, vc.APIVersion, vc.Build)
			if !ptr.Deref(vc.ExtendedMasterSecret, true) {
				fmt.Fprintln(w, "\tits TLS lacks Extended Master Secret")
			}
		}
		if len(f.VCenters) == 0 {
			fmt.Fprintf(w, "vCenter\tnot asked; vSphere %s was given\n", f.VSphereVersion)
		}
		if f.Cluster == nil {
			fmt.Fprintf(w, "Cluster\tnot asked; Kubernetes %s was given\n", f.KubeVersion)
		} else {
			fmt.Fprintf(w, "Cluster\tKubernetes %s, %s, control-plane nodes: %d\n", f.KubeVersion, f.Distribution, f.Cluster.ControlPlaneNodes)
		}
		for _, d := range driver.All() {
			if live := f.Live(d); live.ClusterID != "" && live.Namespace == "" {
				fmt.Fprintf(w, "Earlier %s\tcluster ID %s, from the Secret that it has left\n", d.Title(), live.ClusterID)
			} else if live.ClusterID != "" {
				fmt.Fprintf(w, "Live %s\t%s in %s, cluster ID %s\n", d.Title(), live.Version, live.Namespace, live.ClusterID)
			} else if live.Namespace != "" {
				fmt.Fprintf(w, "Live %s\t%s in %s\n", d.Title(), live.Version, live.Namespace)
			}
		}
	})
}
