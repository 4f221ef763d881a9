package e2e

import (
	"bytes"
	"cmp"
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
	current     = lab.Options{Minor: "1.34"}
	rke2        = lab.Options{Minor: "1.29", RKE2: true}
	withVolumes = lab.Options{Minor: "1.34", Volumes: true}
)

// setup describes a test's lab. The zero value is vSphere 8.0U3 and kubeadm 1.34, with cp-1 and worker-1.
type setup struct {
	vsphere, distribution string
	cluster               lab.Options
	// controlPlanes of -1 means none.
	controlPlanes, workers int
	// name, for a cluster of a fleet, comes before those of its nodes. vc is the vCenter that it shares.
	name string
	vc   *lab.VCenter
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

// orOne turns a count of the setup into a number of nodes.
func orOne(count int) int {
	if count == 0 {
		return 1
	}

	return max(count, 0)
}

func newEnv(tb testing.TB, s setup) *env {
	tb.Helper()

	if testing.Short() {
		tb.Skip("the lab needs downloaded programs")
	}

	s.cluster, s.vsphere = cmp.Or(s.cluster, current), cmp.Or(s.vsphere, "8.0U3")
	if s.cluster.RKE2 {
		s.distribution = cmp.Or(s.distribution, "rke2")
	}

	e := &env{
		TB:       tb,
		vc:       s.vc,
		dir:      tb.TempDir(),
		vars:     map[string]string{"VSPHERE_PASSWORD": lab.Password},
		patience: time.Minute,
	}

	e.Cluster = get(pool.lend(tb, s.cluster, s.name))(e)
	e.must(e.Reset(tb.Context()))

	if e.vc == nil {
		e.vc = get(lab.StartVCenter(s.vsphere))(e)
		tb.Cleanup(e.vc.Close)
	}

	e.proxy = get(e.StartProxy())(e)
	tb.Cleanup(e.proxy.Close)

	distribution := cmp.Or(s.distribution, "kubeadm")
	e.must(e.PopulateAs(tb.Context(), e.vc, s.name, distribution, orOne(s.controlPlanes), orOne(s.workers)))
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

	_, err := os.Stat(e.path("vsphere.yaml"))

	readsFile := err == nil && command != "import"
	if readsFile || command == "init" {
		flags = append(flags, "-f", e.path("vsphere.yaml"))
	}

	if command == "install" || command == "rollback" {
		flags = append(flags, "--settle", "0s")
	}

	return slices.Concat(args[:1], flags, args[1:])
}

// protected matches the writes that no command may make, except for the taint of "doctor --fix".
var protected = regexp.MustCompile(
	`/(nodes|persistentvolumes|persistentvolumeclaims)\b|^(PUT|PATCH|DELETE) /api/v1/namespaces/[^/]+$`)

// isProtected exempts what "verify" has created itself.
func isProtected(write string) bool {
	return protected.MatchString(write) && !strings.Contains(write, "/namespaces/vsphere-verify-")
}

// run runs a command line, and holds it to the safety rules that apply to every command.
func (e *env) run(line string) result {
	e.Helper()
	return e.runUntil(e.Context(), line)
}

func (e *env) runUntil(ctx context.Context, line string) result {
	e.Helper()

	args, logins, logouts := e.args(line), e.vc.Logins.Load(), e.vc.Logouts.Load()

	isPlainDoctor := args[0] == "doctor" && !slices.Contains(args, "--save") && !slices.Contains(args, "--from")

	var r result
	if isPlainDoctor {
		r = e.runDoctorTwice(ctx, args)
	} else {
		r = e.runArgs(ctx, args)
	}

	r.writes = e.proxy.Writes()
	r.lacks("\x1b") // no test here has a terminal

	if !strings.Contains(line, "--secrets") {
		e.requireNoPassword(line, r.String())
	}

	if i := slices.IndexFunc(r.writes, isProtected); i >= 0 && !strings.Contains(line, "--fix") {
		e.Errorf("%s made the write %s", line, r.writes[i])
	}

	staysLoggedIn := e.vc.Logins.Load() > logins && e.vc.Logouts.Load() == logouts
	if staysLoggedIn && !strings.Contains(r.String(), "rejected the login") && ctx.Err() == nil {
		e.Errorf("%s did not log out:\n%s", line, r)
	}

	return r
}

// runArgs runs today's code with these arguments and no others.
func (e *env) runArgs(ctx context.Context, args []string) result {
	var stdout, stderr bytes.Buffer

	code := cli.Run(ctx, args, cli.Env{
		Stdin:  strings.NewReader(""),
		Stdout: &stdout,
		Stderr: &stderr,
		Getenv: func(name string) string { return e.vars[name] },
	})

	return result{TB: e.TB, code: code, stdout: stdout.String(), stderr: stderr.String()}
}

// runDoctorTwice runs "doctor", and requires the same report and exit code from its saved evidence.
func (e *env) runDoctorTwice(ctx context.Context, args []string) result {
	e.Helper()

	file := filepath.Join(e.TempDir(), "evidence.json")
	live := e.runArgs(ctx, slices.Concat(args, []string{"--save", file}))

	if live.stdout == "" { // it has stopped before it had a report
		return live
	}

	e.requireNoPassword("the saved evidence", string(get(os.ReadFile(file))(e)))

	// The last --kubeconfig counts, and leads to no cluster.
	again := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--fix" })
	saved := e.runArgs(ctx, append(again, "--from", file, "--kubeconfig", os.DevNull))

	if saved.stdout != live.stdout || saved.code != live.code {
		e.Errorf("%q gave %s\nbut its saved evidence gave %s", args, live, saved)
	}

	return live
}

func (e *env) requireNoPassword(where, text string) {
	e.Helper()

	for _, password := range slices.Compact([]string{lab.Password, e.vars["VSPHERE_PASSWORD"]}) {
		if password != "" && lab.Reveals(text, password) {
			e.Errorf("%s shows the password %q:\n%s", where, password, text)
		}
	}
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
