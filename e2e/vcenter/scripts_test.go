package vcenter_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"

	"al.essio.dev/pkg/shellescape"

	"github.com/vsphere-install/vsphere-install/internal/cli"
	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/roles"
)

// This file has what the tests of the printed scripts share.

const (
	// odd has what is special to the shell, and to govc's patterns.
	odd = "Bob's \"big\" $HOME `id` [a]*?"

	nodeFolder      = "/" + lab.Datacenter + "/vm/nodes"
	sharedDatastore = "/" + lab.Datacenter + "/datastore/shared"
	noGroups        = "K8S_GROUPS=none"
)

// govc runs one command as an administrator.
func (s *site) govc(args ...string) string {
	s.Helper()

	output, err := s.shell("govc " + shellescape.QuoteCommand(args))
	if err != nil {
		s.Fatalf("govc %q failed with %v: %s", args, err, output)
	}

	return output
}

// addNodeInFolder adds the node worker-1, whose VM is in nodeFolder.
func (s *site) addNodeInFolder() lab.Places {
	s.Helper()

	vm := s.addNode("worker-1", 0).VM
	s.govc("folder.create", nodeFolder)
	s.govc("object.mv", vm.String(), nodeFolder)

	return s.vc.PlacesOf("worker-1")
}

// rolesScript returns the script for govc, for the site's nodes.
func (s *site) rolesScript(options roles.Options) string {
	s.Helper()

	plan, err := roles.New(s.config(), s.gather(), options)
	s.must(err)

	text, err := plan.Write(roles.Govc)
	s.must(err)

	return text
}

// runRoles runs the command with no cluster, and returns the script and the messages.
func (s *site) runRoles(password string, flags ...string) (script, messages string) {
	s.Helper()

	var stdout, stderr bytes.Buffer

	args := append([]string{"roles", "-f", "-", "--kubeconfig", os.DevNull}, flags...)
	variables := map[string]string{"VSPHERE_PASSWORD": password}

	code := cli.Run(s.Context(), args, cli.Env{
		Stdin: strings.NewReader(s.settings), Stdout: &stdout, Stderr: &stderr,
		Getenv: func(name string) string { return variables[name] },
	})
	if code != 0 || lab.Reveals(stdout.String()+stderr.String(), lab.Password) {
		s.Fatalf("roles has failed with %d, or shows the password:\n%s%s", code, &stderr, &stdout)
	}

	return stdout.String(), stderr.String()
}

// runScript runs a script as an administrator, and requires an exit code and that the lab's account loses nothing.
// Each variable is NAME=VALUE.
func (s *site) runScript(script string, want int, variables ...string) string {
	s.Helper()

	before := s.vc.Privileges(lab.Username)
	words := append(append([]string{"env"}, variables...), "sh", s.write("script.sh", []byte(script)))

	output, err := s.shell(shellescape.QuoteCommand(words))

	code := 0
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		code = failed.ExitCode()
	}

	if code != want {
		s.Fatalf("the script exited with %d, want %d:\n%s", code, want, output)
	}

	if lost := s.lostSince(before, lab.Username); len(lost) > 0 {
		s.Errorf("the script took away %q:\n%s", lost, output)
	}

	return output
}

// writesDuring counts the changes to roles and permissions.
func (s *site) writesDuring(run func()) int64 {
	var writes atomic.Int64

	s.vc.Intercept(func(call string) int {
		if strings.HasSuffix(call, "AuthorizationRole") || strings.HasSuffix(call, "SetEntityPermissions") {
			writes.Add(1)
		}

		return 0
	})
	defer s.vc.Intercept(nil)

	run()

	return writes.Load()
}
