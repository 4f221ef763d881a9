// Package invocation writes the shell lines that we suggest. They repeat the flags of the current run, so that they
// act on the same files and the same cluster when they are pasted.
package invocation

import (
	"slices"

	"al.essio.dev/pkg/shellescape"
)

// Flags is how the tool was run, as far as a command must repeat it.
type Flags struct {
	// Plugin is true under Helm.
	Plugin         bool     `json:"plugin,omitempty"`
	Files          []string `json:"files,omitempty"`
	Facts          string   `json:"facts,omitempty"`
	Namespace      string   `json:"namespace,omitempty"`
	VSphereVersion string   `json:"vsphereVersion,omitempty"`
	KubeVersion    string   `json:"kubeVersion,omitempty"`
	Distribution   string   `json:"distribution,omitempty"`
	Kubeconfig     string   `json:"kubeconfig,omitempty"`
	Context        string   `json:"context,omitempty"`
	// HasOtherSettings is true if settings came from --set or standard input. Either may hold a password, so neither
	// is kept.
	HasOtherSettings bool `json:"hasOtherSettings,omitempty"`
}

// OnlyCluster returns the flags that name the cluster, for a command that is not to read the settings.
func (f Flags) OnlyCluster() Flags {
	return Flags{Plugin: f.Plugin, Kubeconfig: f.Kubeconfig, Context: f.Context}
}

// Kubectl returns a line that runs kubectl.
func (f Flags) Kubectl(args ...string) string {
	return shellescape.QuoteCommand(slices.Concat(
		[]string{"kubectl"},
		args,
		flag("--kubeconfig", f.Kubeconfig),
		flag("--context", f.Context),
	))
}

// Tool returns a line that runs one of our commands.
func (f Flags) Tool(command string, args ...string) string {
	words := []string{"vsphere-install", command}
	if f.Plugin {
		words = []string{"helm", "vsphere", command}
	}

	words = append(words, args...)

	for _, file := range f.Files {
		words = append(words, "-f", file)
	}

	if command != "doctor" { // which takes no facts
		words = append(words, flag("--facts", f.Facts)...)
	}

	return shellescape.QuoteCommand(slices.Concat(
		words,
		flag("--vsphere-version", f.VSphereVersion),
		flag("--kube-version", f.KubeVersion),
		flag("--distribution", f.Distribution),
		flag("-n", f.Namespace),
		flag("--kubeconfig", f.Kubeconfig),
		flag("--kube-context", f.Context),
	))
}

// ApplySecrets returns the line that writes the Secrets beside manifests from Git. sets are values of --set. A
// client-side apply would copy the password into an annotation.
func (f Flags) ApplySecrets(sets ...string) string {
	args := []string{"--secrets", "only"}
	for _, set := range sets {
		args = append(args, "--set", set)
	}

	return f.Tool("render", args...) + " | " + f.Kubectl("apply", "--server-side", "-f", "-")
}

// flag is empty for an empty value.
func flag(name, value string) []string {
	if value == "" {
		return nil
	}

	return []string{name, value}
}
