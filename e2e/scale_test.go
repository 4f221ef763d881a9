package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/vmware/govmomi/vim25/mo"
	"golang.org/x/sync/errgroup"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func bigNode(i int) string { return fmt.Sprintf("node-%04d", i) }

// requestsOf counts the requests that vCenter gets during a run.
func (e *env) requestsOf(run func()) int64 {
	before := e.vc.Requests.Load()
	run()

	return e.vc.Requests.Load() - before
}

// addVMsAndNodes adds VMs, and makes initialized nodes of the last ones. The very last is the control plane.
func (e *env) addVMsAndNodes(vms, nodes int) {
	e.Helper()

	var group errgroup.Group
	group.SetLimit(8)

	for i := range vms {
		e.vc.AddVM(bigNode(i), i%2)

		if i < vms-nodes {
			continue
		}

		role := lab.Worker
		if i == vms-1 {
			role = lab.ControlPlane
		}

		node := lab.Node(bigNode(i), "kubeadm", role)
		node.Spec.ProviderID = "vsphere://" + lab.UUID(node.Name)
		node.Spec.Taints = nil
		group.Go(func() error { return e.AddNode(e.Context(), node) })
	}

	e.must(group.Wait())
}

func TestRequestsAndPaging(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{controlPlanes: -1, workers: -1})
	e.addVMsAndNodes(2000, 3)
	few := e.requestsOf(func() { e.ok("doctor") })

	// A scan would need more pages for these VMs. Each of the three new nodes needs a look-up by UUID, by its other
	// byte order, and by name.
	e.addVMsAndNodes(4000, 3)

	more := e.requestsOf(func() { e.ok("doctor") })
	if more != few+9 || few > 25 {
		t.Errorf("3 nodes among 2000 VMs took %d requests, and 6 among 4000 took %d", few, more)
	}

	// The nodes are several of Kubernetes' pages, and the VMs and the volumes several of vCenter's.
	e = newEnv(t, setup{controlPlanes: -1, workers: -1})
	e.addVMsAndNodes(2000, 501)

	for i := 1499; i < 2000; i++ {
		e.vc.EditVM(bigNode(i), func(vm *mo.VirtualMachine) { vm.Config.ExtraConfig = nil })
	}

	for i := range 250 {
		e.vc.AddVolume(fmt.Sprint(i), "lab")
	}

	var r result

	requests := e.requestsOf(func() { r = e.run("doctor").exits(2) })
	if requests > 80 {
		t.Errorf("501 nodes took %d requests", requests)
	}

	r.has("VM node-1499: disk.EnableUUID", "and 495 more", "and 245 more", "2 failed, 0 warned, 0 unknown")

	if strings.Count(r.stdout, "\n") > 8 {
		t.Errorf("one finding is not one entry:\n%s", r)
	}

	report := e.diagnose("")
	if n := strings.Count(said(report, "disk-uuid"), "[disk-uuid]"); n != 501 {
		t.Errorf("the JSON has %d findings", n)
	}
}

func TestInterruptEndsASilentWait(t *testing.T) {
	e := newEnv(t, setup{})
	e.configure("", fmt.Sprint(e.vc.Port()), silentPort(t))

	for _, command := range []string{"doctor", "install"} {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)

		// Were the context ignored, this would outlast the whole test run.
		e.runUntil(ctx, command+" --timeout 24h").exits(1).has("interrupted").writesNothing()
		cancel()
	}
}
