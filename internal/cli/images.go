package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/config"
)

func (a *app) imagesCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "images",
		Short: "List the images to mirror",
		Long: `Lists exactly the images that "render" uses, one a line.
With -o json, each is paired with its public source.`,
		Example: `  vsphere-install images --vsphere-version 8.0 --kube-version 1.34
  vsphere-install images --set images.registry=mirror.example.com -o json |
    jq -r '.images[] | "crane copy \(.source) \(.image)"'`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return a.listImages(c.Context()) },
	}

	return withFlags(c, a.flags.addConfig, a.flags.addOffline, a.flags.addCluster, a.flags.addOutput)
}

func (a *app) listImages(ctx context.Context) error {
	cfg, err := a.configUnlessVersionGiven()
	if err != nil {
		return err
	}

	if !a.hasConfig() && len(cfg.VCenters) == 0 {
		addPlaceholderSite(cfg)
	}

	choice, _, err := a.choose(ctx, cfg)
	if err != nil {
		return err
	}

	images, err := choice.Images()
	if err != nil {
		return err
	}

	a.ui.warnings(choice.Profile)

	return a.output(images, images.String())
}

// addPlaceholderSite fills in the settings that the charts require, and on which no image depends.
func addPlaceholderSite(cfg *config.Config) {
	cfg.ClusterID = "any"
	cfg.VCenters = []config.VCenter{{
		Server:      "any",
		Datacenters: []string{"any"},
		Account:     config.Account{Username: "any@any"},
	}}
}
