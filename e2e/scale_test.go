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

// grow adds VMs, and makes initialized nodes of the last ones.
func (e *env) grow(nodes, vms int) {
	e.Helper()
	var group errgroup.Group
	group.SetLimit(8)
	for i := range vms {
		if e.vc.AddVM(bigNode(i), i%2); i >= vms-nodes {
			node := lab.Node(bigNode(i), "kubeadm", i == vms-1)
			node.Spec.ProviderID, node.Spec.Taints = "vsphere://"+lab.UUID(node.Name), nil
			group.Go(func() error { return e.AddNode(e.Context(), node) })
		}
	}
	e.must(group.Wait())
}

func (e *env) requestsOf(run func()) int64 {
	before := e.vc.Requests.Load()
	run()
	return e.vc.Requests.Load() - before
}

func TestRequestsAndPaging(t *testing.T) {
	t.Parallel()
	e := newEnv(t, setup{controlPlanes: -1, workers: -1})
	e.grow(3, 2000)
	few := e.requestsOf(func() { e.ok("doctor") })
	e.grow(3, 4000)
	// A scan would need more pages now. Three more nodes need a look-up by UUID, by its other byte order, and by name.
	if more := e.requestsOf(func() { e.ok("doctor") }); more != few+9 || few > 25 {
		t.Errorf("3 nodes among 2000 VMs took %d requests, and 6 among 4000 took %d", few, more)
	}

	// 501 nodes are two of Kubernetes' pages; the VMs and the volumes are several of vCenter's.
	e = newEnv(t, setup{controlPlanes: -1, workers: -1})
	e.grow(501, 2000)
	for i := 1499; i < 2000; i++ {
		e.vc.EditVM(bigNode(i), func(vm *mo.VirtualMachine) { vm.Config.ExtraConfig = nil })
	}
	for i := range 250 {
		e.vc.AddVolume(fmt.Sprint(i), "lab")
	}
	var r result
	if n := e.requestsOf(func() { r = e.run("doctor").exits(2) }); n > 80 {
		t.Errorf("501 nodes took %d requests", n)
	}
	if r.has("VM node-1499: disk.EnableUUID", "and 495 more", "and 245 more", "2 failed, 0 warned, 0 unknown"); strings.Count(r.stdout, "\n") > 8 {
		t.Errorf("one finding is not one entry:\n%s", r)
	}
	if n := strings.Count(said(e.diagnose(""), "disk-uuid"), "\n"); n != 501 {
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
