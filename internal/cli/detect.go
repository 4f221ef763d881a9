package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func (a *app) detectCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "detect",
		Short: "Show the site's versions, and the drivers chosen for them",
		Long: `Shows the facts: the versions of vCenter, the cluster and the running drivers.
Then it shows the profile: the driver versions and features that fit them, each
with its reason. It needs no password.

Without a vsphere.yaml, it finds vCenter in the running drivers' config.

With -o yaml it prints a facts file, from which "render" works offline. With
--fleet it writes each cluster's facts.yaml.`,
		Example: `  vsphere-install detect
  vsphere-install detect -o yaml > facts.yaml
  vsphere-install detect -f base.yaml --fleet clusters

  # What would another site get?
  vsphere-install detect --vsphere-version 7.0U3 --kube-version v1.28.14+rke2r1`,
		Args: noArguments,
		RunE: func(c *cobra.Command, _ []string) error { return a.detect(c.Context()) },
	}

	return withFlags(c, a.flags.addConfig, a.flags.addOffline, a.flags.addCluster, a.flags.addFleet, a.flags.addOutput)
}

// detection is the output of "detect".
type detection struct {
	facts.Facts

	// The rest is left out of YAML, which makes that a facts file.
	Profile *profiles.Profile `json:"profile,omitempty"`
	// Snapshots is nil if the cluster was not asked.
	Snapshots *evidence.SnapshotReadiness `json:"snapshots,omitempty"`
}

func (a *app) detect(ctx context.Context) error {
	if a.flags.isFleet() {
		return a.detectFleet(ctx)
	}

	installer := a.installer()

	cfg, err := a.configOrLive(ctx, installer)
	if err != nil {
		return err
	}

	found, err := a.discover(ctx, installer, cfg)
	if err != nil {
		return err
	}

	choice, err := plan.Choose(cfg, found.Facts)
	if err != nil {
		return err
	}

	result := detection{Facts: found.Facts}
	if a.flags.output != formatYAML {
		result.Profile = &choice.Profile
	}

	if a.flags.output != formatYAML && found.Cluster != nil {
		result.Snapshots = new(found.Cluster.AskSnapshotReadiness(ctx, evidence.Saw(choice.Profile.VSphere)))
	}

	text := factsText(found.Facts) + "\n" + profileText(choice.Profile) + a.hints(snapshotsText(result.Snapshots))
	err = a.output(result, text)

	a.ui.warnings(choice.Profile)
	a.explainNamespaces(choice.Profile)

	return err
}

func factsText(f facts.Facts) string {
	return table(func(w io.Writer) {
		writeVCenters(w, f)
		writeCluster(w, f)

		for _, name := range driver.All() {
			writeLiveDriver(w, name, f.Live(name))
		}
	})
}

func writeVCenters(w io.Writer, f facts.Facts) {
	if len(f.VCenters) == 0 {
		fmt.Fprintf(w, "vCenter\tnot asked; vSphere %s was given\n", f.VSphereVersion)
	}

	for _, vc := range f.VCenters {
		fmt.Fprintf(w, "vCenter\t%s: vSphere %s (API %s, build %s)\n", vc.Server, vc.Version, vc.APIVersion, vc.Build)

		if !ptr.Deref(vc.ExtendedMasterSecret, true) {
			fmt.Fprintln(w, "\tits TLS lacks Extended Master Secret")
		}
	}
}

func writeCluster(w io.Writer, f facts.Facts) {
	if f.Cluster == nil {
		fmt.Fprintf(w, "Cluster\tnot asked; Kubernetes %s was given\n", f.KubeVersion)

		return
	}

	fmt.Fprintf(w, "Cluster\tKubernetes %s, %s, control-plane nodes: %d\n",
		f.KubeVersion, f.Distribution, f.Cluster.ControlPlaneNodes)
}

// writeLiveDriver writes nothing for a driver of which the cluster has no trace.
func writeLiveDriver(w io.Writer, name driver.Name, live *facts.Live) {
	runs, hasID := live.Namespace != "", live.ClusterID != ""

	switch {
	case runs && hasID:
		fmt.Fprintf(w, "Live %s\t%s in %s, cluster ID %s\n", name.Title(), live.Version, live.Namespace, live.ClusterID)
	case runs:
		fmt.Fprintf(w, "Live %s\t%s in %s\n", name.Title(), live.Version, live.Namespace)
	case hasID:
		fmt.Fprintf(w, "Earlier %s\tcluster ID %s, from the Secret that it has left\n", name.Title(), live.ClusterID)
	}
}
