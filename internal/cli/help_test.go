package cli

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// listedCommands returns those that the top-level help lists.
func listedCommands() []*cobra.Command {
	var all []*cobra.Command
	for _, group := range Commands() {
		all = append(all, group.Commands...)
	}

	return all
}

// runOffline runs a command that contacts nothing, with only these environment variables.
func runOffline(t *testing.T, variables map[string]string, args ...string) (stdout, stderr string, code int) {
	t.Helper()

	var out, errOut strings.Builder

	env := appIn(variables).Env
	env.Stdout, env.Stderr = &out, &errOut
	code = Run(t.Context(), append([]string{}, args...), env)

	return out.String(), errOut.String(), code
}

func TestEveryCommandIsListedAndDescribed(t *testing.T) {
	listed := listedCommands()

	for _, c := range listed[0].Root().Commands() {
		if !slices.Contains(listed, c) {
			t.Errorf("%s is in no group", c.Name())
		}

		if c.Short == "" || strings.HasSuffix(c.Short, ".") || !strings.HasSuffix(c.Long, ".") {
			t.Errorf("%s needs a title without a full stop, and a description in sentences", c.Name())
		}

		// Helm's own command sets up completion for its plugins.
		if c.Name() != "completion" && !ownCommand.MatchString(c.CommandPath()) {
			t.Errorf("%s would not be rewritten for the Helm plugin; add it to ownCommand", c.Name())
		}
	}
}

func TestTheCommandHelpSucceedsAsTheFlagDoes(t *testing.T) {
	topics := [][]string{{}}
	for _, c := range listedCommands() {
		topics = append(topics, []string{c.Name()})
	}

	for _, topic := range topics {
		want, _, _ := runOffline(t, nil, slices.Concat(topic, []string{"--help"})...)

		for _, args := range [][]string{slices.Concat([]string{"help"}, topic), slices.Concat(topic, []string{"-h"})} {
			got, stderr, code := runOffline(t, nil, args...)
			if code != exitDone || got != want || stderr != "" {
				t.Errorf("%v exited with %d, and printed:\n%s%s", args, code, got, stderr)
			}
		}
	}
}

func TestHelpFitsATerminal(t *testing.T) {
	lines := [][]string{{"--help"}}
	for _, c := range listedCommands() {
		lines = append(lines, []string{c.Name(), "--help"})
	}

	for _, variables := range []map[string]string{nil, {"HELM_PLUGIN_NAME": "vsphere"}} {
		for _, args := range lines {
			help, _, code := runOffline(t, variables, args...)
			if code != exitDone || !strings.Contains(help, "\nExamples:\n") {
				t.Errorf("%v exited with %d, and printed:\n%s", args, code, help)
			}

			for line := range strings.SplitSeq(help, "\n") {
				if utf8.RuneCountInString(line) > helpWidth {
					t.Errorf("%v has a line of more than %d columns:\n%s", args, helpWidth, line)
				}
			}
		}
	}
}

func TestTheHelpShowsEveryFlagThatIsNotHidden(t *testing.T) {
	for _, c := range listedCommands() {
		help, _, _ := runOffline(t, nil, c.Name(), "--help")

		c.Flags().VisitAll(func(flag *pflag.Flag) {
			isShown := strings.Contains(help, "      --"+flag.Name+" ") ||
				strings.Contains(help, "  -"+flag.Shorthand+", --"+flag.Name+" ")
			if isShown == flag.Hidden {
				t.Errorf("%s --%s: hidden is %v, and shown is %v", c.Name(), flag.Name, flag.Hidden, isShown)
			}

			// Without a name of ours in back quotes, the help would show a type of Go.
			if flag.Value.Type() != "bool" && !strings.Contains(flag.Usage, "`") {
				t.Errorf("%s --%s does not name its value", c.Name(), flag.Name)
			}
		})
	}
}

func TestOneFlagMeansOneThing(t *testing.T) {
	// These take one value where the other commands take several: init writes a file, and volumes a PV.
	takesOne := []string{"init --config", "volumes --class"}

	byName, nameOfLetter := map[string]*pflag.Flag{}, map[string]string{}

	for _, c := range listedCommands() {
		c.Flags().VisitAll(func(flag *pflag.Flag) {
			title := c.Name() + " --" + flag.Name

			if other, isTaken := nameOfLetter[flag.Shorthand]; isTaken && flag.Shorthand != "" && other != flag.Name {
				t.Errorf("%s has the letter of --%s", title, other)
			}

			nameOfLetter[flag.Shorthand] = flag.Name

			if slices.Contains(takesOne, title) {
				return
			}

			if first := byName[flag.Name]; first != nil && !areAlike(first, flag) {
				t.Errorf("%s differs from that flag of an earlier command", title)
			}

			byName[flag.Name] = flag
		})
	}
}

// areAlike allows other words only for a flag that the reference describes with each command.
func areAlike(a, b *pflag.Flag) bool {
	hasSameSyntax := a.Shorthand == b.Shorthand && a.Value.Type() == b.Value.Type() && a.DefValue == b.DefValue
	hasSameWords := sectionOf(a) == OwnFlags || a.Usage == b.Usage

	return hasSameSyntax && hasSameWords && sectionOf(a) == sectionOf(b)
}
