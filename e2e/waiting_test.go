package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/ops"
)

// These tests hold the rule that waiting judges the run's change, and nothing else.

// removeNode also deletes the node's pods, for which no controller runs in the lab.
func (e *env) removeNode(name string) {
	onNode := metav1.ListOptions{FieldSelector: "spec.nodeName=" + name}
	atOnce := metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))}

	err := errors.Join(
		e.CoreV1().Nodes().Delete(e.Context(), name, atOnce),
		e.CoreV1().Pods(csiNamespace).DeleteCollection(e.Context(), atOnce, onNode),
	)
	if err != nil {
		e.Error(err)
	}
}

func TestARolloutOutlastsTheNodesThatAreRemoved(t *testing.T) {
	const (
		workers = 7
		start   = 700 * time.Millisecond
	)

	e := newEnv(t, setup{workers: workers})
	e.ok("install")

	// Each new pod is slow, and its node is removed once it is done. So the number that are done never grows.
	seen := map[string]time.Time{}
	done := make(chan string, workers+1)
	e.Kubelet.Crash(func(pod *corev1.Pod, c corev1.Container) string {
		if c.Name != "node-driver-registrar" || !slices.Contains(c.Args, "--v=7") {
			return ""
		}

		if seen[pod.Name].IsZero() {
			seen[pod.Name] = time.Now()
			done <- pod.Spec.NodeName
		}

		if time.Since(seen[pod.Name]) < start {
			return "still starting"
		}

		return ""
	})

	var autoscaler sync.WaitGroup
	autoscaler.Go(func() {
		previous := ""
		for range workers + 1 {
			select {
			case node := <-done:
				if strings.HasPrefix(previous, "worker-") {
					e.removeNode(previous)
				}
				previous = node
			case <-time.After(10 * time.Second):
				return
			}
		}
	})

	r := e.run("install --timeout 3s --set csi.node.logLevel=7")
	autoscaler.Wait()
	r.exits(0).has("revision 2: ready")

	left := get(e.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{}))(e).Items
	if len(left) > 2 {
		t.Errorf("%d nodes are left", len(left))
	}
}

func TestAPodThatWasFailingBeforeIsReportedAndNotRolledBackFor(t *testing.T) {
	e := installed(t, setup{workers: 2})
	e.Kubelet.Crash(func(pod *corev1.Pod, c corev1.Container) string {
		if pod.Spec.NodeName == "worker-2" && c.Name == "vsphere-csi-node" {
			return "this node is broken"
		}

		return ""
	})

	e.eventually("the pod is down", func() bool {
		return e.daemonSet(csiNamespace, "vsphere-csi-node").Status.NumberReady == 2
	})

	// With this timeout the test could not end if the pod were waited for.
	r := e.run("install -o json --timeout 24h --set csi.controller.logLevel=2").exits(2).lacks("rolling back")

	csi := decode[ops.Result](r).Releases[1]
	if csi.Revision != 2 || !strings.Contains(fmt.Sprint(csi.Faults), "already failing") {
		t.Errorf("the result is %+v", csi)
	}

	e.ok("diff --set csi.controller.logLevel=2")

	// A change that does fail is rolled back, and that is done although the pod still fails.
	e.run("install --timeout 2s --set images.syncer.tag=" + lab.MissingImage).exits(1).
		has("The upgrade was rolled back")

	// A change of the node plugin gets stuck behind that node, which says nothing about the change.
	e.configure("csi: {controller: {logLevel: 2}}\n")
	e.run("install --timeout 2s --set csi.node.logLevel=2").exits(2).
		has("the failing pod on node worker-2 holds up the rollout").
		lacks("rolling back")

	e.Kubelet.Crash(nil)
	e.ok("install --set csi.node.logLevel=2").has("CSI 3.7.3 is running")
}

func TestAWebhookThatNarrowsTheNodes(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{workers: 2})
	e.ok("install --set csi.namespace=narrowed")

	e.patch("nodes.v1.//worker-1", `{"metadata":{"labels":{"pool":"storage"}}}`)

	e.narrowDaemonSets("narrowed", "pool", "storage")
	e.ok("install").has("CSI 3.7.3 is running")
	e.ok("status").has("yes, 2 of 2 pods")
	e.ok("diff")

	e.narrowDaemonSets("narrowed", "other", "none")
	e.refuses("install", "without the CSI node plugin")
}

func TestAnObjectThatIsBeingDeleted(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})
	for _, key := range []string{"secrets.v1./kube-system/vsphere-cloud-secret", nodePluginKey} {
		e.patch(key, `{"metadata":{"finalizers":["`+lab.Finalizer+`"]}}`)
		e.remove(key)

		e.refuses("install", "is being deleted", lab.Finalizer)
		e.refuses("diff", "is being deleted")

		if key == nodePluginKey {
			e.ok("status").
				has("vsphere-csi is not ready: DaemonSet vmware-system-csi/vsphere-csi-node is being deleted")
		}

		e.patch(key, `{"metadata":{"finalizers":null}}`)
		e.ok("install").has("created ")
	}
}
