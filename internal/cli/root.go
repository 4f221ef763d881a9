package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// commandTree returns the root, and the commands below it in the order of the help.
func (a *app) commandTree() (*cobra.Command, []CommandGroup) {
	root := a.rootCommand()
	groups := []CommandGroup{
		{"Set up", []*cobra.Command{a.initCommand(), a.importCommand(), a.rolesCommand(), a.detectCommand()}},
		{"Install", []*cobra.Command{
			a.installCommand(), a.diffCommand(), a.renderCommand(), a.rollbackCommand(), a.uninstallCommand(),
		}},
		{"Check", []*cobra.Command{a.statusCommand(), a.verifyCommand(), a.doctorCommand(), a.volumesCommand()}},
		{"Look up", []*cobra.Command{a.imagesCommand(), a.profilesCommand(), a.versionCommand()}},
	}

	for _, group := range groups {
		root.AddCommand(group.Commands...)
	}

	groups = append(groups, CommandGroup{"Shell and help", []*cobra.Command{addCompletion(root), addHelp(root)}})

	root.SetUsageFunc(func(c *cobra.Command) error {
		_, err := fmt.Fprint(c.OutOrStderr(), usageText(c, groups))

		return err
	})

	if a.isPlugin() {
		a.describeAsPlugin(root)
	}

	return root, groups
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "vsphere-install",
		Short: "Install the vSphere cloud provider (CPI) and storage driver (CSI)",
		Long: `Installs the vSphere cloud provider (CPI) and storage driver (CSI) into a
Kubernetes cluster from one file, vsphere.yaml. It asks vCenter and the cluster
for their versions, and chooses the drivers and features that fit.

Exit codes: 0 done; 1 could not do the job; 2 found differences or failures.`,
		Example: `  # From an empty cluster to a tested volume
  vsphere-install init      # asks for vCenter, and writes vsphere.yaml
  export VSPHERE_PASSWORD=…
  vsphere-install install   # run it again to upgrade
  vsphere-install verify    # proves that storage works

  # When something is wrong, whoever installed the drivers
  vsphere-install doctor`,
		Version:           a.version().Version,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(c *cobra.Command, _ []string) error { return a.prepare(c) },
	}

	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetFlagErrorFunc(explainFlagError)

	flags := root.PersistentFlags()
	flags.BoolVar(&a.flags.debug, "debug", false, "log each request to the cluster, without bodies")
	flags.BoolP("help", "h", false, "show the command's help")
	listUnder(globalFlags, flags, "debug", "help")

	// By this mark Cobra completes nothing after --help.
	flags.Lookup("help").Annotations[cobra.FlagSetByCobraAnnotation] = []string{"true"}

	return root
}

// addCompletion adds Cobra's command "completion", in our words.
func addCompletion(root *cobra.Command) *cobra.Command {
	root.InitDefaultCompletionCmd()

	c := subcommand(root, "completion")
	c.Short = "Print the completion script for a shell"
	c.Long = `Prints the script that completes commands, flags and their values in bash, fish,
powershell or zsh. The help of each says how to load it for good.`
	c.Example = `  source <(vsphere-install completion bash)
  vsphere-install completion zsh --help`

	var shells []string

	for _, shell := range c.Commands() {
		shell.Short, shell.Args = "Print the script for "+shell.Name(), noArguments
		shells = append(shells, shell.Name())
	}

	// Cobra runs this command itself only if no known shell follows it.
	c.Args = cobra.ArbitraryArgs
	c.RunE = func(c *cobra.Command, args []string) error {
		if len(args) > 0 {
			return cannotTake(c, args[0], shells)
		}

		return c.Help()
	}

	return c
}

// addHelp adds Cobra's command "help", in our words.
func addHelp(root *cobra.Command) *cobra.Command {
	root.InitDefaultHelpCmd()

	c := subcommand(root, "help")
	c.Use = "help [COMMAND]"
	c.Short = "Show a command's help"
	c.Long = "Shows what a command does, with its examples and flags."
	c.Example = "  vsphere-install help install"
	c.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 && subcommand(root, args[0]) == nil {
			return unknownCommand(root, args[0])
		}

		return nil
	}

	return c
}

// subcommand returns nil if there is none of that name.
func subcommand(parent *cobra.Command, name string) *cobra.Command {
	for _, c := range parent.Commands() {
		if c.Name() == name {
			return c
		}
	}

	return nil
}
