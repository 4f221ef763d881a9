package cli

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// explainRootError rewords the error with which Cobra refuses an unknown command. Every other error of the root has
// passed through explainFlagError. Cobra has the command's name only in the error's text, so the arguments are parsed
// again to find it.
func explainRootError(root *cobra.Command, args []string, err error) error {
	if _, isExplained := errors.AsType[*problem.Problem](err); isExplained {
		return err
	}

	root.FParseErrWhitelist.UnknownFlags = true

	parseErr := root.ParseFlags(args)
	if parseErr != nil || root.Flags().NArg() == 0 {
		return err
	}

	return unknownCommand(root, root.Flags().Arg(0))
}

func unknownCommand(parent *cobra.Command, name string) error {
	unknown := problem.New("unknown command %q", name)

	var names []string

	for _, c := range parent.Commands() {
		if slices.Contains(c.SuggestFor, name) {
			return unknown.WithFix("did you mean %s?", c.Name())
		}

		if !c.Hidden {
			names = append(names, c.Name())
		}
	}

	if nearest := schema.Nearest(name, names); nearest != "" {
		return unknown.WithFix("did you mean %s?", nearest)
	}

	return seeHelp(parent, unknown)
}

// noArguments is the Args of a command that takes only flags.
func noArguments(c *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}

	refusal := problem.New("%s takes no argument, and got %q", c.Name(), args[0])

	isYAML := slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(args[0]))
	if isYAML && c.Flags().Lookup("config") != nil {
		return refusal.WithFix("name the file with -f")
	}

	return seeHelp(c, refusal)
}

// oneArgument returns the Args of a command that takes at most one, such as a "name".
func oneArgument(noun, fix string) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		if len(args) <= 1 {
			return nil
		}

		return problem.New("%s takes one %s, and got %d", c.Name(), noun, len(args)).WithFix("%s", fix)
	}
}

// validArgument is the Args of a command that lists all of them in ValidArgs.
func validArgument(c *cobra.Command, args []string) error {
	for _, arg := range args {
		if !slices.Contains(c.ValidArgs, arg) {
			return cannotTake(c, arg, c.ValidArgs)
		}
	}

	return nil
}

// cannotTake refuses an argument that is not among a command's choices.
func cannotTake(c *cobra.Command, arg string, choices []string) error {
	return problem.New("%s cannot take %q", c.Name(), arg).WithFix("use %s", anyOf(choices))
}
