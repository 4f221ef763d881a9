package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/mo"
	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/verify"
)

// impatiently gives a driver that has reported an error three seconds to recover.
const impatiently = "verify -o json --timeout 15s "

// failsAt runs verify, and requires that these steps fail and no others.
func (e *env) failsAt(flags string, want ...string) result {
	e.Helper()

	r := e.run(impatiently + flags).exits(2)
	report := decode[verify.Report](r)

	failed := slices.DeleteFunc(stepsOf(&report), func(step string) bool { return !strings.HasSuffix(step, " fail") })
	for i := range failed {
		failed[i] = strings.TrimSuffix(failed[i], " fail")
	}

	if report.Works || !slices.Equal(failed, want) {
		e.Errorf("%q have failed, want %q:\n%s", failed, want, r)
	}

	return r
}

// failsToDetach requires vCenter's own words from each step that a refused detach fails.
func (e *env) failsToDetach(flags string) {
	e.Helper()

	for _, step := range decode[verify.Report](e.failsAt(onlyWrite+flags, "write worker-1", "delete")).Steps {
		if step.Status == verify.Fail && !strings.Contains(step.Error, "The device is busy.") {
			e.Errorf("the step %s has the error %q", step.ID, step.Error)
		}
	}
}

func TestVerifyFailsForEachFaultOfStorage(t *testing.T) {
	t.Parallel()

	for _, group := range [][]struct {
		name   string
		faults lab.StorageFaults
		flags  string
		step   string
		says   []string
	}{{
		{
			"no provisioning", lab.StorageFaults{RefusesCreate: true}, onlyWrite, "provision",
			[]string{"the PVC is not bound", "ProvisioningFailed", "The datastore is full.", "provision did not pass"},
		},
		{
			"a failed attach", lab.StorageFaults{RefusesAttachTo: "worker-2"}, "--skip vcenter", "move worker-2",
			[]string{"the volume is not attached", "The virtual machine is locked."},
		},
		{
			"changed data", lab.StorageFaults{DamagesData: true}, "--skip vcenter", "move worker-2",
			[]string{"the data has changed"},
		},
		{
			"changed data in a snapshot", lab.StorageFaults{DamagesData: true}, "--skip move,expand,vcenter",
			"restore worker-1", []string{"the data has changed"},
		},
	}, {
		{
			"a filesystem that does not grow", lab.StorageFaults{KeepsFilesystems: true}, "--skip move,vcenter",
			"expand worker-1", []string{"the PVC has 2Gi, but its filesystem has not grown"},
		},
		{
			"a snapshot that never becomes ready", lab.StorageFaults{RefusesSnapshot: true},
			"--skip move,expand,vcenter", "snapshot", []string{"the snapshot is not ready", "cannot be quiesced"},
		},
		{
			"a disk left behind", lab.StorageFaults{KeepsDisks: true}, onlyWrite, "disks",
			[]string{"vCenter still has the disks", "govc disk.rm -dc '/Lab Datacenter' -ds shared "},
		},
	}} {
		t.Run("", func(t *testing.T) {
			t.Parallel()

			e := newEnv(t, setup{cluster: withVolumes, workers: 2})
			e.configure(withSnapshots)
			e.ok("install")

			for _, c := range group {
				t.Log(c.name)
				e.vc.BreakStorage(c.faults)
				e.failsAt(c.flags, c.step).has(c.says...)

				if !c.faults.KeepsDisks {
					e.requireNoLeftovers()
				}
			}
		})
	}
}

func TestVerifyNamesTheCause(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{cluster: withVolumes, vsphere: "7.0", workers: 2})
	e.ok("install")

	// On 7.0 the volume is expanded while it is detached.
	e.vc.BreakStorage(lab.StorageFaults{KeepsFilesystems: true})
	e.failsAt("--skip move,vcenter", "expand worker-1").has("its filesystem still has 972 MiB")

	// A disk that cannot be detached holds up the deletion too, and both steps say why.
	e.vc.BreakStorage(lab.StorageFaults{RefusesDetach: true})
	e.failsToDetach("")
	e.vc.BreakStorage(lab.StorageFaults{})
	e.ok("verify --cleanup")

	// A PV that cannot be deleted stays for a later run.
	e.vc.BreakStorage(lab.StorageFaults{RefusesDelete: true})
	e.failsAt(onlyWrite, "delete").has("VolumeFailedDelete", "The disk is locked.", "verify --cleanup")
	e.vc.BreakStorage(lab.StorageFaults{})

	for _, vm := range []string{"cp-1", "worker-2"} {
		e.vc.EditVM(vm, func(vm *mo.VirtualMachine) { vm.Config.ExtraConfig = nil })
	}

	r := e.failsAt("--all-nodes"+onlyWrite, "node cp-1", "node worker-2").has("not attached to node", "leftovers in")
	for _, step := range decode[verify.Report](r).Steps {
		causes := step.Causes

		isWrongVM := len(causes) == 1 && causes[0].ID == "disk-uuid" && causes[0].Object.Name == step.Node
		if step.Status == verify.Fail && !isWrongVM {
			t.Errorf("the causes on %s are %+v", step.Node, step.Causes)
		}
	}

	e.requireNoLeftovers()
}

func TestVerifyTellsWhoCannotReachVCenter(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{cluster: withVolumes})
	e.configure(withSnapshots)
	e.ok("install")

	// This machine cannot, and the pods can.
	e.vc.Intercept(func(read string) int {
		if strings.HasPrefix(read, "GET ") {
			return 0
		}

		return http.StatusServiceUnavailable
	})
	e.ok("verify --skip move,snapshot").has("while it was detached", "vCenter cannot be asked from here")
	e.vc.Intercept(nil)

	// A snapshot controller that is down is a failure, and no reason to skip.
	e.Kubelet.Crash(func(_ *corev1.Pod, c corev1.Container) string {
		return map[string]string{"snapshot-controller": "panic"}[c.Name]
	})
	e.eventually("it is down", func() bool { return strings.Contains(e.ok("status").stdout, "is not ready") })
	e.failsAt("--skip move,expand,vcenter", "snapshot").
		has("no snapshot controller has taken up", "describe deployment vsphere-snapshot-controller")
	e.Kubelet.Crash(nil)

	// The pods cannot, and this machine can.
	e.Kubelet.Route(e.vc.Port(), nil)
	e.failsAt("", "provision", "vcenter cp-1", "vcenter cp-1").has("connection refused", "curl: (7)")
	e.Kubelet.Route(e.vc.Port(), e.vc)

	// However often verify needs vCenter, it tries a wrong password once.
	e.rotatePassword("s3cond")

	before := e.vc.Logins.Load()
	e.failsAt(onlyWrite, "provision").has("incorrect user name or password", `"id": "login"`)

	if logins := e.vc.Logins.Load() - before; logins != 1 {
		t.Errorf("it has tried the wrong password %d times", logins)
	}
}
