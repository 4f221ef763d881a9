// Package cli is the command line. Commands parse, call and print; the work is in other packages.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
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

// app is one run of the program.
type app struct {
	Env
	ui    *ui
	flags flags
	// filter learns of every password that the run reads.
	filter redact.Filter
}

// Run runs one command and returns the exit code.
func Run(ctx context.Context, args []string, env Env) int {
	a := &app{Env: env}
	a.ui = newUI(env.Stderr, env.Getenv, a.hints)
	defer a.ui.close()
	root := a.rootCommand()
	root.SetArgs(args)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return exitDone
	case errors.Is(err, errFound):
		return exitFound
	case ctx.Err() != nil:
		a.ui.fail("interrupted; run the same command again to finish the job")
	default:
		a.ui.fail(err.Error())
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
  vsphere-install install   # install both drivers, and wait until they run`,
		Version:       a.version().Version,
		SilenceErrors: true, SilenceUsage: true, SuggestionsMinimumDistance: 2,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.flags.validate() },
	}
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetFlagErrorFunc(suggestFlag)
	root.PersistentFlags().BoolVar(&a.flags.debug, "debug", false, "log each request to the cluster, without bodies")
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Set up:", []*cobra.Command{a.initCommand(), a.importCommand(), a.detectCommand()}},
		{"Install:", []*cobra.Command{a.installCommand(), a.renderCommand(), a.diffCommand()}},
		{"Operate:", []*cobra.Command{a.statusCommand(), a.doctorCommand(), a.rollbackCommand(), a.uninstallCommand()}},
		{"Look up:", []*cobra.Command{a.imagesCommand(), a.profilesCommand(), a.versionCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	root.InitDefaultCompletionCmd()
	for _, command := range append(root.Commands(), root) {
		if command.Name() == "completion" {
			command.Example = "  source <(vsphere-install completion bash)"
			command.RunE = func(c *cobra.Command, _ []string) error { return c.Help() } // or else it takes any word
		}
		command.Long, command.Example = a.hints(command.Long), a.hints(command.Example)
	}
	if a.isPlugin() {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "helm vsphere"}
	}
	return root
}

func suggestFlag(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return fmt.Errorf("%w; see: %s --help", err, command.CommandPath())
	}
	var names []string
	command.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	name := unknown.GetSpecifiedName()
	switch near := schema.Nearest(name, append(names, "context")); {
	case strings.Contains(name, "pass"):
		return errors.New("no flag takes a password, which would end up in the shell's history; use passwordEnv or passwordFile")
	case unknown.GetSpecifiedShortnames() != "":
		return fmt.Errorf("unknown flag -%s; see: %s --help", name, command.CommandPath())
	case near == "context" && command.Flags().Lookup("kube-context") != nil:
		return fmt.Errorf("unknown flag --%s; did you mean --kube-context?", name)
	case near != "" && near != "context":
		return fmt.Errorf("unknown flag --%s; did you mean --%s?", name, near)
	}
	return fmt.Errorf("unknown flag --%s; see: %s --help", name, command.CommandPath())
}
