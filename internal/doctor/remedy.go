package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/invocation"
)

// Remedy is what to do about a fault: whole sentences, and then commands.
type Remedy struct {
	Advice   string
	commands []command
	// renews is set if the fix is to render something again. How to do that depends on who installed the driver.
	renews renewal
}

type renewal int

const (
	renewsNothing renewal = iota
	renewsDrivers
	renewsSecrets
)

func remedy(advice string, commands ...command) Remedy {
	return Remedy{Advice: advice, commands: commands}
}

// reinstall is the fix for all that our charts get right.
func reinstall() Remedy {
	return Remedy{Advice: "Install again:", commands: []command{install()}, renews: renewsDrivers}
}

func reapplySecrets() Remedy {
	return Remedy{Advice: "Apply the Secrets again:", commands: []command{applySecrets()}, renews: renewsSecrets}
}

// Adopts reports whether, for another installer's driver, the remedy is to take that over.
func (r Remedy) Adopts() bool { return r.renews != renewsNothing }

// Commands returns the lines for an invocation.
func (r Remedy) Commands(in invocation.Flags) []string {
	var lines []string
	for _, c := range r.commands {
		lines = append(lines, c.line(in))
	}

	return lines
}

// Text returns the advice, and each command on a line of its own.
func (r Remedy) Text(in invocation.Flags) string {
	return strings.TrimSpace(r.Advice + "\n" + strings.Join(r.Commands(in), "\n"))
}

// writeRemedy fits a finding's fix to the cluster and to the invocation.
func (v *view) writeRemedy(f *Finding) {
	fix := f.fix
	if fix.renews != renewsNothing {
		fix = v.renewalFor(f)
	}

	fix = v.fitToSettings(fix)
	f.Remedy, f.Commands = fix.Text(v.Invocation), fix.Commands(v.Invocation)
}

// renewalFor goes by who installed the driver, since taking over our own install would lose its settings.
func (v *view) renewalFor(f *Finding) Remedy {
	var isForeign, isFromGit bool

	for _, d := range v.Drivers {
		if !d.Runs || !f.isAbout(d.Name) {
			continue
		}

		for _, w := range d.Workloads.Value {
			isForeign = isForeign || w.Foreign()
		}

		isFromGit = isFromGit || !v.Cluster.HasOurRelease(d.Name)
	}

	switch {
	case isForeign:
		return remedy("Let vsphere-install take the drivers over. "+
			"Read the notes of the first command before you run the second:", adopt()...)
	case !isFromGit:
		return reinstall()
	case f.fix.renews == renewsSecrets:
		return f.fix
	default:
		return remedy("Render the manifests or the charts again, and apply them as you did before.")
	}
}

// fitToSettings allows for a command that needs settings which its line cannot name. Without a file it stops with an
// error. But without the values of --set it would install something else, so that line is not offered for pasting.
func (v *view) fitToSettings(fix Remedy) Remedy {
	i := slices.IndexFunc(fix.commands, func(c command) bool { return c.needsSettings })
	advice := strings.TrimSuffix(fix.Advice, ":")

	switch {
	case i < 0:
		return fix
	case v.Invocation.HasOtherSettings:
		bare := fix.commands[i].line(invocation.Flags{Plugin: v.Invocation.Plugin})

		return remedy(fmt.Sprintf("%s: %q, with all the flags of this run.", advice, bare))
	case v.File.Value == nil:
		return remedy(advice+", in the directory of your vsphere.yaml:", fix.commands...)
	default:
		return fix
	}
}
