package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

func (a *app) doctorCommand() *cobra.Command {
	var fix bool
	c := &cobra.Command{
		Use:   "doctor",
		Short: "Find the root cause, before an install or after anyone's",
		Long: `Checks vCenter, the cluster, the drivers' config and their logs, and names root causes with a remedy each.
With no vsphere.yaml it reads the live drivers' config, and logs in to vCenter as their user.
It exits with 2 if a check fails. What it could not see is "unknown", which is not a failure.`,
		Example: `  vsphere-install doctor
  vsphere-install doctor -o json | jq '.checks[] | select(.status == "fail")'
  vsphere-install doctor --fix`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) (err error) {
			var cfg *config.Config
			if a.hasConfig() {
				if cfg, err = a.config(); err != nil {
					return err
				}
			}
			evidence, found, err := a.installer().Examine(c.Context(), cfg, a.Getenv)
			if err == nil && fix {
				var fixed []string
				fixed, err = a.taintNodes(c.Context(), found.Client, evidence)
				evidence.Tainted(fixed)
			}
			if err != nil {
				return err
			}
			report := doctor.Diagnose(evidence, a.flags.skipChecks)
			err = output(a, report, func() string {
				return a.hints(report.Text(paintStatus(colourful(a.Stdout, a.Getenv)))) + report.Summary() + "\n"
			})
			if in := a.inputsOf(c); in.kubectl != "" && a.flags.output == "text" && (report.Has("", doctor.Fail) || report.Has("", doctor.Warn)) {
				a.ui.Say("For these fixes to reach this cluster, give this tool%s, and kubectl%s.", in.ours, in.kubectl)
			}
			if err == nil && report.Has("", doctor.Fail) {
				err = errFound
			}
			return err
		},
	}
	c.Flags().BoolVar(&fix, "fix", false, "taint the nodes that joined before the CPI, so that it initializes them")
	a.flags.addYes(c, "with --fix, do not ask")
	return with(c, a.flags.addConfig, a.flags.addVersions, a.flags.addCluster, a.flags.addSkipChecks, a.flags.addOutput)
}

func (a *app) taintNodes(ctx context.Context, client *kube.Client, evidence *doctor.Evidence) ([]string, error) {
	nodes, refused := evidence.Fixable()
	for _, node := range slices.Sorted(maps.Keys(refused)) {
		a.ui.Warn("not tainting %s: %s", node, refused[node])
	}
	if len(nodes) == 0 {
		a.ui.Say("There is nothing that --fix can mend.")
		return nil, nil
	}
	if err := a.confirm(ctx, fmt.Sprintf("Taint %s as uninitialized? It evicts nothing, and the CPI removes it within seconds.", strings.Join(nodes, ", "))); err != nil {
		return nil, err
	}
	for _, node := range nodes {
		if err := doctor.Taint(ctx, client, node); err != nil {
			return nil, err
		}
		a.ui.Say("tainted Node %s", node)
	}
	return nodes, nil
}
