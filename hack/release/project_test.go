package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

const hostPlatform = runtime.GOOS + "/" + runtime.GOARCH

// project is a small repository of our shape at version 1.2.3, which builds in a moment. It is the current directory.
// TestRelease in e2e builds the real one.
type project struct{ *testing.T }

func newProject(t *testing.T) project {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)

	p := project{t}
	p.write("go.mod", "module example.com/small\n")
	p.write("cmd/vsphere-install/main.go", "package main\n\nvar version string\n\nfunc main() { print(version) }\n")
	p.write("plugin.yaml", "version: 1.2.3\n"+buildHooksMark+"\n")
	p.write("plugin.complete", "#!/bin/sh\n")

	for _, name := range chartNames {
		p.write("charts/"+name+"/Chart.yaml", "apiVersion: v2\nname: "+name+"\nversion: 1.2.3\n")
	}

	p.write(".gitignore", "/dist/\n")
	p.git("init")
	p.commit()

	return p
}

// withTools puts Helm and Syft on the PATH, with no logins.
func (p project) withTools() project {
	p.Helper()

	if testing.Short() {
		p.Skip("a build needs downloaded programs")
	}

	for pkg, name := range map[string]string{"kubernetes-helm-3": "helm", "syft": "syft"} {
		program, err := lab.Program(pkg, name)
		p.must(err)
		p.Setenv("PATH", filepath.Dir(program)+string(os.PathListSeparator)+os.Getenv("PATH"))
	}

	// Without an entry, a login would be sought in this machine's keychain.
	logins := filepath.Join(p.TempDir(), "config.json")
	p.write(logins, `{"auths": {"registry.example.com": {}}}`)
	p.Setenv("HELM_REGISTRY_CONFIG", logins)
	p.Setenv("DOCKER_CONFIG", filepath.Dir(logins))

	return p
}

func (p project) must(err error) {
	p.Helper()

	if err != nil {
		p.Fatal(err)
	}
}

func (p project) write(file, text string) {
	p.Helper()
	p.must(os.MkdirAll(filepath.Dir(file), 0o755))
	p.must(os.WriteFile(file, []byte(text), 0o600))
}

func (p project) read(file string) string {
	p.Helper()

	data, err := os.ReadFile(file)
	p.must(err)

	return string(data)
}

func (p project) git(args ...string) string {
	p.Helper()

	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}

	git := command(p.Context(), "git", append(identity, args...)...)
	git.Env = append(git.Env, "GIT_COMMITTER_DATE=2020-02-03T04:05:06+01:00")

	printed, err := output(git)
	p.must(err)

	return printed
}

func (p project) commit() {
	p.Helper()
	p.git("add", "--all")
	p.git("commit", "--message", "test")
}

// releasing returns the options of "make release", for this machine's platform.
func releasing(registry string) options {
	return options{
		version:       "1.2.3+build",
		platforms:     hostPlatform,
		dist:          "dist",
		registry:      registry,
		checkVersions: true,
	}
}

func (p project) succeeds(o options, parts ...string) {
	p.Helper()

	var printed strings.Builder
	p.must(run(p.Context(), o, &printed))
	p.requireParts(printed.String(), parts...)
}

func (p project) fails(o options, parts ...string) {
	p.Helper()

	var printed strings.Builder

	err := run(p.Context(), o, &printed)
	if err == nil {
		p.Fatalf("it succeeded:\n%s", &printed)
	}

	p.requireParts(err.Error(), parts...)
}

// refuses expects an error before the build.
func (p project) refuses(o options, parts ...string) {
	p.Helper()
	p.fails(o, parts...)
	p.requireNo(o.dist)
}

func (p project) requireNo(file string) {
	p.Helper()

	_, err := os.Stat(file)
	if err == nil {
		p.Errorf("%s exists", file)
	}
}

func (p project) requireParts(text string, parts ...string) {
	p.Helper()

	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
