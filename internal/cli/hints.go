package cli

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/invocation"
)

// invocation returns the flags with which a printed command acts on the same files and cluster.
func (a *app) invocation() invocation.Flags {
	in := invocation.Flags{
		Plugin:           a.isPlugin(),
		Files:            a.flags.files,
		Facts:            a.flags.facts,
		Namespace:        a.namespace(),
		VSphereVersion:   a.flags.vsphereVersion,
		KubeVersion:      a.flags.kubeVersion,
		Distribution:     a.flags.distribution,
		Kubeconfig:       a.flags.kubeconfig,
		Context:          a.access().Overrides.CurrentContext,
		HasOtherSettings: len(a.flags.sets) > 0 || slices.Contains(a.flags.files, standardStream),
	}

	// Helm keeps --kubeconfig from a plugin's command line, and gives it as KUBECONFIG.
	files := filepath.SplitList(a.Getenv("KUBECONFIG"))
	if a.isPlugin() && len(files) == 1 {
		in.Kubeconfig = files[0]
	}

	return in
}

// ownCommand matches the start of one of our commands in a text.
var ownCommand = regexp.MustCompile(`\bvsphere-install ` +
	`(init|import|detect|install|render|diff|status|verify|doctor|volumes|rollback|uninstall|` +
	`roles|images|profiles|version|help)\b`)

// hints makes the commands in a text those that the user can type.
func (a *app) hints(text string) string {
	if !a.isPlugin() {
		return text
	}

	return ownCommand.ReplaceAllString(text, pluginCommand+" $1")
}
