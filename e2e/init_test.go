package e2e

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func TestInitWithoutATerminal(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	server := fmt.Sprintf("https://127.0.0.1:%d/ui/", e.vc.Port())
	e.refuses("init --server "+server, "vsphere.yaml exists; pass --yes")

	e.withoutConfig()
	e.refuses("init", "pass --server, or set GOVC_URL")
	e.refuses("init --server "+server, "is not trusted", "--thumbprint "+e.vc.Thumbprint())

	trusted := "init --server " + server + " --thumbprint " + strings.ToLower(e.vc.Thumbprint())
	e.refuses(trusted+" --username k8s", "has no valid domain")

	entries := get(os.ReadDir(e.dir))(e)
	if len(entries) > 0 || e.vc.Logins.Load() > 0 {
		t.Errorf("it wrote %v, and logged in %d times", entries, e.vc.Logins.Load())
	}

	addingNode("far", 2, "")(e)

	next := " -f " + e.path("vsphere.yaml") + " --kubeconfig " + e.proxy.Kubeconfig
	e.ok(trusted+" --username "+lab.Username+" --storage-policy Gold --cluster-id 007").
		has("vsphere-install install"+next, "vsphere-install roles"+next).
		writesNothing()

	e.vc.Renew(nextYear())
	e.ok("install")
	result{TB: t, stdout: e.read("vsphere.yaml")}.
		lacks("word#1", "thumbprint").has(
		"# yaml-language-server: $schema=vsphere.schema.json",
		`clusterID: "007"`,
		"[Annex, Lab Datacenter]",
		"caFile: vcenter-ca.pem",
		"storagePolicy: Gold",
	)

	e.vars = map[string]string{
		"GOVC_URL":          server,
		"GOVC_USERNAME":     lab.Username,
		"GOVC_PASSWORD":     lab.Password,
		"GOVC_TLS_CA_CERTS": e.path("vcenter-ca.pem"),
	}

	e.ok("init --yes --storage-policy Gold").has("Keeping the live driver's cluster ID, 007")
	result{TB: t, stdout: e.read("vsphere.yaml")}.has("passwordEnv: GOVC_PASSWORD", "default: true")

	e.withoutConfig()
	e.write("vsphere.schema.json", "mine")
	e.ok("init")

	if e.read("vsphere.schema.json") != "mine" {
		t.Error("it overwrote the schema without --yes")
	}
}

func TestInitOffersTheNodesZonesAndName(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.withoutConfig()
	e.must(e.vc.Tag(t.Context(), "k8s-zone", "a", 0))
	e.must(e.vc.Tag(t.Context(), "k8s-zone", "b", 1))
	e.must(e.vc.Tag(t.Context(), "rack", "r1", 0))
	e.kubectl("", "annotate", "nodes", "--all", "cluster.x-k8s.io/cluster-name=shop").exits(0)

	login := fmt.Sprintf("init --yes --server 127.0.0.1:%d --thumbprint %s --username %s",
		e.vc.Port(), e.vc.Thumbprint(), lab.Username)

	e.ok(login).has("k8s-zone: a, b").lacks("rack")
	e.refuses(login+" --zone rack", `not all of the hosts have a tag of the category "rack"`)
	e.ok(login + " --zone k8s-zone")
	result{TB: t, stdout: e.read("vsphere.yaml")}.has("clusterID: shop-", "zone: k8s-zone")

	e.ok("install")
	e.ok("doctor").has("0 failed, 0 warned, 0 unknown")

	// The current context is often that of a management cluster, whose ID a new cluster must not get.
	e.ok(login + " --new-cluster edge --datacenter Annex").has("render --for capi").lacks("Context:")
	result{TB: t, stdout: e.read("vsphere.yaml")}.has("clusterID: edge-", "clusterName: edge").lacks("shop")
	e.ok("render --for capi --kube-version 1.34").has("cluster.x-k8s.io/cluster-name: edge\n")
}

// exchange is one turn of a dialogue: the text to wait for, and the keys to press then.
type exchange struct{ shows, keys string }

// screen collects what a terminal has shown. It may be read while it is written.
type screen struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *screen) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()

	return s.text.Write(data)
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()

	return s.text.String()
}

// converse runs the program on a terminal, and holds a dialogue with it.
func (e *env) converse(line string, dialogue ...exchange) result {
	e.Helper()

	command := e.command(e.program(), strings.Fields(line)...)
	terminal := get(pty.StartWithSize(command, &pty.Winsize{Rows: 50, Cols: 200}))(e)
	defer terminal.Close()

	var (
		shown   screen
		reading sync.WaitGroup
	)
	reading.Go(func() {
		_, _ = io.Copy(&shown, terminal) // Reading fails once the program has exited.
	})

	for _, turn := range dialogue {
		e.eventually("the terminal shows "+turn.shows, func() bool {
			return strings.Contains(shown.String(), turn.shows)
		})

		get(terminal.WriteString(turn.keys))(e)
	}

	_ = command.Wait() // The caller checks the exit code.
	reading.Wait()

	return result{TB: e.TB, code: command.ProcessState.ExitCode(), stdout: shown.String()}
}

func TestOnATerminal(t *testing.T) {
	t.Parallel()

	const (
		enter = "\r"
		ctrlC = "\x03"
	)

	e := newEnv(t, setup{})
	e.withoutConfig()
	clear(e.vars)

	server := exchange{shows: "vCenter server", keys: fmt.Sprint("127.0.0.1:", e.vc.Port()) + enter}
	e.converse("init", server, exchange{shows: "Trust it?", keys: enter}).exits(1).
		has(e.vc.Thumbprint(), "no password was sent")

	e.converse("init", exchange{shows: "vCenter server", keys: ctrlC}).exits(1).has("cancelled")

	r := e.converse("init",
		server,
		exchange{shows: "Trust it?", keys: "y" + enter},
		exchange{shows: "user name", keys: lab.Username + enter},
		exchange{shows: "password: ", keys: "mistyped" + enter},
		exchange{shows: "to change the user name): ", keys: lab.Password + enter},
		exchange{shows: "policy for the StorageClass", keys: "1" + enter},
		exchange{shows: "cluster ID (", keys: enter},
	)
	r.exits(0).has("nodes are in Lab Datacenter", "1  Gold").lacks("word#1")

	e.vars["VSPHERE_PASSWORD"] = lab.Password
	e.converse("install --settle 1s").exits(0).has("Watching that the CPI stays up …", "vsphere-csi 3.7.3")

	const question = "Remove vsphere-csi and vsphere-cpi"
	e.converse("uninstall", exchange{shows: question, keys: "n" + enter}).exits(1).has("nothing was changed")
	e.converse("uninstall", exchange{shows: question, keys: "yes" + enter}).exits(0)
}

func TestOnlyThisMachineTrustsVCenter(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.vars["SSL_CERT_FILE"] = e.write("roots.pem", e.vc.CA.PEM) // On Linux, this replaces the system's roots.
	run := func(line string) result { return e.exec(e.command(e.program(), strings.Fields(line)...)) }

	e.configure("", "    thumbprint:", "    #")
	run("install").exits(1).has("[certificate]", "no public CA has issued", "nothing was changed")
	run("doctor").exits(2).has("no public CA has issued")

	run(fmt.Sprintf("init --yes --server 127.0.0.1:%d --username %s", e.vc.Port(), lab.Username)).exits(0)

	if ca := e.read("vcenter-ca.pem"); ca != e.vc.CA.PEM {
		t.Errorf("init wrote the CA %q", ca)
	}

	e.ok("install")
}
