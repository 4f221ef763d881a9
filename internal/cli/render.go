package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/render"
)

type renderOptions struct {
	secrets        string
	allowDowngrade bool
}

func secretModes() []string { return []string{"omit", "inline", "only"} }

func (a *app) renderCommand() *cobra.Command {
	var options renderOptions
	c := &cobra.Command{
		Use:   "render",
		Short: "Print the manifests",
		Args:  cobra.NoArgs,
		RunE:  func(c *cobra.Command, _ []string) error { return a.render(c.Context(), options) },
	}
	c.Flags().StringVar(&options.secrets, "secrets", "omit", "what to do with the Secrets (`MODE`): "+strings.Join(secretModes(), ", "))
	return with(c, a.flags.addConfig, a.flags.addVersions, a.flags.addCluster, a.flags.addOutput)
}

func (a *app) render(ctx context.Context, options renderOptions) error {
	if !slices.Contains(secretModes(), options.secrets) {
		return fmt.Errorf("--secrets %s is not a mode", options.secrets)
	}
	cfg, err := a.config()
	if err != nil {
		return err
	}
	var p *plan.Plan
	if p, _, err = a.plan(ctx, cfg); err != nil {
		return err
	}
	var out render.Output
	out, err = p.Preview()
	if err != nil {
		return err
	}
	text, err := out.Objects().YAML()
	if err != nil {
		return err
	}
	return a.print(string(text))
}
func (a *app) initCommand() *cobra.Command   { return &cobra.Command{Use: "init"} }
func (a *app) importCommand() *cobra.Command { return &cobra.Command{Use: "import"} }
