package rollout

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

// blame is how an expectation that is not met counts.
type blame int

const (
	// blameRun means that it is waited for, and fails the run if the time is up.
	blameRun blame = iota
	// blameEarlierFault means that it is waited for, since the run may end it, but does not fail the run.
	blameEarlierFault
	// blameLastingFault means that it is reported at once.
	blameLastingFault
	// blameNewNode means that it is passed over. A node that joins meanwhile has not finished starting, or has faults
	// of its own.
	blameNewNode
)

// Baseline is how a driver stood before a run, so that waiting judges the run's change and nothing else.
// The zero value excuses nothing.
type Baseline struct {
	// nodes are those that had joined.
	nodes  sets.Set[string]
	faults map[subject]earlierFault
}

// earlierFault is an expectation that was not met before the run.
type earlierFault struct {
	// inRun and inRollback are how it counts if it is still not met during each.
	inRun, inRollback blame
	// excusesImage is true if an image that cannot be pulled counts as the same fault, and not as a new one.
	excusesImage bool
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
	nodes, observations, err := observeAll(ctx, c, change.Live)
	if err != nil {
		return Baseline{}, err
	}

	return baselineOf(nodes, observations, change, time.Now()), nil
}

func baselineOf(nodes []corev1.Node, observations []*observation, change Change, now time.Time) Baseline {
	b := Baseline{nodes: sets.New[string](), faults: map[subject]earlierFault{}}

	for _, node := range nodes {
		b.nodes.Insert(node.Name)
	}

	for _, o := range observations {
		somePodWorks := o.hasWorkingPod(now)

		for _, e := range o.expectations {
			if !e.isFailing(now) {
				continue
			}

			known := faultFacts{
				isEstablished:     change.isEstablished(e, now),
				isOfOneNode:       e.node != "",
				isBackingOff:      isBackingOff(e.pod),
				somePodWorks:      somePodWorks,
				runRenewsPods:     change.Renews(e.role),
				runRewritesConfig: change.Reconfigures,
			}

			b.add(e.subject, earlierFault{
				inRun:        known.blameInRun(),
				inRollback:   known.blameInRollback(),
				excusesImage: cannotPullImage(e.pod),
			})
		}
	}

	return b
}

// isEstablished reports whether a failing expectation says anything about the cluster before the change. What an
// earlier attempt has made does not, nor does a pod that was only starting and is about to be replaced.
func (c Change) isEstablished(e expectation, now time.Time) bool {
	isResumed := !c.Began.IsZero()
	predatesAttempt := !e.created.IsZero() && e.created.Before(c.Began)

	if isResumed && !predatesAttempt {
		return false
	}

	if e.kind == ofPod && c.Renews(e.role) {
		return e.hasFailedForLong(now)
	}

	return true
}

// faultFacts decide how an expectation that already fails will count.
type faultFacts struct {
	isEstablished bool
	// isOfOneNode is false for a Deployment, among whose pods the one that was failing cannot be told from the others.
	isOfOneNode  bool
	isBackingOff bool
	// somePodWorks is true if a pod of the same workload is not failing.
	somePodWorks      bool
	runRenewsPods     bool
	runRewritesConfig bool
}

func (f faultFacts) blameInRun() blame {
	runTouchesWorkload := f.runRenewsPods || f.runRewritesConfig

	switch {
	case !f.isEstablished:
		return blameRun
	case f.runRenewsPods && !f.isOfOneNode:
		return blameRun
	case runTouchesWorkload && !f.somePodWorks:
		// The run is there to repair the workload, and is judged by that.
		return blameRun
	case f.somePodWorks && f.isBackingOff && !f.runRenewsPods:
		return blameLastingFault
	default:
		return blameEarlierFault
	}
}

func (f faultFacts) blameInRollback() blame {
	isRecognizable := f.isOfOneNode || !f.somePodWorks
	if f.isEstablished && isRecognizable {
		return blameLastingFault
	}

	return blameEarlierFault
}

// add notes a fault, and what follows from that of a pod.
func (b Baseline) add(s subject, fault earlierFault) {
	if _, ok := b.faults[s]; !ok {
		b.faults[s] = fault
	}

	if s.kind != ofPod {
		return
	}

	switch {
	case s.role.IsNodePlugin():
		// A node plugin that does not run cannot register either.
		b.faults[subject{role: s.role, kind: ofOutcome, node: s.node}] = fault
	case s.node == "":
		// A Deployment with a failing pod cannot finish its rollout.
		b.faults[subject{role: s.role, kind: ofWorkload}] = fault
	}
}

// ForRollback returns the baseline for undoing the run. That is done once all is as it was, faults included.
func (b Baseline) ForRollback() Baseline {
	faults := map[subject]earlierFault{}
	for s, fault := range b.faults {
		faults[s] = earlierFault{inRun: fault.inRollback, excusesImage: true}
	}

	return Baseline{nodes: b.nodes, faults: faults}
}

// blameFor judges one expectation. hasOldNodes is true if a node of the baseline can still run its workload.
func (b Baseline) blameFor(e expectation, hasOldNodes bool) blame {
	// If only new nodes are left, they are all that can show whether the driver works.
	isOnNewNode := e.node != "" && !b.nodes.Has(e.node)
	if isOnNewNode && hasOldNodes {
		return blameNewNode
	}

	fault, failedBefore := b.faults[e.subject]
	failsInNewWay := cannotPullImage(e.pod) && !fault.excusesImage

	if !failedBefore || failsInNewWay {
		return blameRun
	}

	return fault.inRun
}
