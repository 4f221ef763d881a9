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

	root, _ := a.commandTree()
	root.SetArgs(args)

	command, err := root.ExecuteContextC(ctx)
	if err != nil && command == root {
		err = explainRootError(root, args, err)
	}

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
