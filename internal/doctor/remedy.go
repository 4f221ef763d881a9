package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
)

// Remedy is what to do about a fault: whole sentences, and then commands.
type Remedy struct {
	Advice   string
	commands []command
	// renews is set if the fix is to render something again. How to do that depends on who installed the driver.
	renews renewal
	// change is a setting that goes with the advice, and theirs takes the place of the whole fix for another
	// installer's driver. Either may be nil.
	change, theirs *terms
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

// forOthers gives a fix that is in our terms its counterpart. rancher is "" if that chart has no value for it.
func (r Remedy) forOthers(upstream, rancher string) Remedy {
	r.theirs = &terms{Upstream: upstream, Rancher: rancher}

	return r
}

// installs reports whether the fix needs a vsphere.yaml, which another installer's driver does not have.
func (r Remedy) installs() bool {
	return r.renews != renewsNothing || slices.ContainsFunc(r.commands, func(c command) bool { return c.needsSettings })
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

// writeRemedy fits a finding's fix to the installer and to the invocation.
func (v *view) writeRemedy(f *Finding) {
	var fix Remedy

	// A fault that only vsphere.yaml has is fixed there, whoever has installed what runs.
	isOnlyInFile := v.File.Value != nil && f.isDormant() && f.fix.renews == renewsNothing

	if foreign := v.foreignWorkload(f); foreign != nil && !isOnlyInFile {
		fix = v.fixForTheirs(f, foreign)
	} else {
		fix = v.fixForOurs(f)
	}

	fix = v.fitToSettings(fix)
	f.Remedy, f.Commands = fix.Text(v.Invocation), fix.Commands(v.Invocation)

	// A script may run when the kubeconfig has another current context, so its lines always name theirs.
	pinned := v.Invocation
	pinned.Context = cmp.Or(pinned.Context, v.Cluster.Context)

	f.advice, f.steps = fix.Advice, stepsOf(fix.commands, pinned)
}

// fixForTheirs puts a change of settings in the other installer's terms, and offers adoption instead.
func (v *view) fixForTheirs(f *Finding, w *evidence.Workload) Remedy {
	const howToAdopt = "take the drivers over. Read the notes of its import before you run its install:"

	fix := f.fix
	general, hasGeneral := theirTerms()[f.ID]

	switch {
	case fix.theirs != nil:
		fix = remedy(v.inTermsOf(w, *fix.theirs))
	case fix.change != nil:
		fix = remedy(fix.Advice+" "+v.inTermsOf(w, *fix.change), fix.commands...)
	case !fix.installs():
		return fix
	case hasGeneral:
		fix = remedy(v.inTermsOf(w, general))
	default:
		return remedy("Let vsphere-install "+howToAdopt, adopt()...)
	}

	return remedy(fix.Advice+" Or let vsphere-install "+howToAdopt, slices.Concat(fix.commands, adopt())...)
}

// fixForOurs goes by how our charts were applied, since taking over our own install would lose its settings.
func (v *view) fixForOurs(f *Finding) Remedy {
	const renderAgain = "the manifests or the charts again, and apply them as you did before."

	isFromGit := slices.ContainsFunc(v.Drivers, func(d *evidence.Driver) bool {
		return d.Runs && f.isAbout(d.Name) && !v.Cluster.HasOurRelease(d.Name)
	})

	system := v.bootstrapOf(f)

	switch fix := f.fix; {
	case fix.change != nil && isFromGit:
		return remedy(fix.Advice+" "+fix.change.Ours+", then render "+renderAgain, fix.commands...)
	case fix.change != nil:
		return remedy(fix.Advice+" "+fix.change.Ours+", and install again:", append(fix.commands, install())...)
	case fix.renews == renewsNothing:
		return fix
	case !isFromGit:
		return reinstall()
	case system != "":
		return remedy(fmt.Sprintf("Render again with --for %s, and give %s the output and its Secrets.",
			system, system.Title()))
	case fix.renews == renewsSecrets:
		return fix
	default:
		return remedy("Render " + renderAgain)
	}
}

// bootstrapOf returns the system that applies a driver which a finding is about, or "".
func (v *view) bootstrapOf(f *Finding) driver.Bootstrap {
	for _, d := range v.Drivers {
		if d.Runs && f.isAbout(d.Name) && len(d.Workloads.Value) > 0 {
			return driver.OwnerOf(d.Workloads.Value[0]).Bootstrap
		}
	}

	return ""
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
