package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"filippo.io/age"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"vsphere-install": runAsProgram})
}

func runAsProgram() {
	env := Env{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, Version: "1.2.3"}

	os.Exit(Run(context.Background(), os.Args[1:], env))
}

// The scripts have no kubeconfig, and their vCenter is a closed port on loopback.
const scriptConfig = `clusterID: prod-1
vcenters:
  - server: 127.0.0.1
    port: 1
    datacenters: [Lab Datacenter]
    username: k8s@vsphere.local
    passwordEnv: VSPHERE_PASSWORD
`

// TestScripts runs testdata/*.txtar. What uses kustomize or sops stands behind the condition [!short].
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   "testdata",
		Setup: setUpScript,
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "nopassword": noPassword},
	})
}

func setUpScript(env *testscript.Env) error {
	// Nothing of the machine is on the PATH, so that a script can show what happens without sops.
	env.Setenv("PATH", filepath.SplitList(env.Getenv("PATH"))[0])

	// The scripts start many short processes, which would spend much of their time on collecting garbage.
	env.Setenv("GOGC", "off")

	if err := os.WriteFile(filepath.Join(env.WorkDir, "vsphere.yaml"), []byte(scriptConfig), 0o600); err != nil {
		return err
	}

	if testing.Short() {
		return nil
	}

	return errors.Join(setUpKustomize(env), setUpSOPS(env))
}

// setUpKustomize sets KUSTOMIZE_DIR.
func setUpKustomize(env *testscript.Env) error {
	program, err := lab.Program("kustomize", "kustomize")
	if err != nil {
		return err
	}

	env.Setenv("KUSTOMIZE_DIR", filepath.Dir(program))

	return nil
}

// setUpSOPS sets SOPS_DIR and a new key, and writes sops-rules.yaml with a creation rule for that key.
func setUpSOPS(env *testscript.Env) error {
	program, err := lab.Program("go-sops", "sops")
	if err != nil {
		return err
	}

	key, err := age.GenerateX25519Identity()
	if err != nil {
		return err
	}

	env.Setenv("SOPS_DIR", filepath.Dir(program))
	env.Setenv("SOPS_AGE_KEY", key.String())

	rules := fmt.Sprintf(`creation_rules: [{path_regex: '\.sops\.yaml$', age: %s}]`, key.Recipient())

	return os.WriteFile(filepath.Join(env.WorkDir, "sops-rules.yaml"), []byte(rules), 0o600)
}

// exits is the scripts' "exits CODE PROGRAM ARGS…".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, program := args[0], args[1]

	err := ts.Exec(program, args[2:]...)

	code := 0
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		code = failed.ExitCode()
	}

	if strconv.Itoa(code) != want {
		ts.Fatalf("it exited with %d", code)
	}
}

// noPassword is the scripts' "nopassword". It searches the last output and every file for $VSPHERE_PASSWORD.
// With !, it must find it.
func noPassword(ts *testscript.TestScript, negated bool, _ []string) {
	text := ts.ReadFile("stdout") + ts.ReadFile("stderr")

	ts.Check(filepath.WalkDir(ts.Getenv("WORK"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text += ts.ReadFile(path)
		}

		return err
	}))

	found := lab.Reveals(text, ts.Getenv("VSPHERE_PASSWORD"))
	if found != negated {
		ts.Fatalf("the password was found: %v", found)
	}
}
