package doctor

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
)

var (
	// placeholder matches what a user would have to replace, and what a wrong format leaves.
	placeholder = regexp.MustCompile(`<\w+>|…|\.\.\.|%!|\b(NAME|FILE|NODE|NAMESPACE|SERVER|USER)\b| ''`)
	// nextCommand matches what joins two commands on one line.
	nextCommand = regexp.MustCompile(` (&&|\|\|?) `)
)

// requireRunnableCommands tests the commands of a check's findings, for a run that names its cluster.
func requireRunnableCommands(t *testing.T, id string, e evidence.Evidence) {
	t.Helper()

	e.Invocation = invocation.Flags{Kubeconfig: "/my files/config", Context: "prod"}

	for _, f := range findingsOf(id, &e) {
		if isFault(f) && f.Remedy == "" {
			t.Errorf("%q has no remedy", f.Message)
		}

		for _, line := range f.Commands {
			if !slices.Contains(strings.Split(f.Remedy, "\n"), line) {
				t.Errorf("%q is not one line of the remedy %q", line, f.Remedy)
			}

			if placeholder.MatchString(line) {
				t.Errorf("%q has a placeholder", line)
			}

			if output, err := exec.CommandContext(t.Context(), "sh", "-n", "-c", line).CombinedOutput(); err != nil {
				t.Errorf("sh refuses %q: %v: %s", line, err, output)
			}

			requireSameCluster(t, line)
		}
	}
}

func requireSameCluster(t *testing.T, line string) {
	t.Helper()

	flagsOf := map[string]string{
		"kubectl":         " --kubeconfig '/my files/config' --context prod",
		"vsphere-install": " --kubeconfig '/my files/config' --kube-context prod",
		"govc":            "",
	}

	for _, part := range nextCommand.Split(line, -1) {
		program, _, _ := strings.Cut(part, " ")

		flags, isKnown := flagsOf[program]
		if !isKnown || !strings.Contains(part, flags) {
			t.Errorf("%q does not act on the cluster of the run", part)
		}
	}
}

// wordsOf returns the arguments that a shell would pass to the programs of a line. Those are only stand-ins here.
func wordsOf(t *testing.T, line string) []string {
	t.Helper()

	const standIns = `kubectl() { printf '%s\n' "$@"; }; govc() { printf '%s\n' "$@"; }; `

	shell := exec.CommandContext(t.Context(), "sh", "-c", standIns+line)
	shell.Dir = t.TempDir()

	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", line, err, output)
	}

	return strings.Split(string(output), "\n")
}

func TestANameStaysOneWord(t *testing.T) {
	t.Parallel()

	const odd = `Bob's "big" $HOME; *`

	context := func(s site) { s.Invocation.Context = odd }
	category := fileSettings(func(settings *evidence.Settings) { settings.Topology.Zone = odd })
	datacenter := together(
		entity("Datacenter:datacenter-1", func(e *evidence.Entity) { e.Name = odd }),
		allVCenters(searching(odd)),
	)
	tag := func(s site) { s.login().Tags.Value["zone"][workerHost] = odd }
	account := allVCenters(asUser(odd))

	for _, c := range []struct {
		name, check string
		change      change
		word        string
	}{
		{"a context", "provider-id", together(context, providerID("rke2://a")), odd},
		{"a category", "topology-tags", together(without(driver.CPI), category), odd},
		{"a datacenter", "vm-snapshots", together(datacenter, vmHasSnapshot), `/Bob's "big" $HOME; \*`},
		{"a tag", "zone-labels", together(tag, workerHasNoLabels), "topology.kubernetes.io/zone=" + odd},
		{"a user", "privileges", together(account, lacksPrivileges(workerVM)), odd},
	} {
		t.Run(c.name, func(t *testing.T) {
			commands := findingsOf(c.check, healthyWith(t, c.change))[0].Commands

			if words := wordsOf(t, strings.Join(commands, "\n")); !slices.Contains(words, c.word) {
				t.Errorf("%q has the words %q, want %q among them", commands, words, c.word)
			}
		})
	}
}
