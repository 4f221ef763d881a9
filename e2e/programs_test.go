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

func (e *env) exec(command *exec.Cmd) result {
	e.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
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

func repoPath(name string) string {
	path, _ := filepath.Abs(filepath.Join("..", name))
	return path
}

var buildProgram = sync.OnceValues(func() (path string, err error) {
	if buildDir, err = os.MkdirTemp("", "vsphere-install-e2e-"); err != nil {
		return "", err
	}
	path = filepath.Join(buildDir, "vsphere-install")
	if out, err := exec.CommandContext(context.Background(), "go", "build", "-ldflags", "-s -w", "-o", path, "../cmd/vsphere-install").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return path, nil
})

// program returns the built program, for the tests that need a process of its own.
func (e *env) program() string { return get(buildProgram())(e) }
