package rollout

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Status is how a driver stands at one time.
type Status struct {
	// Done counts the pods and outcomes that are as they should be. Waiting describes the others.
	Done    int
	Waiting []string
	// Standing describes the faults that were there before the run, and are not waited for.
	Standing []string
	// Joining describes what is not yet in place on the nodes that have joined since, which are not waited for either.
	Joining []string
	// Unverified names the workloads that no Ready node can run.
	Unverified []string
	// NotReady lists the targeted nodes that are not waited for.
	NotReady []string
	// HeldUp explains each rollout that a dead or a failing node keeps from finishing.
	HeldUp []string

	// met counts the expectations behind Done.
	met map[subject]int
	// awaited are the subjects, and stuckPods the pods, behind Waiting.
	awaited   sets.Set[subject]
	stuckPods []*corev1.Pod
	// restarts counts those of each pod's containers, and lastRestart is when one last did.
	restarts    map[types.UID]int32
	lastRestart time.Time
}

// waitPhase says whether the faults that are not the run's doing are still waited for.
type waitPhase int

const (
	beforeTimeout waitPhase = iota
	afterTimeout
)

// excuses reports whether an unmet expectation is left as it is, and not waited for.
func (p waitPhase) excuses(b blame) bool {
	if p == afterTimeout {
		return b != blameRun
	}

	return b == blameLastingFault
}

// judge sums observations up.
func (b Baseline) judge(observations []*observation, phase waitPhase) *Status {
	s := &Status{met: map[subject]int{}, awaited: sets.New[subject](), restarts: map[types.UID]int32{}}

	for _, o := range observations {
		s.addObservation(o, b, phase)
	}

	slices.Sort(s.NotReady)
	s.NotReady = slices.Compact(s.NotReady)

	return s
}

func (s *Status) addObservation(o *observation, baseline Baseline, phase waitPhase) {
	s.NotReady = append(s.NotReady, o.notReadyNodes...)

	if !o.isVerifiable() {
		s.Unverified = append(s.Unverified, o.workload.String())
	}

	var queued []expectation

	// blockingNodes are those whose pods will not become available.
	blockingNodes := slices.Clone(o.unavailableNodes)
	hasOldNodes := baseline.nodes.HasAny(o.readyNodes...)

	for _, e := range o.expectations {
		if e.queued {
			queued = append(queued, e)

			continue
		}

		blamed := baseline.blameFor(e, hasOldNodes)
		s.addExpectation(e, blamed, phase)

		if e.kind == ofPod && !e.isMet() && phase.excuses(blamed) {
			blockingNodes = append(blockingNodes, e.node)
		}
	}

	// A DaemonSet's old pods are waited for, unless the blocking nodes have used up its maxUnavailable.
	if len(queued) > 0 && len(blockingNodes) >= o.maxUnavailable {
		s.HeldUp = append(s.HeldUp, describeHoldUp(o, blockingNodes[0], len(queued)))

		return
	}

	for _, e := range queued {
		s.addExpectation(e, blameRun, phase)
	}
}

func (s *Status) addExpectation(e expectation, blamed blame, phase waitPhase) {
	switch {
	case blamed == blameNewNode:
		if !e.isMet() {
			s.Joining = append(s.Joining, e.unmet)
		}
	case e.isMet():
		s.Done++
		s.met[e.subject]++
	case phase.excuses(blamed):
		s.Standing = append(s.Standing, e.unmet)
	default:
		s.Waiting = append(s.Waiting, e.unmet)
		s.awaited.Insert(e.subject)

		if e.pod != nil {
			s.stuckPods = append(s.stuckPods, e.pod)
		}
	}

	if e.pod != nil && blamed == blameRun {
		s.addRestarts(e.pod)
	}
}

func (s *Status) addRestarts(pod *corev1.Pod) {
	for _, container := range pod.Status.ContainerStatuses {
		s.restarts[pod.UID] += container.RestartCount

		running := container.State.Running
		if running != nil && container.RestartCount > 0 && running.StartedAt.After(s.lastRestart) {
			s.lastRestart = running.StartedAt.Time
		}
	}
}

func describeHoldUp(o *observation, blockingNode string, oldPods int) string {
	cause, until := "the failing pod on node "+blockingNode, "that pod is ready or its node is deleted"
	if len(o.unavailableNodes) > 0 {
		cause, until = "the NotReady node "+blockingNode, "that node is back or deleted"
	}

	return fmt.Sprintf("%s holds up the rollout of %s, so %d Ready nodes still run the old pod; it goes on once %s",
		cause, o.workload, oldPods, until)
}
