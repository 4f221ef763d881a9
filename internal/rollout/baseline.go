package rollout

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/cluster"
)

// Baseline is how a driver stood before a run, so that waiting judges the run's change and nothing else.
// The zero value excuses nothing.
type Baseline struct {
	// nodes are those that had joined.
	nodes   map[string]bool
	failing map[subject]earlierFault
}

// earlierFault is an expectation that was not met before the run.
type earlierFault struct {
	// judged is true if the run must end it all the same.
	judged bool
	// lasting is true if there is no reason to think that it will end, so that it is not waited for.
	lasting bool
	// down is true if none of the workload's pods worked.
	down bool
	// couldNotPull is true if an image was the cause.
	couldNotPull bool
}

// Change is what a run is about to do to a driver.
type Change struct {
	// Live are the workloads before it. They are nil if the driver has never worked, which leaves nothing to excuse.
	Live []*cluster.Workload
	// Renews reports whether the run gives a workload new pods, and Reconfigures whether it changes their config.
	Renews       func(cluster.Role) bool
	Reconfigures bool
	// Began is when an earlier attempt at this change began, if there was one. Faults since then may be its doing.
	Began time.Time
}

// TakeBaseline looks at a driver before the first write.
func TakeBaseline(ctx context.Context, c *cluster.Client, change Change) (Baseline, error) {
	nodes, looks, err := lookAt(ctx, c, change.Live)
	if err != nil {
		return Baseline{}, err
	}

	return baselineOf(nodes, looks, change, time.Now()), nil
}

func baselineOf(nodes []corev1.Node, looks []look, change Change, now time.Time) Baseline {
	b := Baseline{nodes: map[string]bool{}, failing: map[subject]earlierFault{}}
	for _, node := range nodes {
		b.nodes[node.Name] = true
	}

	for _, l := range looks {
		failing := slices.DeleteFunc(slices.Clone(l.expectations), func(e expectation) bool { return !wasFailing(e, change.Began, now) })
		renewed := change.Renews(l.workload.Role)
		someWork := slices.ContainsFunc(l.expectations, func(e expectation) bool {
			return e.aspect == ofPod && (e.unmet == "" || e.queued)
		})

		// A run that changes a workload which is down altogether is there to repair it, and is judged by that.
		// So is one that replaces a Deployment's pods, since the new ones have nothing in common with the old.
		isRepair := !someWork && (renewed || change.Reconfigures)
		judged := isRepair || (renewed && l.workload.Kind == "Deployment")

		for _, e := range failing {
			b.add(e, earlierFault{
				judged:       judged,
				lasting:      someWork && !renewed && isBackingOff(e.pod),
				down:         !someWork,
				couldNotPull: cannotPull(e.pod),
			})
		}
	}

	return b
}

func (b Baseline) add(e expectation, fault earlierFault) {
	if !b.failing[e.subject].lasting {
		b.failing[e.subject] = fault
	}

	switch {
	case e.aspect != ofPod:
	case e.role.IsNodePlugin(): // one that does not run cannot register either
		b.failing[subject{e.role, ofOutcome, e.node}] = fault
	case e.node == "": // and a Deployment cannot finish its rollout
		b.failing[subject{e.role, ofWorkload, ""}] = fault
	}
}

// ForRollback returns the baseline for undoing the run. That is done once all is as it was, faults included.
func (b Baseline) ForRollback() Baseline {
	b.failing = maps.Clone(b.failing)
	for s, fault := range b.failing {
		// Among a Deployment's pods, the one that was failing cannot be told from those that must come back.
		b.failing[s] = earlierFault{lasting: s.node != "" || fault.down, couldNotPull: true}
	}

	return b
}

// flappingFor is the kubelet's longest pause before a restart. A pod that has restarted since may be ready by chance.
const flappingFor = 5 * time.Minute

// wasFailing reports whether an expectation was not met, and was not before began either, if that is set.
func wasFailing(e expectation, began, now time.Time) bool {
	switch {
	case e.queued:
		return false
	case !began.IsZero():
		return e.unmet != "" && !e.since.IsZero() && e.since.Before(began)
	case e.unmet == "" && e.pod != nil:
		return now.Sub(lastRestart(e.pod)) < flappingFor
	default:
		return e.unmet != ""
	}
}

func isBackingOff(pod *corev1.Pod) bool { return waitsFor(pod, "BackOff") }
func cannotPull(pod *corev1.Pod) bool   { return waitsFor(pod, "Image") }

// waitsFor reports whether a container of a pod, which may be nil, waits for a reason that has that part.
func waitsFor(pod *corev1.Pod, reason string) bool {
	return pod != nil && slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		return c.State.Waiting != nil && strings.Contains(c.State.Waiting.Reason, reason)
	})
}

// blame is how an expectation that is not met counts.
type blame int

const (
	// onRun: it is waited for, and fails the run if the time is up.
	onRun blame = iota
	// onEarlierFault: it is waited for, since the run may end it, but does not fail the run.
	onEarlierFault
	// onLastingFault: it is reported at once.
	onLastingFault
	// onNewNode: it is passed over. A node that joins meanwhile has not finished starting, or has faults of its own.
	onNewNode
)

// blameFor judges an expectation of a look.
func (b Baseline) blameFor(e expectation, l look) blame {
	// If only new nodes are left, they are all that can show whether the driver works.
	joined := e.node != "" && b.nodes != nil && !b.nodes[e.node]
	if joined && slices.ContainsFunc(l.ready, func(node string) bool { return b.nodes[node] }) {
		return onNewNode
	}

	fault, failedBefore := b.failing[e.subject]

	switch {
	case !failedBefore, fault.judged, cannotPull(e.pod) && !fault.couldNotPull:
		return onRun
	case fault.lasting:
		return onLastingFault
	default:
		return onEarlierFault
	}
}
