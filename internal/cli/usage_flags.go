package cli

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// explainFlagError rewords an error of the flags' parser, and adds a fix.
func explainFlagError(c *cobra.Command, err error) error {
	if unknown, isUnknown := errors.AsType[*pflag.NotExistError](err); isUnknown {
		return explainUnknownFlag(c, unknown)
	}

	if missing, isMissing := errors.AsType[*pflag.ValueRequiredError](err); isMissing {
		placeholder, _ := pflag.UnquoteUsage(missing.GetFlag())
		name := "--" + missing.GetFlag().Name

		return problem.New("%s needs a value", name).WithFix("write %s %s", name, placeholder)
	}

	if invalid, isInvalid := errors.AsType[*pflag.InvalidValueError](err); isInvalid {
		return explainInvalidValue(c, invalid)
	}

	return seeHelp(c, problem.New("%w", err))
}

// seeHelp gives a problem the fix for which we have no better one.
func seeHelp(c *cobra.Command, p *problem.Problem) error {
	return p.WithFix("see: %s --help", c.CommandPath())
}

func explainUnknownFlag(c *cobra.Command, unknown *pflag.NotExistError) error {
	name := unknown.GetSpecifiedName()

	// The letters are not repeated unless they are a flag's name, since they may be a value, as in -pSECRET.
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		if c.Flags().Lookup(letters) != nil {
			return problem.New("unknown flag -%s", letters).WithFix("did you mean --%s?", letters)
		}

		return seeHelp(c, problem.New("unknown flag -%s", name))
	}

	nearest := nearestFlag(c, name)

	// --password-evn is a typo, but --password is meant to take the password itself.
	isTypo := strings.Contains(nearest, "pass") && !strings.HasPrefix(nearest, name)

	switch {
	case strings.Contains(name, "pass") && !isTypo:
		return problem.New("no flag takes a password, which would end up in the shell's history").
			WithFix("use passwordEnv or passwordFile in vsphere.yaml")
	case nearest != "":
		return problem.New("unknown flag --%s", name).WithFix("did you mean --%s?", nearest)
	default:
		return seeHelp(c, problem.New("unknown flag --%s", name))
	}
}

// nearestFlag returns the flag of a command that a name may stand for, or "". That may have a value, as in
// "output json".
func nearestFlag(c *cobra.Command, name string) string {
	meanings := map[string]string{}

	// These are the names that kubectl, Helm and govc have for our flags.
	for theirs, ours := range map[string]string{
		"context":  "kube-context",
		"file":     "config",
		"filename": "config",
		"values":   "config",
		"format":   "output",
		"json":     "output json",
	} {
		if flag, _, _ := strings.Cut(ours, " "); c.Flags().Lookup(flag) != nil {
			meanings[theirs] = ours
		}
	}

	c.Flags().VisitAll(func(f *pflag.Flag) { meanings[f.Name] = f.Name })

	return meanings[schema.Nearest(name, slices.Sorted(maps.Keys(meanings)))]
}

const durationFix = "write a duration in hours, minutes or seconds, such as 168h, 5m or 30s"

func explainInvalidValue(c *cobra.Command, invalid *pflag.InvalidValueError) error {
	refusal := cannotBe("--"+invalid.GetFlag().Name, invalid.GetValue())

	switch invalid.GetFlag().Value.Type() {
	case "duration":
		return refusal.WithFix(durationFix)
	case "bool":
		return refusal.WithFix("pass it without a value")
	default:
		return seeHelp(c, refusal)
	}
}

// cannotBe is the problem of every flag that has a wrong value.
func cannotBe(flag, value string) *problem.Problem {
	return problem.New("%s cannot be %q", flag, value)
}

// requireOneOf refuses a flag's value that is not among its choices.
func requireOneOf(flag, value string, choices []string) error {
	if slices.Contains(choices, value) {
		return nil
	}

	return cannotBe(flag, value).WithFix("use %s", anyOf(choices))
}
