package rollout

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// nodePlugin returns the nodes of a node plugin, and an observation of it. Each character of the picture is a node, by
// its position, and shows its pod:
//
//	new and ready       +
//	old and ready       o
//	starting            .
//	crashing            x
//	without its image   i
//	ready, and restarted after a long run    r
//	ready, and restarted after a short run   f
//	no such node        _
func nodePlugin(picture string) ([]corev1.Node, []*observation) {
	o := &observation{workload: &driver.Workload{Kind: "DaemonSet", Role: driver.RoleNode}, maxUnavailable: 1}
	waitingReasons := map[rune]string{'.': "ContainerCreating", 'x': "CrashLoopBackOff", 'i': "ImagePullBackOff"}

	var nodes []corev1.Node

	for i, state := range picture {
		if state == '_' {
			continue
		}

		name := fmt.Sprint("n", i)
		nodes = append(nodes, nodeThatIs(name, corev1.ConditionTrue))
		o.readyNodes = append(o.readyNodes, name)

		e := expectation{subject: subject{kind: ofPod, node: name}, created: minute(-10)}

		switch state {
		case 'o':
			e.unmet, e.queued = "old", true
		case 'r':
			e.pod = podWith(restartedAfter(time.Hour))
		case 'f':
			e.pod = podWith(restartedAfter(time.Second))
		case '.', 'x', 'i':
			e.unmet = waitingReasons[state]
			e.pod = podWith(waitingFor(e.unmet))
		}

		o.expect(e)
	}

	return nodes, []*observation{o}
}

func podWith(container corev1.ContainerStatus) *corev1.Pod {
	pod := &corev1.Pod{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{container}}}
	pod.CreationTimestamp.Time = minute(-1)

	return pod
}

func waitingFor(reason string) corev1.ContainerStatus {
	return corev1.ContainerStatus{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}}
}

func restartedAfter(previousRun time.Duration) corev1.ContainerStatus {
	restart := metav1.NewTime(minute(-1))

	status := corev1.ContainerStatus{RestartCount: 7}
	status.State.Running = &corev1.ContainerStateRunning{StartedAt: restart}
	status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{
		StartedAt:  metav1.NewTime(restart.Add(-previousRun)),
		FinishedAt: restart,
	}

	return status
}

func TestWhatAWaitComesTo(t *testing.T) {
	type run struct {
		renews, rollback bool
		began            time.Time
	}

	var (
		elsewhere   = run{}
		renewing    = run{renews: true}
		undoing     = run{renews: true, rollback: true}
		lateAttempt = run{began: minute(-5)}
		longAttempt = run{began: minute(-15)}
		undoAttempt = run{began: minute(-15), rollback: true}
	)

	for name, c := range map[string]struct {
		run run
		// The pictures during the wait are a minute apart, and the last one repeats. The timeout is two minutes.
		before, during, want string
	}{
		"a rollout":                         {renewing, "+++", ".oo +.o ++. +++", "works at 3"},
		"a bad change":                      {renewing, "+++", "xoo", "timed out at 3"},
		"nodes leave as they are done":      {renewing, "+++++", ".oooo +.ooo _+.oo __+.o ___+. ____+", "works at 5"},
		"they leave before we see them":     {renewing, "+++++", ".oooo _.ooo __.oo ___.o ____. ____+", "works at 5"},
		"the node that is stuck leaves":     {renewing, "+++", "xoo xoo _.o _+. _++", "works at 4"},
		"a node joins, and is slow":         {renewing, "++", ".o +.. ++.", "works at 2, 1 joining"},
		"a node that joins holds it up":     {renewing, "++", "+ox", "works at 3, 1 joining, held up"},
		"only new nodes are left":           {renewing, "++", "__x", "timed out at 3"},
		"one pod was failing":               {elsewhere, "++x", "++x", "works at 0, 1 standing"},
		"one pod was starting":              {elsewhere, "++.", "++. +++", "works at 1"},
		"another pod fails as well":         {elsewhere, "++x", "x+x", "timed out at 3, 1 standing"},
		"all pods were failing":             {elsewhere, "xx", "xx", "works at 3, 2 standing"},
		"the change fixes the pod":          {renewing, "++x", "oo. .o+ +.+ +++", "works at 3"},
		"the pod holds the change up":       {renewing, "++x", "oox", "works at 3, 1 standing, held up"},
		"the pod fails in a new way":        {renewing, "++x", "ooi", "timed out at 3"},
		"a bad change meets a starting pod": {renewing, "++.", "oox", "timed out at 3"},
		"a bad change after a reboot":       {renewing, "++r", "oox", "timed out at 3"},
		"a bad change to the only pod":      {renewing, "f", "x", "timed out at 3"},
		"a pod was between two crashes":     {elsewhere, "++f", "++x", "works at 3, 1 standing"},
		"a repair that fails":               {renewing, "xx", "xx", "timed out at 3"},
		"the rollback of that repair":       {undoing, "xx", "xx", "works at 0, 2 standing"},
		"failing since before an attempt":   {lateAttempt, "++x", "++x", "works at 0, 1 standing"},
		"the rollback of an attempt":        {undoAttempt, "++x", "++x +++", "works at 1"},
		"failing since an attempt":          {longAttempt, "++x", "++x", "timed out at 3"},
	} {
		nodes, observations := nodePlugin(c.before)
		change := Change{Renews: func(driver.Role) bool { return c.run.renews }, Began: c.run.began}

		baseline := baselineOf(nodes, observations, change, minute(0))
		if c.run.rollback {
			baseline = baseline.ForRollback()
		}

		got := follow(baseline, strings.Fields(c.during))
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// follow shows a tracker one picture a minute, and describes how the wait ends.
func follow(baseline Baseline, pictures []string) string {
	rollout := newTracker(Options{Timeout: 2 * time.Minute, Baseline: baseline})

	for now := range 20 {
		_, observations := nodePlugin(pictures[min(now, len(pictures)-1)])

		status, result := rollout.update(observations, minute(now))

		switch result {
		case works:
			return fmt.Sprintf("works at %d%s", now, describeExcused(status))
		case timedOut:
			return fmt.Sprintf("timed out at %d%s", now, describeExcused(status))
		}
	}

	return "it never ends"
}

func describeExcused(status *Status) string {
	text := ""

	if len(status.Standing) > 0 {
		text += fmt.Sprintf(", %d standing", len(status.Standing))
	}

	if len(status.Joining) > 0 {
		text += fmt.Sprintf(", %d joining", len(status.Joining))
	}

	if len(status.HeldUp) > 0 {
		text += ", held up"
	}

	return text
}

func TestAStartingPodBecomesAnEstablishedFault(t *testing.T) {
	renewing := Change{Renews: func(driver.Role) bool { return true }}
	pod := podWith(waitingFor("ContainerCreating"))
	starting := expectation{subject: subject{kind: ofPod}, unmet: "starting", pod: pod}

	for notReadyFor, want := range map[time.Duration]bool{
		time.Second:                  false,
		longestBackOff:               false,
		longestBackOff + time.Second: true,
	} {
		got := renewing.isEstablished(starting, pod.CreationTimestamp.Add(notReadyFor))
		if got != want {
			t.Errorf("after %s: got %v, want %v", notReadyFor, got, want)
		}
	}
}
