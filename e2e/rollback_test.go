package e2e

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/ops"
)

func TestRollbackKeepsTheCurrentExistingSecret(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})
	for _, name := range []string{"old", "new"} {
		e.copySecret(csiNamespace, "vsphere-config-secret", name)
	}

	e.ok("install --set csi.existingSecret=old")
	e.ok("install --set csi.existingSecret=new --set cpi.logLevel=3")
	e.ok("rollback")
	e.ok("diff --set csi.existingSecret=new")
	e.refuses("install --credentials-only", "csi.existingSecret: adding or removing it")

	e.ok("install")
	e.ok("rollback")
	e.ok("diff --set csi.existingSecret=new")

	e.rotatePassword("s3cond")
	e.ok("install")
	e.refuses("rollback", "Secret vmware-system-csi/new, which is gone or has an old password")

	// Ours becomes the user's.
	e.ok("install --set csi.existingSecret=vsphere-config-secret")

	editingCSIConfig("[Global]", "; mine\n[Global]")(e)
	e.ok("rollback").lacks("updated Secret")
}

func TestAVersionThatNeverCameUpIsNotKept(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})

	ctx, interrupt := context.WithCancel(t.Context())

	var running sync.WaitGroup
	running.Go(func() { e.runUntil(ctx, "install --set images.driver.tag=v3.7.9-"+lab.MissingImage) })
	e.eventually("the new pod is there", func() bool { return len(e.pods(controllerPods)) == 2 })
	interrupt()
	running.Wait()

	e.refuses("install --credentials-only", "run 2, which changed more than credentials, has not finished")
	e.ok("install").has("vsphere-csi 3.7.3")
}

func TestFailedUpgradeRollsBackButKeepsTheNewPassword(t *testing.T) {
	e := installed(t, setup{})
	oldPod := e.pods(controllerPods)
	oldCPI := e.daemonSet("kube-system", cpiName).Spec.Template

	e.rotatePassword("s3cond")
	e.run("install --timeout 2s --set cpi.logLevel=4 --set images.syncer.tag="+lab.MissingImage).exits(1).
		has("the CSI driver did not come up", "ImagePullBackOff", "rolled back to the settings and versions of run 1")

	e.requirePassword("s3cond")

	if now := e.pods(controllerPods); slices.Equal(now, oldPod) {
		t.Errorf("the controller's pod %v has not been restarted for the new password", oldPod)
	}

	if now := e.daemonSet("kube-system", cpiName).Spec.Template; now.String() != oldCPI.String() {
		t.Error("the CPI kept its half of the failed run")
	}

	e.ok("diff")
	e.helm("3", "history", "vsphere-csi", "-n", csiNamespace).has("Run 2 failed at the CSI", "Run 3: rollback to run 1")

	// A failure at the CPI must not leave the CSI driver with the dead password.
	e.rotatePassword("th1rd")
	e.run("install --timeout 2s --set images.cpi.tag=" + lab.MissingImage).exits(1).has("rolled back")
	e.requirePassword("th1rd")
}

func TestRollbackAcrossDriftingRevisions(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})
	e.refuses("rollback", "nothing to roll back to")
	e.ok("install --set csi.controller.logLevel=2")
	e.ok("install --set csi.controller.logLevel=3")
	e.ok("install --set csi.controller.logLevel=1 --set cpi.logLevel=1 --set csi.version=3.8.0")

	e.rotatePassword("s3cond")
	e.vc.Renew(nextYear())
	e.configure("")
	e.ok("install --credentials-only")

	e.ok("rollback --dry-run").has("run 3").writesNothing()
	e.ok("rollback").has("run 3", "vsphere-csi 3.7.3")
	e.requirePassword("s3cond")
	e.ok("diff --set csi.controller.logLevel=3")
	e.ok("rollback 1")
	e.ok("diff")
	e.refuses("rollback 99", "run 99 is not among")
}

func TestHistoryIsBounded(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})
	for i := range 11 {
		e.ok(fmt.Sprint("install --set csi.builtinClass.name=c", i))
	}

	history := decode[ops.Status](e.ok("status -o json")).Releases[1].History
	if len(history) != 10 || history[9].Revision != 12 {
		t.Errorf("the history is %v", history)
	}

	e.refuses("rollback 1", "the CSI driver's history no longer goes back to run 1")
}
