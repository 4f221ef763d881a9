package rollout

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// aspect is a kind of thing that a driver is expected to have.
type aspect int

const (
	// ofWorkload is for a workload as a whole, such as its number of replicas.
	ofWorkload aspect = iota
	// ofPod is a ready pod of the newest template.
	ofPod
	// ofOutcome is what the driver does for a node: its providerID, or the entry in its CSINode.
	ofOutcome
)

// subject identifies an expectation from one look to the next, and across a change of the workload's name or pods.
type subject struct {
	role   driver.Role
	aspect aspect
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
	// born is when its pod was made or, for a node's taint, the node. Otherwise it is zero.
	born time.Time
	// queued is true for a ready pod that only waits for its turn in a rollout.
	queued bool
}

// fails reports whether an expectation is not met, or is met only between two crashes.
func (e expectation) fails(now time.Time) bool {
	return (e.unmet != "" && !e.queued) || isFlapping(e.pod, now)
}

// hasFailedForLong tells a pod that is broken from one that is starting.
func (e expectation) hasFailedForLong(now time.Time) bool {
	return e.pod != nil && (isBackingOff(e.pod) || isFlapping(e.pod, now) || now.Sub(notReadySince(e.pod)) > longestBackOff)
}

// look is what one workload shows.
type look struct {
	workload     *driver.Workload
	expectations []expectation
	// ready and dead are the nodes that can run it, and would if they were Ready.
	ready, dead []string
	// allowance is how many of a DaemonSet's pods may be unavailable, and lost the dead nodes that use some of it up.
	allowance int
	lost      []string
}

func (l *look) expect(e expectation) {
	e.role = l.workload.Role
	l.expectations = append(l.expectations, e)
}
