package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/importer"
	"github.com/vsphere-install/vsphere-install/internal/setup"
)

func (a *app) initCommand() *cobra.Command {
	var answers setup.Answers
	var path string
	c := &cobra.Command{
		Use:   "init",
		Short: "Write a vsphere.yaml, asking vCenter and the cluster for what it can",
		Long: `Writes a vsphere.yaml with no password in it. On a terminal it asks for what the flags leave open.
Without one it takes the flags and govc's variables (GOVC_URL, GOVC_USERNAME, GOVC_PASSWORD,
GOVC_DATACENTER, GOVC_TLS_CA_CERTS, GOVC_INSECURE), and trusts no certificate by itself.`,
		Example: `  vsphere-install init
  VSPHERE_PASSWORD=… vsphere-install init --server vc.example.com --username k8s@vsphere.local --ca-file ca.pem`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			if path != "-" && !a.flags.yes {
				if err := setup.CheckFree(path); err != nil {
					return err
				}
			}
			if err := answers.Complete(a.Getenv); err != nil {
				return err
			}
			s := &setup.Setup{Answers: answers, Systems: a.systems(), UI: a.ui}
			if p := a.prompter(); p != nil {
				s.Prompter = p
			}
			cfg, err := s.Run(c.Context())
			if err != nil {
				return err
			}
			if path == "-" {
				text, err := setup.Text(cfg)
				if err != nil {
					return err
				}
				return a.print(string(text))
			}
			written, err := setup.Write(path, cfg, a.flags.yes)
			if err != nil {
				return err
			}
			slices.Reverse(written)
			a.ui.Say("Wrote %s. Next, with the password in %s:\n  vsphere-install install -f %s", strings.Join(written, ", "), answers.PasswordEnv, path)
			return nil
		},
	}
	f := c.Flags()
	f.StringVarP(&path, "config", "f", defaultConfig, "the `FILE` to write, or - for standard output")
	f.StringVar(&answers.Server, "server", "", "vCenter's `HOST`, with or without a port, or its URL")
	f.StringVar(&answers.Username, "username", "", "the drivers' account, as `NAME@DOMAIN`")
	f.StringVar(&answers.PasswordEnv, "password-env", "", "the `VARIABLE` that holds the password (default VSPHERE_PASSWORD)")
	f.StringVar(&answers.CAFile, "ca-file", "", "the `FILE` with vCenter's CA")
	f.StringVar(&answers.Thumbprint, "thumbprint", "", "the `THUMBPRINT` of vCenter's certificate")
	f.BoolVar(&answers.Insecure, "insecure", false, "do not verify vCenter's certificate")
	f.StringSliceVar(&answers.Datacenters, "datacenter", nil, "a datacenter's `NAME`, besides those that hold the cluster's nodes; repeatable")
	f.StringVar(&answers.StoragePolicy, "storage-policy", "", "make a storage class for the policy of this `NAME`")
	f.StringVar(&answers.ClusterID, "cluster-id", "", "the cluster's `ID` (default: the live one, or a new one)")
	a.flags.addYes(c, "overwrite the file")
	return with(c, a.flags.addCluster)
}

func (a *app) importCommand() *cobra.Command {
	var fromCluster bool
	c := &cobra.Command{
		Use:   "import [FILE…]",
		Short: "Print a vsphere.yaml made from another installer's files, or from the cluster",
		Long: `Prints a vsphere.yaml made from Rancher's values or HelmChartConfigs, the values of vsphere-tmm's,
cormachogan's or upstream's chart, csi-vsphere.conf, vsphere.conf, or the Secrets and ConfigMaps that
hold them. It lists the faults that it finds and the settings that it cannot carry over.`,
		Example: `  vsphere-install import --from-cluster > vsphere.yaml
  vsphere-install import csi-vsphere.conf vsphere.conf > vsphere.yaml
  helm get values -n kube-system vsphere-cpi -o yaml | vsphere-install import -`,
		RunE: func(c *cobra.Command, names []string) error {
			if fromCluster == (len(names) > 0) {
				return errors.New("import needs one kind of source; name the files, or pass --from-cluster")
			}
			result, err := func() (*importer.Result, error) {
				if fromCluster {
					a.ui.Working("Reading the cluster")
					found, err := a.systems().InspectAll(c.Context())
					if err != nil {
						return nil, err
					}
					return importer.Cluster(found.State)
				}
				files, err := a.readAll(names)
				if err != nil {
					return nil, err
				}
				return importer.Files(files)
			}()
			if err != nil {
				return err
			}
			return a.printImport(result)
		},
	}
	c.Flags().BoolVar(&fromCluster, "from-cluster", false, "read the config that the live drivers use")
	return with(c, a.flags.addCluster)
}

func (a *app) printImport(result *importer.Result) error {
	text, err := result.Config.YAML(nil)
	if err == nil {
		err = a.print(string(text))
	}
	for _, section := range []struct {
		title string
		lines []string
	}{
		{"Read", result.Read}, {"Faults", result.Faults}, {"Disagreements", result.Conflicts},
		{"Not carried over", result.Dropped}, {"Export the passwords as", result.Variables},
	} {
		if len(section.lines) > 0 {
			a.ui.Say("%s:\n  %s", section.title, strings.Join(section.lines, "\n  "))
		}
	}
	return err
}
