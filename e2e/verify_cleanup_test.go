package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// stuckRun is a process of verify that has a volume, and waits for an attach which does not come.
type stuckRun struct {
	*exec.Cmd

	output    bytes.Buffer
	namespace string
}

func (e *env) startStuckRun() *stuckRun {
	e.Helper()

	var earlier []string
	for _, namespace := range get(e.CoreV1().Namespaces().List(e.Context(), metav1.ListOptions{}))(e).Items {
		earlier = append(earlier, namespace.Name)
	}

	run := &stuckRun{Cmd: e.command(e.program(), "verify", "--timeout", "5m")}
	run.Stdout, run.Stderr = &run.output, &run.output
	e.must(run.Start())

	e.eventually("the run's attach has failed", func() bool {
		options := metav1.ListOptions{FieldSelector: "reason=FailedAttachVolume"}

		for _, event := range get(e.CoreV1().Events("").List(e.Context(), options))(e).Items {
			if !slices.Contains(earlier, event.Namespace) {
				run.namespace = event.Namespace
			}
		}

		return run.namespace != ""
	})

	return run
}

func TestVerifyCleansUpAfterAnInterruptOrAKill(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{cluster: withVolumes, workers: 2})
	e.configure("storageClasses: [{name: gold, reclaimPolicy: Retain}]")
	e.ok("install")
	e.vc.BreakStorage(lab.StorageFaults{RefusesAttachTo: "worker-2"})

	// Other runs leave one that is alive alone.
	run := e.startStuckRun()
	e.ok("verify" + onlyWrite).has("Another run is at work in the namespace " + run.namespace)
	e.ok("verify --cleanup").has("Another run is at work").writesNothing()

	if disks := e.vc.CountDisks(); disks != 1 {
		t.Errorf("the run that is alive has %d disks", disks)
	}

	e.must(run.Process.Signal(os.Interrupt))

	if err := run.Wait(); err == nil || !strings.Contains(run.output.String(), "no longer has the disks (1)") {
		t.Errorf("after Ctrl-C, it has ended with %v:\n%s", err, &run.output)
	}

	e.requireNoLeftovers()

	for _, next := range []string{"verify" + onlyWrite, "verify --cleanup"} {
		run := e.startStuckRun()
		e.must(run.Process.Kill())
		_ = run.Wait() // It was killed.

		// This only shortens the watch for a sign of life.
		e.patch("leases.v1.coordination.k8s.io/"+run.namespace+"/verify", `{"spec":{"leaseDurationSeconds":1}}`)

		e.ok(next).has("leftovers in " + run.namespace + ": vCenter no longer has the disks (1)")
		e.requireNoLeftovers()
	}
}

func TestVerifyLosesNoDiskThatIsStillBeingMade(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{cluster: withVolumes})
	e.ok("install")

	e.vc.BreakStorage(lab.StorageFaults{StallsCreate: true})
	e.failsAt("--timeout 4s"+onlyWrite, "provision", "delete").has("the driver is still making the disk")

	e.vc.BreakStorage(lab.StorageFaults{})
	e.ok("verify --cleanup").has("no longer has the disks (1)")
	e.requireNoLeftovers()
}
