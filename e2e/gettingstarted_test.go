package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

var loopbackAddress = regexp.MustCompile(`127\.0\.0\.1:\d+`)

// The page's commands run as they stand, in the lab that "make lab" starts. The README shows a part of the same run.
func TestGettingStarted(t *testing.T) {
	t.Parallel()

	// The cluster is the lab program's, so this env has none of its own.
	e := &env{TB: t, Cluster: &lab.Cluster{}, dir: t.TempDir(), vars: map[string]string{}, patience: time.Minute}
	server := e.startNewcomersLab()

	printed := map[string][]string{}

	for _, command := range transcriptOf(t, "docs/getting-started.md") {
		wantCode := 0
		if slices.ContainsFunc(command.output, func(line string) bool { return strings.HasPrefix(line, "FAIL") }) {
			wantCode = 2
		}

		output := e.typeIn(command.line, server).exits(wantCode).stdout
		printed[command.line] = append(printed[command.line], output)

		if missing := command.missingFrom(output); missing != "" {
			t.Errorf("docs/getting-started.md shows\n%s\nbut %q prints\n%s", missing, command.line, output)
		}
	}

	for _, command := range transcriptOf(t, "README.md") {
		outputs := printed[command.line]
		if !slices.ContainsFunc(outputs, func(output string) bool { return command.missingFrom(output) == "" }) {
			t.Errorf("README.md shows other lines than %q prints:\n%s", command.line, strings.Join(outputs, "\n"))
		}
	}
}

// startNewcomersLab does what "make lab VSPHERE=8.0U3 LAB_SITE=new" and ". .lab/env" do. It returns vCenter's address.
func (e *env) startNewcomersLab() string {
	e.Helper()

	program := filepath.Join(filepath.Dir(e.program()), "lab")
	build := []string{"build", "-ldflags", "-s -w", "-o", program, "../internal/lab/cmd/lab"}
	e.exec(exec.CommandContext(e.Context(), "go", build...)).exits(0)

	dir := e.TempDir()

	running := exec.CommandContext(e.Context(), program, "-vsphere", "8.0U3", "-dir", dir)
	running.Env = append(os.Environ(), "LAB_SITE=new")
	running.Stderr = os.Stderr
	running.Cancel = func() error { return running.Process.Signal(os.Interrupt) }

	instructions := bufio.NewScanner(get(running.StdoutPipe())(e))
	e.must(running.Start())
	e.Cleanup(func() { _ = running.Wait() }) // It reports the interrupt as an error.

	for instructions.Scan() {
		if server := loopbackAddress.FindString(instructions.Text()); server != "" {
			e.source(filepath.Join(dir, "env"))
			return server
		}
	}

	e.Fatal("the lab has stopped without naming its vCenter")

	return ""
}

// source takes over the variables that a shell has after it has read a file.
func (e *env) source(file string) {
	e.Helper()

	variables := e.exec(e.command("sh", "-c", `. "$0" && env`, file)).exits(0).stdout
	for line := range strings.Lines(variables) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		e.vars[name] = value
	}
}

// typeIn runs a line of the page, and returns both of its streams as stdout.
func (e *env) typeIn(line, server string) result {
	e.Helper()

	switch line {
	case "vsphere-install init":
		return e.converse("init",
			exchange{shows: "vCenter server", keys: server + "\r"},
			exchange{shows: "Trust it?", keys: "y\r"},
			exchange{shows: "user name", keys: lab.Username + "\r"},
			exchange{shows: "policy for the StorageClass", keys: "\r"},
			exchange{shows: "cluster ID (", keys: "prod-1\r"},
		)
	case "vsphere-install install":
		line += " --settle 0s" // This saves 20 seconds of watching the pods.
	}

	return e.exec(e.command("sh", "-c", "exec 2>&1; "+loopbackAddress.ReplaceAllString(line, server)))
}
