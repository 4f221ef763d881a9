package cli

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func (a *app) imagesCommand() *cobra.Command {
	return with(&cobra.Command{
		Use:   "images",
		Short: "List the images to mirror",
		Long:  "Lists exactly the images that \"render\" uses, one a line. With -o json, each is paired with its public source.",
		Example: `  vsphere-install images --vsphere-version 8.0 --kube-version 1.34
  vsphere-install images --set images.registry=mirror.example.com -o json | jq -r '.images[] | "crane copy \(.source) \(.image)"'`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			cfg, err := a.configUnlessVersionGiven()
			if err != nil {
				return err
			}
			if !a.hasConfig() && len(cfg.VCenters) == 0 { // no image depends on these
				cfg.ClusterID, cfg.VCenters = "any", []config.VCenter{{Server: "any", Datacenters: []string{"any"}, Account: config.Account{Username: "any@any"}}}
			}
			p, _, err := a.choose(c.Context(), cfg)
			if err != nil {
				return err
			}
			images, err := p.Images()
			if err != nil {
				return err
			}
			a.ui.warnings(p.Profile)
			return output(a, images, images.String)
		},
	}, a.flags.addConfig, a.flags.addOffline, a.flags.addCluster, a.flags.addOutput)
}

func (a *app) profilesCommand() *cobra.Command {
	return with(&cobra.Command{
		Use:   "profiles",
		Short: "Show the support table",
		Long:  "Shows the driver versions for each Kubernetes minor and vSphere release, and the known distributions.",
		Example: `  vsphere-install profiles
  vsphere-install profiles -o json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			rows, err := profiles.Table()
			if err != nil {
				return err
			}
			return output(a, struct {
				Profiles      []profiles.Profile      `json:"profiles"`
				Distributions []profiles.Distribution `json:"distributions"`
			}{slices.Concat(rows...), profiles.Distributions()}, func() string { return supportText(rows) })
		},
	}, a.flags.addOutput)
}

func supportText(rows [][]profiles.Profile) string {
	since := profiles.FeatureMinimums()
	return table(func(w io.Writer) {
		fmt.Fprint(w, "KUBERNETES\tCPI")
		for _, release := range profiles.VSphereVersions() {
			fmt.Fprintf(w, "\tCSI ON %s", release)
		}
		for _, row := range rows {
			fmt.Fprintf(w, "\n%s\t%s", row[0].Kubernetes, row[0].CPI.Version)
			for _, p := range row {
				fmt.Fprintf(w, "\t%s%s", p.CSI.Version, map[bool]string{false: "*"}[p.Tested])
			}
		}
		fmt.Fprintf(w, "\n\n* untested. Resizing needs vSphere %s (%s while attached), and snapshots need %s.\n\n", since.Resize, since.OnlineResize, since.Snapshots)
		fmt.Fprintln(w, "DISTRIBUTION\tCPI NAMESPACE\tCSI NAMESPACE\tKUBELET DIRECTORY")
		var refused []string
		for _, d := range profiles.Distributions() {
			if d.Refusal != "" {
				refused = append(refused, d.Title)
			} else {
				fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", d.Name, d.CPINamespace, d.CSINamespace, d.KubeletDir)
			}
		}
		fmt.Fprintf(w, "\n%s manage the drivers themselves, and are refused.\n", strings.Join(refused, " and "))
	})
}

type buildInfo struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func (a *app) version() buildInfo {
	module := ""
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		module = info.Main.Version
	}
	return buildInfo{cmp.Or(a.Version, module, "dev"), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
}

func (a *app) versionCommand() *cobra.Command {
	return with(&cobra.Command{
		Use:     "version",
		Short:   "Show the build",
		Example: "  vsphere-install version -o json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			v := a.version()
			return output(a, v, func() string { return fmt.Sprintf("vsphere-install %s (%s, %s)\n", v.Version, v.Go, v.Platform) })
		},
	}, a.flags.addOutput)
}
