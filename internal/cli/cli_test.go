package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"vsphere-install": func() {
		os.Exit(Run(context.Background(), os.Args[1:], Env{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, Version: "1.2.3"}))
	}})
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

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			for pkg, name := range map[string]string{"kustomize": "kustomize", "go-sops": "sops"} {
				program, err := lab.Program(pkg, name)
				if err != nil {
					return err
				}
				env.Setenv(strings.ToUpper(name)+"_DIR", filepath.Dir(program))
			}
			key, err := age.GenerateX25519Identity()
			if err != nil {
				return err
			}
			env.Setenv("SOPS_AGE_KEY", key.String())
			// Nothing of the machine is on the PATH, so that a script can show what happens without sops.
			env.Setenv("PATH", filepath.SplitList(env.Getenv("PATH"))[0])
			rules := fmt.Sprintf(`creation_rules: [{path_regex: '\.sops\.yaml$', age: %s}]`, key.Recipient())
			return errors.Join(
				os.WriteFile(filepath.Join(env.WorkDir, "vsphere.yaml"), []byte(scriptConfig), 0o600),
				os.WriteFile(filepath.Join(env.WorkDir, "sops-rules.yaml"), []byte(rules), 0o600))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "nopassword": noPassword},
	})
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	root := func() *cobra.Command {
		return (&app{Env: Env{Getenv: func(string) string { return "" }}}).rootCommand()
	}
	var lines []string
	for _, command := range append(root().Commands(), root()) {
		if !strings.Contains(command.Example, "vsphere-install ") {
			t.Errorf("%s has no example", command.Name())
		}
		lines = append(lines, strings.Split(command.Example, "\n")...)
	}
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, strings.Split(string(text), "\n")...)
	}
	for _, line := range lines {
		for _, at := range ownCommand.FindAllStringIndex(line, -1) {
			text := line[at[0]:]
			text = text[:strings.IndexAny(text+"#", "#|`>&(")]
			command, args, err := root().Find(strings.Fields(text)[1:])
			if err == nil && !slices.Contains(args, "--help") {
				err = command.ParseFlags(args)
			}
			if err != nil {
				t.Errorf("%s: %v", text, err)
			}
		}
	}
}
