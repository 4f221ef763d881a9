package knownerror

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func TestEachEntryIsComplete(t *testing.T) {
	operations := []driver.Operation{
		driver.Start, driver.Provision, driver.Attach, driver.Mount, driver.Expand, driver.Snapshot, driver.Detach,
		driver.Delete,
	}

	versions := regexp.MustCompile(`^\d\.\d(-\d\.\d)?(, \d\.\d(-\d\.\d)?)*$`)
	commands := []Command{"", ReadControllerLog, RestartController, ShowPluginPod, ListSnapshots}
	ids := map[string]bool{}

	for _, known := range All() {
		if ids[known.ID] || len(known.Texts()) == 0 || !slices.Contains(commands, known.Run) {
			t.Errorf("%s is there twice, has no text, or has an unknown command", known.ID)
		}

		ids[known.ID] = true

		for _, sentence := range []string{known.Cause, known.Evidence, known.Fix} {
			if !strings.HasSuffix(sentence, ".") {
				t.Errorf("%s: %q is no sentence", known.ID, sentence)
			}
		}

		for text, list := range known.Driver {
			if !versions.MatchString(list) {
				t.Errorf("%s: %q has the versions %q", known.ID, text, list)
			}
		}

		if change := known.Change; change != nil && (change.Ours == "" || change.Upstream == "") {
			t.Errorf("%s lacks the words of some installer", known.ID)
		}

		for _, operation := range known.During {
			if !slices.Contains(operations, operation) {
				t.Errorf("%s has the unknown operation %q", known.ID, operation)
			}
		}
	}
}

// meeting returns an install that just meets a condition.
func meeting(c Condition) Install {
	if c.Since+c.Before+c.Off == "" {
		return Install{}
	}

	return Install{Version: cmp.Or(c.Since, "1.0"), FeatureStates: map[string]bool{}}
}

func TestConditions(t *testing.T) {
	bug := Condition{Since: "3.0", Before: "3.2", Off: "feature"}
	off, on := map[string]bool{"other": true}, map[string]bool{"feature": true}

	for _, c := range []struct {
		install Install
		want    bool
	}{
		{Install{"3.0.0", off}, true},
		{Install{"3.1.2", off}, true},
		{Install{"2.7.3", off}, false},
		{Install{"3.2.0", off}, false},
		{Install{"", off}, false},
		{Install{"3.1.2", on}, false},
		{Install{"3.1.2", nil}, false},
	} {
		if got := c.install.meets(bug); got != c.want {
			t.Errorf("%+v gives %t", c.install, got)
		}
	}
}

func TestNoTextIsHiddenByAnother(t *testing.T) {
	for _, known := range All() {
		for _, text := range known.Texts() {
			finds := func(operation driver.Operation) bool {
				return meeting(known.When).Find(operation, strings.ToUpper(text+" "+known.When.Also)) == known
			}

			if !slices.ContainsFunc(known.During, finds) {
				t.Errorf("%s is never found by %q", known.ID, text)
			}
		}
	}
}

func TestFind(t *testing.T) {
	for _, c := range []struct {
		name      string
		operation driver.Operation
		message   string
		want      string
	}{
		{"by the operation", driver.Attach, "CnsFault error: VSLM task failed", "disk-change-tracking"},
		{"by another operation", driver.Expand, "CnsFault error: VSLM task failed", "disk-task-failed"},
		{"a cause before its wrapper", driver.Attach, "VSLM task failed: types.NoDiskSpace", "no-space"},
		{"quoted twice", driver.Start, `err="no matches for kind \\\"CSINodeTopology\\\""`, "node-topology-crd"},
		{"no vCenter in a mount", driver.Mount, "NoPermission", ""},
		{"nothing", driver.Provision, "", ""},
	} {
		got := ""
		if known := (Install{}).Find(c.operation, c.message); known != nil {
			got = known.ID
		}

		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTelling(t *testing.T) {
	const (
		inUse = `"(*types.LocalizedMethodFault)(0xc000410620)({\n DynamicData: (types.DynamicData) {\n },\n ` +
			`Fault: (*types.ResourceInUse)(0xc0007f0cc0)({\n  Type: (string) \"\",\n  ` +
			`Name: (string) (len=6) \"volume\"\n }),\n ` +
			`LocalizedMessage: (string) (len=32) \"The resource 'volume' is in use.\"\n})\n", opID: "74811b1f"`
		unquoted = `(*types.LocalizedMethodFault)(0xc01)({ Fault: (types.CnsFault) { Reason: (string) (len=4) "busy" ` +
			`}, LocalizedMessage: (string) (len=20) "CnsFault error: busy" })`
		cutOff = `"(*types.LocalizedMethodFault)(0xc01)({\n DynamicData`
	)

	for message, want := range map[string]string{
		"claim Selector is not supported":                                         "claim Selector is not supported",
		`failed for volume "a" : rpc error: code = NotFound desc = disk: 1 gone`:  "disk: 1 gone",
		"(combined from similar events): boom":                                    "boom",
		`take snapshot: "rpc error: code = Internal desc = volume \"a\" is gone"`: `volume "a" is gone`,

		`to node vm: "vm-1 [VirtualCenterHost: vc, Datacenter: [dc]]". fault`: `to node vm: "vm-1". fault`,

		"Parameters: {a} err: 32 mounting arguments: /b output: mount: /b/globalmount: bad": "err: 32 mount: bad",

		"fault: " + inUse:    "fault: The resource 'volume' is in use. (ResourceInUse)",
		"fault: " + unquoted: "fault: CnsFault error: busy",
		"fault: " + cutOff:   `fault: "(*types.LocalizedMethodFault)(0xc01)({ DynamicData`,
	} {
		if got := Telling(message); got != want {
			t.Errorf("Telling(%q) = %q, want %q", message, got, want)
		}
	}
}

func TestLastWords(t *testing.T) {
	const (
		routine = `failed to retrieve tags for category "cns.vmware.topology-preferred-datastores"`
		fatal   = "failed to run the driver. Err: +the moon is full"
		noUser  = "failed to read config. Error: username is missing"
	)

	frames := slices.Repeat([]string{"example.com/errors.Wrap(0x1)", "/src/errors/wrap.go:12 +0x1d"}, 40)
	usage := slices.Repeat([]string{"-v value log level for error output"}, 150)
	chatter := slices.Repeat([]string{"synced"}, 30)

	for name, c := range map[string]struct {
		log       []string
		line, err string
	}{
		"nothing":                    {nil, "", ""},
		"no error":                   {[]string{"starting", "bye"}, "bye", ""},
		"an error before a farewell": {[]string{routine, fatal, "bye"}, fatal, ""},
		"a known error before it":    {[]string{noUser, fatal}, noUser, "no-login"},
		"a known error long ago":     {slices.Concat([]string{noUser}, chatter, []string{fatal}), fatal, ""},
		"an error and its stack":     {append([]string{fatal}, frames...), fatal, ""},
		"a panic":                    {slices.Concat([]string{routine, "panic: boom"}, frames), "panic: boom", ""},
		"a panic in the driver": {
			[]string{"panic: boom", "runtime.gopanic(0x1)", "sigs.k8s.io/csi/pkg/common.(*Auth).Refresh(0x0, {0x1})"},
			"panic: boom, in common.(*Auth).Refresh", "",
		},
		"a flag": {
			append([]string{"flag provided but not defined: -x"}, usage...),
			"flag provided but not defined: -x", "unknown-flag",
		},
	} {
		line, known := Install{}.LastWords(c.log)

		id := ""
		if known != nil {
			id = known.ID
		}

		if line != c.line || id != c.err {
			t.Errorf("%s: got %q and %q, want %q and %q", name, line, id, c.line, c.err)
		}
	}
}
