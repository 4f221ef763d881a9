package rollout

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// observation is what one workload shows at one time.
type observation struct {
	workload     *driver.Workload
	expectations []expectation
	// pods are all that a Deployment selects.
	pods []corev1.Pod
	// readyNodes can run the workload, and notReadyNodes could if they were Ready.
	readyNodes, notReadyNodes []string
	// maxUnavailable is how many of a DaemonSet's pods may be unavailable during a rollout.
	maxUnavailable int
	// unavailableNodes are those of notReadyNodes that use some of that up.
	unavailableNodes []string
}

// newObservation finds a workload's nodes. It goes by the live object, which a webhook may have changed.
func newObservation(planned, live *driver.Workload, nodes []corev1.Node) *observation {
	o := &observation{workload: planned}

	for i := range nodes {
		node := &nodes[i]
		if !isExpectedOn(live, node) {
			continue
		}

		if kubeapi.IsNodeReady(node) {
			o.readyNodes = append(o.readyNodes, node.Name)
		} else {
			o.notReadyNodes = append(o.notReadyNodes, node.Name)
		}
	}

	if live.DeletionTimestamp != nil {
		o.waitFor("%s is being deleted", live)
	}

	return o
}

// isExpectedOn disregards taints for a Deployment: one that they keep off every node is stuck, not unverifiable.
func isExpectedOn(w *driver.Workload, node *corev1.Node) bool {
	if w.Kind == "DaemonSet" {
		return w.Targets(node)
	}

	return w.Selects(node)
}

// isVerifiable reports whether a Ready node can run the workload.
func (o *observation) isVerifiable() bool { return len(o.readyNodes) > 0 }

func (o *observation) hasWorkingPod(now time.Time) bool {
	return slices.ContainsFunc(o.expectations, func(e expectation) bool { return e.kind == ofPod && !e.isFailing(now) })
}

func (o *observation) expect(e expectation) {
	e.role = o.workload.Role
	o.expectations = append(o.expectations, e)
}

// waitFor notes what is wrong with the workload as a whole.
func (o *observation) waitFor(format string, args ...any) {
	o.expect(expectation{subject: subject{kind: ofWorkload}, unmet: fmt.Sprintf(format, args...)})
}

func (o *observation) waitForControllerManager() {
	o.waitFor("%s has not been taken up by the controller manager yet", o.workload)
}

// expectReady takes an empty node for the pod of a Deployment.
func (o *observation) expectReady(pod *corev1.Pod, node string, filter *redact.Filter) {
	e := expectation{subject: subject{kind: ofPod, node: node}, pod: pod, created: pod.CreationTimestamp.Time}

	if !kubeapi.IsPodReady(pod) {
		e.unmet = fmt.Sprintf("pod %s/%s: %s", pod.Namespace, pod.Name, filter.Line(kubeapi.WhyNotReady(pod)))
	}

	o.expect(e)
}

// expectInitialized expects the CPI to have initialized every Ready node, also those that it does not run on.
func (o *observation) expectInitialized(nodes []corev1.Node) {
	for i := range nodes {
		node := &nodes[i]
		e := expectation{subject: subject{kind: ofOutcome, node: node.Name}, created: node.CreationTimestamp.Time}

		if kubeapi.IsUninitialized(node) {
			e.unmet = fmt.Sprintf("node %s has no providerID from the CPI yet, and keeps its taint", node.Name)
		}

		switch {
		case kubeapi.IsNodeReady(node):
			o.expect(e)
		case !e.isMet() && !slices.Contains(o.notReadyNodes, node.Name):
			o.notReadyNodes = append(o.notReadyNodes, node.Name)
		}
	}
}

// expectRegistered expects the CSINode of each of a node plugin's Ready nodes to list the driver.
func (o *observation) expectRegistered(registered map[string]storagev1.CSINodeDriver) {
	for _, node := range o.readyNodes {
		e := expectation{subject: subject{kind: ofOutcome, node: node}}

		if _, ok := registered[node]; !ok {
			e.unmet = fmt.Sprintf("the CSINode of %s does not list the driver yet", node)
		}

		o.expect(e)
	}
}
