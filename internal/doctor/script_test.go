package doctor

import (
	"regexp"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func scriptOf(t *testing.T, report Report) string {
	t.Helper()

	text, err := report.Script(nil)
	if err != nil {
		t.Fatal(err)
	}

	return text
}

// The marks decide what runs. This list is a second opinion on them.
func TestAScriptRunsOnlyWhatReadsOrAdds(t *testing.T) {
	t.Parallel()

	allowed := regexp.MustCompile(`^kubectl (-n \S+ )?(get|describe|logs) |"allowVolumeExpansion":true|"Retain"|` +
		`^govc (role\.ls|permissions\.set .* -i|tags\.ls|device\.info|vm\.change .* disk\.EnableUUID=TRUE$)`)

	for id, scenarios := range allTables() {
		for _, s := range scenarios {
			report := Diagnose(healthyWith(t, s.changes...), allBut(id))
			text := scriptOf(t, report)

			for _, f := range report.Checks {
				for _, next := range f.steps {
					runs := strings.Contains(text, "\n"+next.Line+" || failed\n")
					isCommented := strings.Contains(text, "\n# "+next.Line+"\n")

					if runs == isCommented || runs != allowed.MatchString(next.Line) {
						t.Errorf("%s/%s: %s runs: %t, is a comment: %t", id, s.name, next.Line, runs, isCommented)
					}
				}
			}
		}
	}
}

func TestAScriptHasEachCommandOnceForEachVCenter(t *testing.T) {
	t.Parallel()

	reportAt := func(port int) Report {
		atPort := func(s site) { s.login().VCenter.Port = port }

		return Diagnose(healthyWith(t, lacksPrivileges(workerVM), atPort), allBut("privileges"))
	}

	text := scriptOf(t, Merge(map[string]Report{"a": reportAt(1), "b": reportAt(1), "c": reportAt(2)}))

	for part, want := range map[string]int{
		"\ngovc permissions.set ":  2,
		"\nvcenter 127.0.0.1:1\n":  1,
		"\nvcenter 127.0.0.1:2\n":  1,
		"VM worker-1 in b: ":       1,
		"this fix stands further ": 1,
	} {
		if got := strings.Count(text, part); got != want {
			t.Errorf("%q is there %d times, want %d:\n%s", part, got, want, text)
		}
	}
}

func TestAScriptNamesTheContextThatWasCurrent(t *testing.T) {
	t.Parallel()

	e := healthyWith(t, providerID("rke2://a"))
	e.Invocation.Context, e.Cluster.Context = "", "prod"

	text := scriptOf(t, Diagnose(e, allBut("provider-id")))
	if !strings.Contains(text, "\n# kubectl drain worker-1 --ignore-daemonsets --context prod && ") {
		t.Errorf("got:\n%s", text)
	}
}

func TestAScriptHasNoControlCharacter(t *testing.T) {
	t.Parallel()

	const name = "DC\x1b[2K"

	e := healthyWith(t,
		entity("Datacenter:datacenter-1", func(e *evidence.Entity) { e.Name = name }),
		allVCenters(searching(name)),
		func(s site) { s.vm().DiskUUID = false },
	)

	text := scriptOf(t, Diagnose(e, allBut("disk-uuid")))
	if strings.Contains(text, "\x1b") || !strings.Contains(text, "\n# govc vm.change ") {
		t.Errorf("got:\n%q", text)
	}
}
