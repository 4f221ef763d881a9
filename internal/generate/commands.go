package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vsphere-install/vsphere-install/internal/cli"
)

// commandsPage is what pages/commands.md.tmpl shows.
type commandsPage struct {
	Groups []commandGroup
	// Shared has each flag that several commands share, once.
	Shared []flagSection
}

type commandGroup struct {
	Title    string
	Commands []describedCommand
}

type describedCommand struct {
	Name, Short, Description, Usage, Examples string

	Flags []describedFlag
	// Shared has only those of the shared flags that the command takes.
	Shared []flagSection
}

type flagSection struct {
	Title string
	Flags []describedFlag
}

// Anchor returns that of the section's heading.
func (s flagSection) Anchor() string { return strings.ReplaceAll(strings.ToLower(s.Title), " ", "-") }

type describedFlag struct {
	// Syntax has the letter and the value too, as in "-o, --output FORMAT".
	Name, Syntax, Usage, Default string
}

// commands writes the command reference from the help's own texts.
func commands(_ string, files map[string][]byte) (err error) {
	var (
		page commandsPage
		all  []*cobra.Command
	)

	for _, group := range cli.Commands() {
		described := commandGroup{Title: group.Title}
		for _, c := range group.Commands {
			described.Commands = append(described.Commands, describeCommand(c))
		}

		page.Groups = append(page.Groups, described)
		all = append(all, group.Commands...)
	}

	page.Shared = sharedFlagsOf(all...)
	files["docs/commands.md"], err = renderPage("commands.md.tmpl", page)

	return err
}

func describeCommand(c *cobra.Command) describedCommand {
	return describedCommand{
		Name:        c.Name(),
		Short:       c.Short,
		Description: markdownOf(c.Long),
		Usage:       cli.UsageLine(c),
		Examples:    strings.TrimPrefix(strings.ReplaceAll(c.Example, "\n  ", "\n"), "  "),
		Flags:       flagsOf(cli.OwnFlags, c),
		// The page says once that every command has the global flags, which are all that the root shares.
		Shared: slices.DeleteFunc(sharedFlagsOf(c), func(s flagSection) bool {
			return len(cli.FlagsUnder(s.Title, c.Root())) > 0
		}),
	}
}

// sharedFlagsOf returns the sections in which some commands have shared flags.
func sharedFlagsOf(commands ...*cobra.Command) []flagSection {
	var sections []flagSection

	for _, title := range cli.FlagTitles() {
		flags := flagsOf(title, commands...)
		if title != cli.OwnFlags && len(flags) > 0 {
			sections = append(sections, flagSection{Title: title, Flags: flags})
		}
	}

	return sections
}

// flagsOf returns the flags that some commands have under one title, each once.
func flagsOf(title string, commands ...*cobra.Command) []describedFlag {
	var flags []describedFlag

	for _, c := range commands {
		for _, flag := range cli.FlagsUnder(title, c) {
			if described := describeFlag(flag); !slices.Contains(flags, described) {
				flags = append(flags, described)
			}
		}
	}

	return flags
}

func describeFlag(flag *pflag.Flag) describedFlag {
	value, usage := pflag.UnquoteUsage(flag)

	syntax := strings.TrimSpace("--" + flag.Name + " " + value)
	if flag.Shorthand != "" {
		syntax = "-" + flag.Shorthand + ", " + syntax
	}

	// A default that is only found at run time stands at the end of the usage.
	usage, inWords, _ := strings.Cut(usage, " (default ")
	byDefault := markdownOf(strings.TrimSuffix(inWords, ")"))

	if !slices.Contains([]string{"", "false", "[]"}, flag.DefValue) {
		byDefault = "`" + flag.DefValue + "`"
	}

	return describedFlag{Name: "--" + flag.Name, Syntax: syntax, Usage: markdownOf(usage), Default: byDefault}
}

// typedText matches what a user would type: words in double quotes, a flag, a variable, a path or a settings file.
var typedText = regexp.MustCompile(`"[^"\n]+"|\B--[a-z-]+|\B-o [a-z]+|` +
	`\$[A-Z]+|GOVC_\w+|VSPHERE_\w+|[.~]/[\w./]+|\w+\.yaml`)

// markdownOf marks what a user would type as code.
func markdownOf(help string) string {
	return typedText.ReplaceAllStringFunc(help, func(text string) string { return "`" + strings.Trim(text, `"`) + "`" })
}
