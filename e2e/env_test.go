package e2e

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/cli"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

var (
	current = lab.Options{Minor: "1.34"}
	rke2    = lab.Options{Minor: "1.29", RKE2: true}
)

// setup describes a test's lab. The zero value is vSphere 8.0U3 and kubeadm 1.34, with cp-1 and worker-1.
type setup struct {
	vsphere, distribution string
	cluster               lab.Options
	// controlPlanes of -1 means none.
	controlPlanes, workers int
}

// env is a fresh vCenter, an emptied cluster, and a vsphere.yaml for both.
type env struct {
	testing.TB
	*lab.Cluster
	vc    *lab.VCenter
	proxy *lab.Proxy
	dir   string
	vars  map[string]string
	// patience is how long eventually waits.
	patience time.Duration
}

func newEnv(tb testing.TB, s setup) *env {
	tb.Helper()
	orDefault := func(value *string, fallback string) {
		if *value == "" {
			*value = fallback
		}
	}
	if s.cluster == (lab.Options{}) {
		s.cluster = current
	}
	orDefault(&s.vsphere, "8.0U3")
	orDefault(&s.distribution, map[bool]string{true: "rke2", false: "kubeadm"}[s.cluster.RKE2])
	e := &env{TB: tb, dir: tb.TempDir(), vars: map[string]string{"VSPHERE_PASSWORD": lab.Password}, patience: time.Minute}
	var err error
	e.Cluster, err = pool.lend(tb, s.cluster)
	e.must(err)
	e.must(e.Reset(tb.Context()))
	e.vc, err = lab.StartVCenter(s.vsphere)
	e.must(err)
	tb.Cleanup(e.vc.Close)
	e.proxy, err = e.StartProxy()
	e.must(err)
	tb.Cleanup(e.proxy.Close)
	count := func(n int) int { return map[bool]int{true: 1, false: max(n, 0)}[n == 0] }
	e.must(e.Populate(tb.Context(), e.vc, s.distribution, count(s.controlPlanes), count(s.workers)))
	e.configure("")
	return e
}

func (e *env) must(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

func get[T any](value T, err error) func(*env) T {
	return func(e *env) T {
		e.Helper()
		e.must(err)
		return value
	}
}

func (e *env) path(name string) string { return filepath.Join(e.dir, name) }

func (e *env) write(name, text string) string {
	e.Helper()
	e.must(os.MkdirAll(filepath.Dir(e.path(name)), 0o755))
	e.must(os.WriteFile(e.path(name), []byte(text), 0o600))
	return e.path(name)
}

func (e *env) read(name string) string { return string(get(os.ReadFile(e.path(name)))(e)) }

// configure writes the lab's vsphere.yaml with more after it, and with pairs of old and new text replaced.
func (e *env) configure(more string, replacements ...string) {
	e.write("vsphere.yaml", strings.NewReplacer(replacements...).Replace(e.vc.Config())+more)
}

// withoutConfig makes commands run as if there were no vsphere.yaml.
func (e *env) withoutConfig() { e.must(os.Remove(e.path("vsphere.yaml"))) }

func (e *env) args(line string) []string {
	args := strings.Fields(line)
	command, flags := args[0], []string{"--kubeconfig", e.proxy.Kubeconfig, "--timeout", "30s"}
	if _, err := os.Stat(e.path("vsphere.yaml")); command == "init" || err == nil && command != "import" {
		flags = append(flags, "-f", e.path("vsphere.yaml"))
	}
	if command == "install" || command == "rollback" {
		flags = append(flags, "--settle", "0s")
	}
	return slices.Concat(args[:1], flags, args[1:])
}

var protected = regexp.MustCompile(`/(nodes|persistentvolumes|persistentvolumeclaims)\b|^(PUT|PATCH|DELETE) /api/v1/namespaces/[^/]+$`)

// run runs a command line, and holds it to the safety rules that apply to every command.
func (e *env) run(line string) result {
	e.Helper()
	return e.runUntil(e.Context(), line)
}

func (e *env) runUntil(ctx context.Context, line string) result {
	e.Helper()
	var stdout, stderr bytes.Buffer
	logins, logouts := e.vc.Logins.Load(), e.vc.Logouts.Load()
	code := cli.Run(ctx, e.args(line), cli.Env{Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr, Getenv: func(name string) string { return e.vars[name] }})
	r := result{e.TB, code, stdout.String(), stderr.String(), e.proxy.Writes()}

	for _, password := range []string{lab.Password, e.vars["VSPHERE_PASSWORD"]} {
		if password != "" && !strings.Contains(line, "--secrets") && lab.Reveals(r.String(), password) {
			e.Errorf("%s shows the password %q:\n%s", line, password, r)
		}
	}
	r.lacks("\x1b") // no test here has a terminal
	if i := slices.IndexFunc(r.writes, protected.MatchString); i >= 0 && !strings.Contains(line, "--fix") {
		e.Errorf("%s made the write %s", line, r.writes[i])
	}
	if e.vc.Logins.Load() > logins && e.vc.Logouts.Load() == logouts && !strings.Contains(r.String(), "rejected the login") && ctx.Err() == nil {
		e.Errorf("%s did not log out:\n%s", line, r)
	}
	return r
}

func (e *env) ok(line string) result {
	e.Helper()
	return e.run(line).exits(0)
}

// refuses expects an error with all of the parts, and no write.
func (e *env) refuses(line string, parts ...string) result {
	e.Helper()
	return e.run(line).exits(1).has(parts...).writesNothing()
}

func (e *env) eventually(what string, done func() bool) {
	e.Helper()
	for deadline := time.Now().Add(e.patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			e.Fatalf("still waiting until %s", what)
		}
	}
}
