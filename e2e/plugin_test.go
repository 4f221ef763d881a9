package e2e

import (
	"debug/buildinfo"
	"io"
	"net/http/cgi" //nolint:gosec // It serves a test's repository on loopback.
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// servedRepository commits the working tree, and serves that on loopback.
func (e *env) servedRepository() (url string) {
	e.Helper()

	git := func(args ...string) {
		common := []string{
			"--git-dir", e.path("served/plugin.git"),
			"-c", "user.name=test",
			"-c", "user.email=test@example.com",
		}

		e.exec(e.command("git", slices.Concat(common, args)...)).exits(0)
	}

	e.must(os.MkdirAll(e.path("served"), 0o755))
	git("init", "--bare")
	git("--work-tree", repoPath(""), "add", "--all")
	git("--work-tree", repoPath(""), "commit", "--message", "test")

	server := httptest.NewServer(&cgi.Handler{
		Path:   get(exec.LookPath("git"))(e),
		Args:   []string{"http-backend"},
		Env:    []string{"GIT_PROJECT_ROOT=" + e.path("served"), "GIT_HTTP_EXPORT_ALL=1"},
		Stderr: io.Discard,
	})
	e.Cleanup(server.Close)

	return server.URL + "/plugin.git"
}

// TestPlugin installs the plugin from source. TestRelease installs its archive.
func TestPlugin(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})

	// The install hook builds with the caches that this test was built with, and fetches nothing.
	e.vars["GOPROXY"] = "off"
	e.vars["GOFLAGS"] = os.Getenv("GOFLAGS") + " -ldflags=-s"

	for _, name := range []string{"GOCACHE", "GOMODCACHE", "CGO_ENABLED"} {
		e.vars[name] = strings.TrimSpace(e.exec(exec.CommandContext(t.Context(), "go", "env", name)).stdout)
	}

	repository := e.servedRepository()

	// Go's cache is keyed by directory, so every build is in the same one: Helm's clone is also the checkout.
	checkout := e.path("data/plugins/plugin.git")

	for _, c := range []struct{ major, source string }{
		{"3", repository},
		{"4", repository},
		{"3", checkout},
		{"4", checkout},
	} {
		e.vars["HELM_DATA_HOME"] = t.TempDir()
		e.vars["HELM_CACHE_HOME"] = t.TempDir()

		switch c.source {
		case repository:
			e.vars["HELM_DATA_HOME"] = e.path("data")
			e.must(os.RemoveAll(e.path("data")))
		case checkout:
			e.must(os.RemoveAll(checkout + "/bin"))
		}

		args := []string{"plugin", "install", c.source}
		if c.major == "4" {
			args = append(args, "--verify=false")
		}

		e.helm(c.major, args...).exits(0)
		e.helm(c.major, "vsphere", "detect").exits(0).has("vSphere 8.0U3", "the CSI driver to vmware-system-csi")

		if c.source == checkout {
			e.requireHelmsSettings(c.major)
		}
	}
}

// requireHelmsSettings expects the plugin to follow Helm's global flags, and to call itself "helm vsphere".
func (e *env) requireHelmsSettings(major string) {
	e.Helper()

	vsphere := func(args ...string) result { return e.helm(major, append([]string{"vsphere"}, args...)...) }
	vsphere("install", "--help").exits(0).has("helm vsphere install --dry-run").lacks("vsphere-install install")
	vsphere("status").exits(1).has("helm vsphere install")
	vsphere("render", "-n", "drivers").exits(0).has(
		"namespace: drivers",
		"from Helm's -n",
		"helm vsphere render --secrets only -n drivers --kubeconfig ",
		"| kubectl apply --server-side -f - --kubeconfig ",
	)

	vsphere("detect", "--debug").exits(0).has("debug: GET")
	vsphere("detect", "--kube-context", "other").exits(1).has("other")
	vsphere("detect", "--kube-token", lab.NobodyToken).exits(1).has(`User "nobody"`)
	vsphere("detect", "--kube-as-user", "guest").exits(1).has(`User "guest"`)
	vsphere("detect", "--kube-apiserver", "https://127.0.0.1:"+closedPort).exits(1).
		has("cannot reach the cluster at https://127.0.0.1:1")

	e.helm(major, "__complete", "vsphere", "ren").has("render")

	// A context's own namespace is no choice of the user's.
	kubeconfig := string(get(os.ReadFile(e.Kubeconfig))(e))
	kubeconfig = strings.Replace(kubeconfig, "    cluster: lab\n", "    cluster: lab\n    namespace: team\n", 1)
	own := e.write("kubeconfig", kubeconfig)

	vsphere("install", "--kubeconfig", own, "--settle", "0s").exits(0).
		has("vsphere-csi 3.7.3 in vmware-system-csi", "context's own (team)")

	vsphere("diff").exits(0)
	vsphere("diff", "--set", "cpi.logLevel=3").exits(2)
	vsphere("uninstall", "--yes").exits(0)
}

func TestProgramLinksNoTestCode(t *testing.T) {
	e := &env{TB: t}
	packages := e.exec(exec.CommandContext(t.Context(), "go", "list", "-deps", "../cmd/vsphere-install")).exits(0)
	packages.has("govmomi/vim25\n").lacks("simulator", "internal/lab", "\ntesting\n", "httptest")

	for _, dependency := range get(buildinfo.ReadFile(e.program()))(e).Deps {
		if dependency.Replace != nil {
			t.Errorf("%s is replaced", dependency.Path)
		}
	}
}
