package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// helpWidth is the number of columns that the help fits into.
const helpWidth = 80

// CommandGroup is the commands that the help lists under one title, in the order in which a new user needs them.
type CommandGroup struct {
	Title    string
	Commands []*cobra.Command
}

// Commands returns the command line as the help shows it, for the reference in docs/. It does not depend on the
// environment. The commands are not meant to be run.
func Commands() []CommandGroup {
	a := &app{Env: Env{Getenv: func(string) string { return "" }}}
	_, groups := a.commandTree()

	return groups
}

// OwnFlags is the title of the flags that belong to one command.
const OwnFlags = "Flags"

// These are the titles of the flags that several commands share. Such a flag is the same in all of them.
const (
	settingsFlags = "Settings flags"
	versionFlags  = "Version flags"
	clusterFlags  = "Cluster flags"
	fleetFlags    = "Fleet flags"
	globalFlags   = "Global flags"
)

// FlagTitles returns the titles of all sections of flags, in their order.
func FlagTitles() []string {
	return []string{OwnFlags, settingsFlags, versionFlags, clusterFlags, fleetFlags, globalFlags}
}

// sectionAnnotation holds, on a shared flag, the title of its section.
const sectionAnnotation = "section"

// listUnder puts some flags into a section of the help.
func listUnder(title string, flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		flags.Lookup(name).Annotations = map[string][]string{sectionAnnotation: {title}}
	}
}

// FlagsUnder returns the flags that a command's help shows under one title, in the order of their definition.
func FlagsUnder(title string, c *cobra.Command) []*pflag.Flag {
	var found []*pflag.Flag

	// Cobra adds the global flags only to the command that it runs.
	c.Flags().AddFlagSet(c.InheritedFlags())

	c.Flags().SortFlags = false
	c.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden && sectionOf(flag) == title {
			found = append(found, flag)
		}
	})

	return found
}

func sectionOf(flag *pflag.Flag) string {
	if titles := flag.Annotations[sectionAnnotation]; len(titles) > 0 {
		return titles[0]
	}

	return OwnFlags
}

// usageText is what follows a command's description in its help. Cobra's own has one list of flags, sorts the
// commands by name, and does not wrap.
func usageText(c *cobra.Command, groups []CommandGroup) string {
	parts := []string{"Usage:\n  " + UsageLine(c) + "\n"}

	if c.HasExample() {
		parts = append(parts, "Examples:\n"+c.Example+"\n")
	}

	switch {
	case !c.HasParent():
		for _, group := range groups {
			parts = append(parts, commandsList(group))
		}
	case c.HasSubCommands():
		parts = append(parts, commandsList(CommandGroup{Title: "Commands", Commands: c.Commands()}))
	}

	for _, title := range FlagTitles() {
		parts = append(parts, flagsList(title, FlagsUnder(title, c)))
	}

	if !c.HasParent() {
		parts = append(parts, "For a command's examples and flags, run: "+c.CommandPath()+" COMMAND --help\n")
	}

	return paragraphs(parts...)
}

// UsageLine returns the line that shows how a command is called.
func UsageLine(c *cobra.Command) string {
	if c.HasSubCommands() {
		return c.CommandPath() + " COMMAND [flags]"
	}

	return c.UseLine()
}

func commandsList(group CommandGroup) string {
	var text strings.Builder

	fmt.Fprintf(&text, "%s:\n", group.Title)

	for _, c := range group.Commands {
		fmt.Fprintf(&text, "  %-*s %s\n", c.NamePadding(), c.Name(), c.Short)
	}

	return text.String()
}

// flagsList is empty if there are no flags.
func flagsList(title string, flags []*pflag.Flag) string {
	if len(flags) == 0 {
		return ""
	}

	set := pflag.NewFlagSet(title, pflag.ContinueOnError)
	set.SortFlags = false

	for _, flag := range flags {
		set.AddFlag(flag)
	}

	return title + ":\n" + set.FlagUsagesWrapped(helpWidth)
}
