package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// explainFlagError adds a fix to an error in the flags. For a misspelled flag, that is the nearest one.
func explainFlagError(command *cobra.Command, err error) error {
	const seeHelp = "see: %s --help"

	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return problem.New("%w", err).WithFix(seeHelp, command.CommandPath())
	}

	name := unknown.GetSpecifiedName()
	if strings.Contains(name, "pass") {
		return problem.New("no flag takes a password, which would end up in the shell's history").
			WithFix("use passwordEnv or passwordFile")
	}

	if unknown.GetSpecifiedShortnames() != "" {
		return problem.New("unknown flag -%s", name).WithFix(seeHelp, command.CommandPath())
	}

	if nearest := nearestFlag(command, name); nearest != "" {
		return problem.New("unknown flag --%s", name).WithFix("did you mean --%s?", nearest)
	}

	return problem.New("unknown flag --%s", name).WithFix(seeHelp, command.CommandPath())
}

// nearestFlag returns the flag of a command that a name may stand for, or "".
func nearestFlag(command *cobra.Command, name string) string {
	// kubectl's --context is our --kube-context, as it is Helm's.
	const kubectlName, ourName = "context", "kube-context"

	var names []string

	command.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })

	nearest := schema.Nearest(name, append(names, kubectlName))

	switch {
	case nearest != kubectlName:
		return nearest
	case slices.Contains(names, ourName):
		return ourName
	default:
		return ""
	}
}
