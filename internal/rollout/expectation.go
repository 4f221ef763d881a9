package rollout

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// expectationKind is a kind of thing that a driver is expected to have.
type expectationKind int

const (
	// ofWorkload is for a workload as a whole, such as its number of replicas.
	ofWorkload expectationKind = iota
	// ofPod is a ready pod of the newest template.
	ofPod
	// ofOutcome is what the driver does for a node: its providerID, or the entry in its CSINode.
	ofOutcome
)

// subject identifies an expectation from one observation to the next, and across a change of the workload's name or
// pods.
type subject struct {
	role driver.Role
	kind expectationKind
	// node is empty for a Deployment, whose pods are interchangeable.
	node string
}

// expectation is one thing that should hold.
type expectation struct {
	subject

	// unmet says what is wrong. It is empty if the expectation is met.
	unmet string
	// pod is the one that it is about, if there is one.
	pod *corev1.Pod
	// created is when its pod was made or, for a node's taint, the node. Otherwise it is zero.
	created time.Time
	// queued is true for a ready pod that only waits for its turn in a rollout.
	queued bool
}

func (e expectation) isMet() bool { return e.unmet == "" }

// isFailing reports whether an expectation is not met, or is met only between two crashes.
func (e expectation) isFailing(now time.Time) bool {
	if isFlapping(e.pod, now) {
		return true
	}

	return !e.isMet() && !e.queued
}

// hasFailedForLong tells a pod that is broken from one that is starting.
func (e expectation) hasFailedForLong(now time.Time) bool {
	if e.pod == nil {
		return false
	}

	return isBackingOff(e.pod) || isFlapping(e.pod, now) || now.Sub(notReadySince(e.pod)) > longestBackOff
}
