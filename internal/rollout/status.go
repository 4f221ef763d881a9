package rollout

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Status is one look at a driver.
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

	// met counts the expectations behind Done. awaited are the subjects, and stuck the pods, behind Waiting.
	met     map[subject]int
	awaited map[subject]bool
	stuck   []corev1.Pod
	// restarts counts those of each pod's containers, and lastRestart is when one last did.
	restarts    map[types.UID]int32
	lastRestart time.Time
}

// judge sums looks up. Once the time is up, it no longer waits for what is not the run's doing.
func (b Baseline) judge(looks []look, timeIsUp bool) *Status {
	s := &Status{met: map[subject]int{}, awaited: map[subject]bool{}, restarts: map[types.UID]int32{}}

	for _, l := range looks {
		s.NotReady = append(s.NotReady, l.dead...)
		if len(l.ready) == 0 {
			s.Unverified = append(s.Unverified, l.workload.String())
		}

		var queued []expectation
		blockers := slices.Clone(l.lost)

		for _, e := range l.expectations {
			blame := b.blameFor(e, l)
			givenUp := blame == onLastingFault || (timeIsUp && blame != onRun)

			if e.queued {
				queued = append(queued, e)
				continue
			}

			if e.unmet != "" && e.aspect == ofPod && givenUp {
				blockers = append(blockers, e.node)
			}

			s.count(e, blame, givenUp)
		}

		s.countQueue(l, queued, blockers)
	}

	slices.Sort(s.NotReady)
	s.NotReady = slices.Compact(s.NotReady)

	return s
}

func (s *Status) count(e expectation, blame blame, givenUp bool) {
	switch {
	case blame == onNewNode:
		if e.unmet != "" {
			s.Joining = append(s.Joining, e.unmet)
		}

		return
	case e.unmet == "":
		s.Done++
		s.met[e.subject]++
	case givenUp:
		s.Standing = append(s.Standing, e.unmet)
	default:
		s.Waiting, s.awaited[e.subject] = append(s.Waiting, e.unmet), true

		if e.pod != nil {
			s.stuck = append(s.stuck, *e.pod)
		}
	}

	if e.pod == nil || blame != onRun {
		return
	}

	for _, container := range e.pod.Status.ContainerStatuses {
		s.restarts[e.pod.UID] += container.RestartCount
	}
	if last := lastRestart(e.pod); last.After(s.lastRestart) {
		s.lastRestart = last
	}
}

// countQueue waits for the old pods of a DaemonSet, unless the nodes of pods that will not become available have
// used up the rollout's allowance.
func (s *Status) countQueue(l look, queued []expectation, blockers []string) {
	if len(queued) == 0 {
		return
	}

	if len(blockers) < l.allowance {
		for _, e := range queued {
			s.count(e, onRun, false)
		}

		return
	}

	cause, until := "the failing pod on node "+blockers[0], "that pod is ready or its node is deleted"
	if len(l.lost) > 0 {
		cause, until = "the NotReady node "+blockers[0], "that node is back or deleted"
	}

	s.HeldUp = append(s.HeldUp, fmt.Sprintf("%s holds up the rollout of %s, so %d Ready nodes still run the old pod; it goes on once %s",
		cause, l.workload, len(queued), until))
}
