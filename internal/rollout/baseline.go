package rollout

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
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
	// inRun and inRollback are how it counts if it is still not met during each.
	inRun, inRollback blame
	// couldNotPull is true if an image was the cause.
	couldNotPull bool
}

// Change is what a run is about to do to a driver.
type Change struct {
	// Live are the workloads before it. They are nil if the driver has never worked, which leaves nothing to excuse.
	Live []*driver.Workload
	// Renews reports whether the run gives a workload new pods, and Reconfigures whether it changes their config.
	Renews       func(driver.Role) bool
	Reconfigures bool
	// Began is when an earlier attempt at this change began, if there was one. Faults since then may be its doing.
	Began time.Time
}

// TakeBaseline looks at a driver before the first write.
func TakeBaseline(ctx context.Context, c *kube.Client, change Change) (Baseline, error) {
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
		someWork := slices.ContainsFunc(l.expectations, func(e expectation) bool { return e.aspect == ofPod && !e.fails(now) })

		for _, e := range l.expectations {
			if e.fails(now) {
				b.add(e, change.faultOf(e, someWork, now))
			}
		}
	}

	return b
}

// faultOf decides how an expectation that already fails will count. someWork is true if a pod of its workload does not.
func (c Change) faultOf(e expectation, someWork bool, now time.Time) earlierFault {
	renewed := c.Renews(e.role)
	ofOneNode := e.node != ""

	// What an earlier attempt has made, or what was only starting, says nothing about the cluster before the change.
	resumed := !c.Began.IsZero()
	fromAttempt := resumed && (e.born.IsZero() || !e.born.Before(c.Began))
	unproven := fromAttempt || (renewed && e.aspect == ofPod && !e.hasFailedForLong(now))

	// Among a Deployment's pods, the one that was failing cannot be told from the others.
	fault := earlierFault{inRun: onEarlierFault, inRollback: onEarlierFault, couldNotPull: cannotPull(e.pod)}
	if !unproven && (ofOneNode || !someWork) {
		fault.inRollback = onLastingFault
	}

	switch {
	case unproven, renewed && !ofOneNode:
		fault.inRun = onRun
	case !someWork && (renewed || c.Reconfigures): // the run is there to repair the workload, and is judged by that
		fault.inRun = onRun
	case someWork && !renewed && isBackingOff(e.pod):
		fault.inRun = onLastingFault
	}

	return fault
}

func (b Baseline) add(e expectation, fault earlierFault) {
	if _, known := b.failing[e.subject]; !known {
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
		b.failing[s] = earlierFault{inRun: fault.inRollback, couldNotPull: true}
	}

	return b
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
	if !failedBefore || (cannotPull(e.pod) && !fault.couldNotPull) {
		return onRun
	}

	return fault.inRun
}
