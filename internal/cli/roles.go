package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/roles"
)

// rolesPrinter is one run of "roles".
type rolesPrinter struct {
	*app

	format  string
	request ops.RolesRequest
}

func (a *app) rolesCommand() *cobra.Command {
	r := &rolesPrinter{app: a}
	c := &cobra.Command{
		Use:   "roles",
		Short: "Print a script that grants the drivers' rights in vCenter",
		Long: `Prints the roles and grants that the drivers' accounts need, as a script for
vCenter's administrator.

It only reads vCenter and the cluster, to find the inventory paths. A path that
it cannot see becomes a variable in the script. Without a password it contacts
nothing.

The scripts for govc and PowerCLI keep all rights that an account has. Terraform
cannot read those, so its file leaves out a grant that would take some away. The
exit code is then 2.`,
		Example: `  vsphere-install roles > roles.sh
  vsphere-install roles --format powercli > roles.ps1
  vsphere-install roles --offline --format terraform > roles.tf

  # Before the cluster exists, with ReadWriteMany volumes
  vsphere-install roles --no-cluster --file-volumes`,
		Args: noArguments,
		RunE: func(c *cobra.Command, _ []string) error {
			err := r.validate(c)
			if err != nil {
				return err
			}

			return r.run(c.Context())
		},
	}

	flags := c.Flags()
	flags.StringVar(&r.format, "format", string(roles.Govc), "the administrator's `TOOL`: "+anyOf(roles.Formats()))
	flags.BoolVar(&r.request.Offline, "offline", false, "contact nothing, and print variables for the inventory")
	flags.BoolVar(&r.request.NoCluster, "no-cluster", false,
		"ask only vCenter, since the cluster does not exist yet and the kubeconfig is another's")
	flags.BoolVar(&r.request.FileVolumes, "file-volumes", false,
		"grant what ReadWriteMany volumes need, although neither vsphere.yaml nor the cluster shows any")
	complete(c, "format", roles.Formats())

	return withFlags(c, a.flags.addConfig, a.flags.addCluster, a.flags.addOutput)
}

func (r *rolesPrinter) validate(c *cobra.Command) error {
	if err := requireOneOf("--format", r.format, roles.Formats()); err != nil {
		return err
	}

	if c.Flags().Changed("format") && r.flags.output != formatText {
		return problem.New("-o %s prints the grants as data, and --format as a script", r.flags.output).
			WithFix("pass one of them")
	}

	return nil
}

func (r *rolesPrinter) run(ctx context.Context) error {
	cfg, err := r.configUnlessLive()
	if err != nil {
		return err
	}

	plan, err := r.installer().Roles(ctx, cfg, r.Getenv, r.request)
	if err != nil {
		return err
	}

	if r.flags.output != formatText {
		return r.output(plan, "")
	}

	text, err := plan.Write(roles.Format(r.format))
	if err != nil {
		return err
	}

	r.explain(plan)

	err = r.print(text)
	if err != nil {
		return err
	}

	if roles.Format(r.format) == roles.Terraform {
		return r.explainTerraform(plan)
	}

	return nil
}

// explainTerraform warns of what that format cannot do. A grant that it leaves missing makes the exit code 2.
func (r *rolesPrinter) explainTerraform(plan roles.Plan) error {
	if plan.HasUnseenRights() {
		r.ui.Warn("Terraform replaces an account's permissions, so this is only for one that has at most ReadOnly")
	}

	missing := plan.MissingFromTerraform()
	for _, grant := range missing {
		r.ui.Warn("%s", grant)
	}

	return foundIf(len(missing) > 0)
}

// configUnlessLive returns nil if the settings are to come from the live drivers.
func (r *rolesPrinter) configUnlessLive() (*config.Config, error) {
	readsCluster := !r.request.Offline && !r.request.NoCluster
	if readsCluster && !r.hasConfig() && len(r.flags.sets) == 0 {
		return nil, nil
	}

	return r.config()
}

// explain repeats for the user what the script says to the administrator.
func (r *rolesPrinter) explain(plan roles.Plan) {
	for _, vc := range plan.VCenters {
		for _, variable := range vc.Variables {
			r.ui.Warn("the administrator of %s has to fill in %s: %s", vc.Server, variable.Name, variable.Reason)
		}

		for _, note := range vc.Notes {
			r.ui.Say("%s", note)
		}
	}
}
