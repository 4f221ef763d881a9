package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/plan"
)

func (a *app) imagesCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "images",
		Short: "List the images to mirror",
		Long: `Lists the images that "render" and "install" use, one a line. With -o json, each
is paired with its public source.

Without a vsphere.yaml, it finds vCenter in the running drivers' config.

With --fleet it lists the images of all clusters. With --to-kube or --to-vsphere
it lists those of each step of that upgrade.`,
		Example: `  vsphere-install images --vsphere-version 8.0 --kube-version 1.34
  vsphere-install images -f base.yaml --fleet clusters --to-kube next

  # Print the commands that fill a mirror
  vsphere-install images --set images.registry=mirror.example.com -o json |
    jq -r '.images[] | "crane copy \(.source) \(.image)"'`,
		Args: noArguments,
		RunE: func(c *cobra.Command, _ []string) error { return a.listImages(c.Context()) },
	}

	return withFlags(c, a.flags.addConfig, a.flags.addOffline, a.flags.addCluster, a.flags.addFleet,
		a.flags.addTarget("list the images for"), a.flags.addOutput)
}

func (a *app) listImages(ctx context.Context) error {
	if a.flags.isFleet() {
		return a.listFleetImages(ctx)
	}

	installer := a.installer()

	cfg, err := a.configOrLive(ctx, installer)
	if err != nil {
		return err
	}

	if !a.hasConfig() {
		addPlaceholders(cfg)
	}

	found, err := a.discover(ctx, installer, cfg)
	if err != nil {
		return err
	}

	images, warnings, err := plan.ImagesToMirror(cfg, found.Facts, a.flags.target)
	if err != nil {
		return err
	}

	for _, warning := range warnings {
		a.ui.Warn("%s", warning)
	}

	return a.output(images, images.String())
}

// addPlaceholders fills in the settings that the charts require, and on which no image depends.
func addPlaceholders(cfg *config.Config) {
	cfg.ClusterID = cmp.Or(cfg.ClusterID, "any")

	if len(cfg.VCenters) == 0 {
		cfg.VCenters = []config.VCenter{{Server: "any"}}
	}

	for i := range cfg.VCenters {
		vc := &cfg.VCenters[i]
		vc.Username = cmp.Or(vc.Username, "any@any")

		if len(vc.Datacenters) == 0 {
			vc.Datacenters = []string{"any"}
		}
	}
}
