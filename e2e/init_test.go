package e2e

import (
	"fmt"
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
	if entries := get(os.ReadDir(e.dir))(e); len(entries) > 0 || e.vc.Logins.Load() > 0 {
		t.Errorf("it wrote %v, and logged in %d times", entries, e.vc.Logins.Load())
	}

	addingNode("far", 2, "")(e)
	e.ok(trusted + " --username " + lab.Username + " --storage-policy Gold --cluster-id 007").writesNothing()
	e.vc.Renew(nextYear())
	e.ok("install")
	result{TB: t, stdout: e.read("vsphere.yaml")}.lacks("word#1", "thumbprint").
		has("# yaml-language-server: $schema=vsphere.schema.json", `clusterID: "007"`, "[Annex, Lab Datacenter]", "caFile: vcenter-ca.pem", "storagePolicy: Gold")

	e.vars = map[string]string{"GOVC_URL": server, "GOVC_USERNAME": lab.Username, "GOVC_PASSWORD": lab.Password, "GOVC_TLS_CA_CERTS": e.path("vcenter-ca.pem")}
	e.ok("init --yes --storage-policy Gold").has("Keeping the live driver's cluster ID, 007")
	result{TB: t, stdout: e.read("vsphere.yaml")}.has("passwordEnv: GOVC_PASSWORD", "default: true")

	e.withoutConfig()
	e.write("vsphere.schema.json", "mine")
	if e.ok("init"); e.read("vsphere.schema.json") != "mine" {
		t.Error("it overwrote the schema without --yes")
	}
}

// converse runs the program on a terminal, and takes pairs of a text to wait for and the keys to press then.
func (e *env) converse(line string, dialogue ...string) result {
	e.Helper()
	command := e.command(e.program(), strings.Fields(line)...)
	terminal := get(pty.StartWithSize(command, &pty.Winsize{Rows: 50, Cols: 200}))(e)
	defer terminal.Close()
	var mu sync.Mutex
	var screen strings.Builder
	var reading sync.WaitGroup
	reading.Go(func() {
		for buffer := make([]byte, 4096); ; {
			n, err := terminal.Read(buffer)
			mu.Lock()
			screen.Write(buffer[:n])
			if mu.Unlock(); err != nil {
				return
			}
		}
	})
	for i := 0; i < len(dialogue); i += 2 {
		e.eventually("the terminal shows "+dialogue[i], func() bool {
			mu.Lock()
			defer mu.Unlock()
			return strings.Contains(screen.String(), dialogue[i])
		})
		get(terminal.WriteString(dialogue[i+1]))(e)
	}
	_ = command.Wait() // the caller checks the exit code
	reading.Wait()
	return result{TB: e.TB, code: command.ProcessState.ExitCode(), stdout: screen.String()}
}

func TestOnATerminal(t *testing.T) {
	t.Parallel()
	e := newEnv(t, setup{})
	e.withoutConfig()
	clear(e.vars)
	server := fmt.Sprintf("127.0.0.1:%d\r", e.vc.Port())
	e.converse("init", "vCenter server", server, "Trust it?", "\r").exits(1).has(e.vc.Thumbprint(), "no password was sent")
	e.converse("init", "vCenter server", "\x03").exits(1).has("cancelled")
	e.converse("init", "vCenter server", server, "Trust it?", "y\r", "user name", lab.Username+"\r", "password: ", lab.Password+"\r",
		"policy for the storage class", "1\r", "cluster ID (", "\r").exits(0).has("nodes are in Lab Datacenter", "1  Gold").lacks("word#1")

	e.vars["VSPHERE_PASSWORD"] = lab.Password
	e.converse("install --settle 1s").exits(0).has("Watching that the CPI stays up …", "vsphere-csi 3.7.3")
	e.converse("uninstall", "Remove vsphere-csi and vsphere-cpi", "n\r").exits(1).has("nothing was changed")
	e.converse("uninstall", "Remove vsphere-csi and vsphere-cpi", "yes\r").exits(0)
}

func TestOnlyThisMachineTrustsVCenter(t *testing.T) {
	t.Parallel()
	e := newEnv(t, setup{})
	e.vars["SSL_CERT_FILE"] = e.write("roots.pem", e.vc.CA.PEM) // on Linux, this replaces the system's roots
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
