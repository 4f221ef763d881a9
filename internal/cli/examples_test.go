package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// appIn returns an app that has only these environment variables.
func appIn(variables map[string]string) *app {
	return &app{Env: Env{Getenv: func(name string) string { return variables[name] }}}
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	root, _ := appIn(nil).commandTree()

	for _, command := range append(root.Commands(), root) {
		if !strings.Contains(command.Example, "vsphere-install ") {
			t.Errorf("%s has no example", command.Name())
		}

		checkCommandsIn(t, command.Example)
	}
}

func TestTheCommandsInTheDocsParse(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}

	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}

		checkCommandsIn(t, string(text))
	}
}

func TestInitPrintsALineThatRunsAsPasted(t *testing.T) {
	for name, c := range map[string]struct {
		path      string
		flags     flags
		variables map[string]string
		want      string
	}{
		"the default file": {
			path: "vsphere.yaml",
			want: "vsphere-install install -f vsphere.yaml",
		},
		"a path that the shell would split": {
			path: "my site/$1.yaml",
			want: "vsphere-install install -f 'my site/$1.yaml'",
		},
		"another context": {
			path:  "a.yaml",
			flags: flags{kubeContext: "my prod"},
			want:  "vsphere-install install -f a.yaml --kube-context 'my prod'",
		},
		"the Helm plugin": {
			path:      "a.yaml",
			flags:     flags{namespace: "any"},
			variables: map[string]string{"HELM_PLUGIN_NAME": "vsphere", "HELM_KUBECONTEXT": "prod"},
			want:      "helm vsphere install -f a.yaml --kube-context prod",
		},
	} {
		in := &initializer{app: appIn(c.variables), path: c.path}
		in.flags = c.flags

		if got := in.nextInvocation().Tool("install"); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// checkCommandsIn parses each of our commands that a text has.
func checkCommandsIn(t *testing.T, text string) {
	t.Helper()

	// A command ends with its line, a comment, a code span or the shell's next operator.
	const terminators = "\n#`|>&("

	text = strings.ReplaceAll(text, "\\\n", " ")

	for _, match := range ownCommand.FindAllStringIndex(text, -1) {
		line := text[match[0]:]
		if end := strings.IndexAny(line, terminators); end >= 0 {
			line = line[:end]
		}

		if err := parse(strings.Fields(line)[1:]); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func parse(args []string) error {
	root, _ := appIn(nil).commandTree()

	command, flags, err := root.Find(args)
	if err != nil {
		return err
	}

	return command.ParseFlags(flags)
}
