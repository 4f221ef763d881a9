package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
	"github.com/vsphere-install/vsphere-install/internal/setup"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// initializer is one run of "init".
type initializer struct {
	*app

	answers setup.Answers
	path    string
}

func (a *app) initCommand() *cobra.Command {
	in := &initializer{app: a}
	c := &cobra.Command{
		Use:   "init",
		Short: "Write a vsphere.yaml for this vCenter and cluster",
		Long: `Writes a vsphere.yaml, with no password in it. It asks vCenter and the cluster
what it can, and asks you for what the flags leave open.

Without a terminal it takes only the flags and govc's variables, and trusts no
certificate by itself. The variables are GOVC_URL, GOVC_USERNAME, GOVC_PASSWORD,
GOVC_DATACENTER, GOVC_TLS_CA_CERTS and GOVC_INSECURE.`,
		Example: `  vsphere-install init

  # In a script, with the password in VSPHERE_PASSWORD
  vsphere-install init --server vc.example.com --username k8s@vsphere.local \
    --ca-file ca.pem

  # For a cluster that does not exist yet
  vsphere-install init --new-cluster prod-2`,
		Args: noArguments,
		RunE: func(c *cobra.Command, _ []string) error { return in.run(c.Context()) },
	}

	flags, answers := c.Flags(), &in.answers
	flags.StringVarP(&in.path, "config", "f", defaultConfig, "the `FILE` to write, or - for standard output")
	flags.StringVar(&answers.Server, "server", "", "vCenter's `HOST`, with or without a port, or its URL")
	flags.StringVar(&answers.Username, "username", "", "the drivers' account, as `NAME@DOMAIN`")
	flags.StringVar(&answers.PasswordEnv, "password-env", "",
		"the `VARIABLE` that holds the password (default VSPHERE_PASSWORD)")
	flags.StringVar(&answers.CAFile, "ca-file", "", "the `FILE` with vCenter's CA: PEM, DER or vCenter's own zip")
	flags.StringVar(&answers.Thumbprint, "thumbprint", "", "the `THUMBPRINT` of vCenter's certificate")
	flags.BoolVar(&answers.Insecure, "insecure", false, "do not verify vCenter's certificate")
	flags.StringSliceVar(&answers.Datacenters, "datacenter", nil,
		"a datacenter's `NAME`, besides those that hold the cluster's nodes; repeat it for several")
	flags.StringVar(&answers.StoragePolicy, "storage-policy", "", "make a StorageClass for the policy of this `NAME`")
	flags.StringVar(&answers.ClusterID, "cluster-id", "",
		"the cluster's `ID` (default the one in use, or a new one)")
	flags.StringVar(&answers.Zone, "zone", "", "the tag `CATEGORY` of the zones")
	flags.StringVar(&answers.Region, "region", "", "the tag `CATEGORY` of the regions")
	flags.StringVar(&answers.NewCluster, "new-cluster", "",
		"the `NAME` of a cluster that does not exist yet; the kubeconfig's cluster is then not read")
	a.flags.addYes(c, "overwrite the file if it exists")

	return withFlags(c, a.flags.addCluster)
}

func (in *initializer) run(ctx context.Context) error {
	destination := setup.Destination{Path: in.path, Overwrite: in.flags.yes}

	if in.path != standardStream {
		if err := destination.Check(); err != nil {
			return err
		}
	}

	cfg, err := in.ask(ctx)
	if err != nil {
		return err
	}

	if in.path == standardStream {
		return in.printConfig(cfg)
	}

	written, err := destination.Write(cfg)
	if err != nil {
		return err
	}

	if in.answers.NewCluster != "" {
		in.ui.Say("Wrote %s. Its Secrets will need the password in %s.\n"+
			"Next, with your system (capi, rancher, talos or k0s) and your version of Kubernetes:\n  %s",
			strings.Join(written, ", "), in.answers.PasswordEnv, in.renderCommandLine())

		return nil
	}

	next := in.nextInvocation()

	in.ui.Say("Wrote %s. Next, with the password in %s:\n  %s\n"+
		"A new account needs its roles first. This prints a script for your vCenter admin:\n  %s",
		strings.Join(written, ", "), in.answers.PasswordEnv, next.Tool("install"), next.Tool("roles"))

	return nil
}

// ask gets what the flags leave open from the environment, vCenter, the cluster and the user.
func (in *initializer) ask(ctx context.Context) (*config.Config, error) {
	if err := in.answers.Complete(in.Getenv); err != nil {
		return nil, err
	}

	s := &setup.Setup{Answers: in.answers, Systems: in.systems(), UI: in.ui}
	if p := in.prompter(); p != nil {
		s.Prompter = p
	}

	return s.Run(ctx)
}

func (in *initializer) printConfig(cfg *config.Config) error {
	text, err := setup.Text(cfg)
	if err != nil {
		return err
	}

	return in.print(string(text))
}

// nextInvocation names the new file, and the cluster that it was written for.
func (in *initializer) nextInvocation() invocation.Flags {
	next := in.invocation().OnlyCluster()
	next.Files = []string{in.path}

	return next
}

// renderCommandLine is the next step for a cluster that does not exist yet.
func (in *initializer) renderCommandLine() string {
	next := invocation.Flags{Plugin: in.isPlugin(), Files: []string{in.path}}
	minors := profiles.KubernetesMinors()

	return next.Tool("render", "--for", string(driver.ClusterAPI), "--kube-version", minors[len(minors)-1])
}
