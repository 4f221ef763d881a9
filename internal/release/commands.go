package release

import (
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// The commands of this tool that refusals point to.
const (
	adoptCommand     = "vsphere-install install --adopt"
	diffAdoptCommand = "vsphere-install diff --adopt"
)

// shellCommand returns a command line that runs as pasted.
func shellCommand(words ...string) string { return shellescape.QuoteCommand(words) }

// kubectlOn returns a kubectl command, such as label or annotate, for a workload.
func kubectlOn(w *driver.Workload, verb string, arguments ...string) string {
	words := []string{"kubectl", "-n", w.Namespace, verb, strings.ToLower(w.Kind), w.Name}

	return shellCommand(append(words, arguments...)...)
}
