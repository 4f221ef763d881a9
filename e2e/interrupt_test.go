package e2e

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

// expireLock stands in for the 20 seconds that TestSignals really waits.
func (e *env) expireLock() {
	e.Helper()

	err := e.CoordinationV1().Leases("kube-system").Delete(e.Context(), release.LockName, metav1.DeleteOptions{})
	if !apierrors.IsNotFound(err) {
		e.must(err)
	}
}

func TestACutAtEachWrite(t *testing.T) {
	t.Parallel()

	const upgrade = "install --set cpi.logLevel=3 --set csi.controller.logLevel=3" +
		" --set storageClasses[0].name=vsphere-csi --set storageClasses[0].fsType=xfs"

	for name, c := range map[string]struct {
		prepare func(*env)
		command string
	}{
		"install": {
			prepare: func(*env) {},
			command: "install",
		},
		"upgrade": {
			prepare: func(e *env) {
				e.ok("install --set storageClasses[0].name=vsphere-csi --set storageClasses[1].name=old")
			},
			command: upgrade,
		},
		"adoption": {
			prepare: func(e *env) {
				e.installOld(upstreamManifestsCPI)
				e.installOld(tmmCSI)
			},
			command: "install --adopt",
		},
		"rollback": {
			prepare: func(e *env) {
				e.ok("install")
				e.ok(upgrade)
			},
			command: "rollback",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			e := newEnv(t, setup{})

			// One vCenter serves every round, so that its port and thumbprint are the same in each.
			startRound := func() {
				e.emptyCluster()
				e.addVolume("data")
				c.prepare(e)
			}

			startRound()
			writes := e.ok(c.command).writes
			want := e.snapshot()

			// The last write only frees the lock, after the command has succeeded.
			for n := 1; n < len(writes) && !t.Failed(); n++ {
				delivery := lab.NotDelivered
				if n%2 == 0 && n < len(writes)-1 {
					delivery = lab.Delivered
				}

				startRound()
				e.proxy.CutAt(n, delivery)
				e.run(c.command).exits(1)

				e.expireLock()
				e.ok(c.command)
				e.sameAs(want, fmt.Sprintf("after a cut at write %d, %s (delivered: %v)", n, writes[n-1], delivery))
			}
		})
	}
}

func TestSignals(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})
	stuck := e.args("install --set images.syncer.tag=" + lab.MissingImage)

	// start returns once the run holds the lock and waits for a pod that cannot come up.
	start := func() (process *os.Process, wait func() result) {
		command := e.command(e.program(), stuck...)

		var stderr strings.Builder
		command.Stderr = &stderr
		e.must(command.Start())
		e.eventually("it waits for the controller", func() bool {
			_, err := e.CoordinationV1().Leases("kube-system").Get(t.Context(), release.LockName, metav1.GetOptions{})
			return err == nil && len(e.pods(controllerPods)) == 2
		})

		return command.Process, func() result {
			_ = command.Wait() // The caller checks the exit code.
			e.proxy.Writes()

			return result{TB: t, code: command.ProcessState.ExitCode(), stderr: stderr.String()}
		}
	}

	process, wait := start()
	e.proxy.Writes()
	e.run("install --set cpi.logLevel=3").exits(1).has("another run", "is changing this cluster")

	e.must(process.Signal(syscall.SIGINT))
	wait().exits(1).has("interrupted; run the same command again")
	e.ok("install").lacks("has the lock")

	process, wait = start()
	e.must(process.Kill())
	wait()
	e.ok("install").has("has the lock; watching whether it is alive")
	e.ok("diff")
	e.helm("3", "history", "vsphere-csi", "-n", csiNamespace).has("was interrupted").lacks("pending")
}
