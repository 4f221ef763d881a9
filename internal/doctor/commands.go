package doctor

import (
	"al.essio.dev/pkg/shellescape"

	"github.com/vsphere-install/vsphere-install/internal/invocation"
)

// command is a shell line. It gets the flags of the run that collected the evidence, so that it acts on the same files
// and the same cluster.
type command struct {
	line func(invocation.Flags) string
	// needsSettings is true if the line does its job only with the right vsphere.yaml.
	needsSettings bool
	// vcenter is the address of the vCenter that a govc command is for. It is empty for other programs.
	vcenter string
	effect  effect
}

// effect says whether a script may run a command without anyone having read it.
type effect int

const (
	// mayDisrupt is the zero value, so a command that nobody has judged is commented out.
	mayDisrupt effect = iota
	// harmless is for a command that only reads, or only adds: it stops nothing, and takes nothing away.
	harmless
)

func (c command) marked(e effect) command {
	c.effect = e

	return c
}

// govcLine is a line that the caller has quoted.
func govcLine(address, line string) command {
	return command{line: func(invocation.Flags) string { return line }, vcenter: address}
}

func govc(address string, args ...string) command {
	return govcLine(address, "govc "+shellescape.QuoteCommand(args))
}

// kubectlRead is for the verbs that change nothing: get, describe and logs.
func kubectlRead(args ...string) command { return kubectl(args...).marked(harmless) }

func kubectl(args ...string) command {
	return command{line: func(in invocation.Flags) string { return in.Kubectl(args...) }}
}

// andThen makes one line of two commands, of which the second must not run if the first has failed.
func (c command) andThen(next command) command {
	return command{line: func(in invocation.Flags) string { return c.line(in) + " && " + next.line(in) }}
}

// tool is one of our commands that reads vsphere.yaml.
func tool(name string, args ...string) command {
	return command{
		line:          func(in invocation.Flags) string { return in.Tool(name, args...) },
		needsSettings: name != "doctor" && name != "volumes", // which can do with the live ones
	}
}

func install(flags ...string) command { return tool("install", flags...) }

func applySecrets() command {
	return command{line: func(in invocation.Flags) string { return in.ApplySecrets() }, needsSettings: true}
}

// adopt takes the settings from the cluster, and so repeats only the flags that name it.
func adopt() []command {
	const file = "imported.yaml"

	importIt := func(in invocation.Flags) string {
		return in.OnlyCluster().Tool("import", "--from-cluster") + " > " + file
	}
	adoptIt := func(in invocation.Flags) string { return in.OnlyCluster().Tool("install", "--adopt", "-f", file) }

	return []command{{line: importIt}, {line: adoptIt}}
}
