// Package cli is the command line. Commands parse, call and print; the work is in other packages.
package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/memo"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// Env is all that the program knows of its surroundings.
type Env struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	// Version is empty in a build that did not stamp it.
	Version string
}

// The exit codes.
const (
	exitDone   = 0
	exitFailed = 1
	exitFound  = 2
)

// errFound means that the job was done, and found differences or failed checks, which it has printed.
var errFound = errors.New("found differences or failed checks")

// foundIf returns the error for the exit code of a job that has been done.
func foundIf(hasFound bool) error {
	if hasFound {
		return errFound
	}

	return nil
}

// app is one run of the program.
type app struct {
	Env
	ui    *ui
	flags flags
	// filter learns of every password that the run reads.
	filter redact.Filter
	// configuredContext is the kubeContext of vsphere.yaml.
	configuredContext string
	// inputs keeps each file that has been read, since standard input or a pipe can be read only once.
	inputs memo.Map[input, config.File]
}

// Run runs one command and returns the exit code.
func Run(ctx context.Context, args []string, env Env) int {
	a := &app{Env: env}

	a.ui = newUI(env.Stderr, env.Getenv, a.hints)
	defer a.ui.clearProgress()

	root := a.rootCommand()
	root.SetArgs(args)

	err := root.ExecuteContext(ctx)

	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errFound):
		return exitFound
	case ctx.Err() != nil:
		a.ui.fail(problem.New("interrupted").WithFix("run the same command again to finish the job"))
	default:
		a.ui.fail(err)
	}

	return exitFailed
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "vsphere-install",
		Short: "Install the vSphere cloud provider (CPI) and storage driver (CSI) from one file",
		Long: `Installs the vSphere cloud provider (CPI) and storage driver (CSI) from one file, vsphere.yaml.
It asks vCenter and the cluster what they are, and chooses the versions and features that fit.

Exit codes: 0 done; 1 could not do the job; 2 did it, and found differences or failed checks.`,
		Example: `  vsphere-install init      # write vsphere.yaml
  vsphere-install doctor    # check vCenter and the cluster
  vsphere-install install   # install both drivers, and wait until they run
  vsphere-install verify    # prove that storage works`,
		Version:                    a.version().Version,
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
		PersistentPreRunE:          func(c *cobra.Command, _ []string) error { return a.prepare(c) },
	}

	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetFlagErrorFunc(explainFlagError)
	root.PersistentFlags().BoolVar(&a.flags.debug, "debug", false, "log each request to the cluster, without bodies")

	addGroup(root, "Set up:", a.initCommand(), a.importCommand(), a.rolesCommand(), a.detectCommand())
	addGroup(root, "Install:", a.installCommand(), a.renderCommand(), a.diffCommand())
	addGroup(root, "Operate:",
		a.statusCommand(), a.verifyCommand(), a.doctorCommand(), a.volumesCommand(),
		a.rollbackCommand(), a.uninstallCommand())
	addGroup(root, "Look up:", a.imagesCommand(), a.profilesCommand(), a.versionCommand())
	addCompletion(root)

	if a.isPlugin() {
		a.describeAsPlugin(root)
	}

	return root
}

// prepare comes before every command.
func (a *app) prepare(c *cobra.Command) error {
	if err := a.flags.validate(c); err != nil {
		return err
	}

	takesSettings := c.Flags().Lookup("set") != nil
	if !takesSettings || a.flags.isFleet() || a.namedContext() != "" {
		return nil
	}

	return a.readConfiguredContext()
}

// addGroup adds commands that the help lists under one title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})

	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// addCompletion adds Cobra's command "completion", with an example.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()

	for _, command := range root.Commands() {
		if command.Name() != "completion" {
			continue
		}

		command.Example = "  source <(vsphere-install completion bash)"

		// Cobra checks the arguments only of a command that can run. Without this, any word would pass for a shell.
		command.RunE = func(c *cobra.Command, _ []string) error { return c.Help() }
	}
}
