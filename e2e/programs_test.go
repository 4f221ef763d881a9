package e2e

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// command prepares a real program, in an environment that knows only the lab.
func (e *env) command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(e.Context(), program, args...)
	command.Dir = e.dir

	command.Env = []string{"HOME=" + e.dir, "KUBECONFIG=" + e.Kubeconfig, "PATH=" + os.Getenv("PATH")}
	for name, value := range e.vars {
		command.Env = append(command.Env, name+"="+value)
	}

	return command
}

// exec runs a program. It fails the test only if the program does not start; the caller checks the exit code.
func (e *env) exec(command *exec.Cmd) result {
	e.Helper()

	var stdout, stderr bytes.Buffer
	command.Stdout = &stdout
	command.Stderr = &stderr

	err := command.Run()
	if command.ProcessState == nil {
		e.Fatal(err)
	}

	return result{TB: e.TB, code: command.ProcessState.ExitCode(), stdout: stdout.String(), stderr: stderr.String()}
}

func (e *env) helm(major string, args ...string) result {
	e.Helper()

	return e.exec(e.command(get(lab.Program("kubernetes-helm-"+major, "helm"))(e), args...))
}

func (e *env) kubectl(stdin string, args ...string) result {
	e.Helper()

	command := e.command(get(lab.Program("kubernetes-client", "kubectl"))(e), args...)
	command.Stdin = strings.NewReader(stdin)

	return e.exec(command)
}

// repoPath returns the absolute path of a file in the repository.
func repoPath(name string) string {
	path, _ := filepath.Abs(filepath.Join("..", name))
	return path
}

// buildProgram builds the program once for all tests, in buildDir, which TestMain removes.
var buildProgram = sync.OnceValues(func() (string, error) {
	dir, err := os.MkdirTemp("", "vsphere-install-e2e-")
	if err != nil {
		return "", err
	}

	buildDir = dir

	path := filepath.Join(dir, "vsphere-install")
	args := []string{"build", "-ldflags", "-s -w", "-o", path, "../cmd/vsphere-install"}

	out, err := exec.CommandContext(context.Background(), "go", args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}

	return path, nil
})

// program returns the built program, for the tests that need a process of its own.
func (e *env) program() string {
	e.Helper()

	if testing.Short() {
		e.Skip("building the program takes seconds")
	}

	return get(buildProgram())(e)
}
