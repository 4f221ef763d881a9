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

func minute(n int) time.Time { return time.Date(2030, 1, 1, 0, n, 0, 0, time.UTC) }

// plugin returns a look at a node plugin, and its nodes. Each character is a node, by its position, and shows its
// pod: "+" is new and ready, "o" old and ready, "." starting, "x" crashing, and "i" without its image.
// "r" and "f" are ready, after a restart that ended a long run and a short one. With "_" there is no such node.
func plugin(picture string) ([]corev1.Node, []look) {
	l := look{workload: &driver.Workload{Kind: "DaemonSet", Role: driver.RoleNode}, allowance: 1}
	reasons := map[rune]string{'.': "ContainerCreating", 'x': "CrashLoopBackOff", 'i': "ImagePullBackOff"}

	var nodes []corev1.Node

	for i, state := range picture {
		if state == '_' {
			continue
		}

		name := fmt.Sprint("n", i)
		nodes, l.ready = append(nodes, corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}), append(l.ready, name)
		e := expectation{subject: subject{aspect: ofPod, node: name}, unmet: reasons[state], born: minute(-10)}

		switch state {
		case 'o':
			e.unmet, e.queued = "old", true
		case 'r', 'f':
			e.pod = podWith(restarted(map[rune]time.Duration{'r': time.Hour, 'f': time.Second}[state]))
		case '.', 'x', 'i':
			e.pod = podWith(corev1.ContainerStatus{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: e.unmet}}})
		}

		l.expect(e)
	}

	return nodes, []look{l}
}

func podWith(container corev1.ContainerStatus) *corev1.Pod {
	pod := &corev1.Pod{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{container}}}
	pod.CreationTimestamp.Time = minute(-1)

	return pod
}

func restarted(after time.Duration) corev1.ContainerStatus {
	at := metav1.NewTime(minute(-1))

	return corev1.ContainerStatus{
		RestartCount:         7,
		State:                corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: at}},
		LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{StartedAt: metav1.NewTime(at.Add(-after)), FinishedAt: at}},
	}
}

func TestWhatAWaitComesTo(t *testing.T) {
	type run struct {
		renews, rollback bool
		began            time.Time
	}

	var (
		elsewhere = run{}
		renewing  = run{renews: true}
	)

	for name, c := range map[string]struct {
		run run
		// looks are a minute apart, and the last one repeats. The timeout is two minutes.
		before, looks, want string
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
		"the pod now fails in a new way":    {renewing, "++x", "ooi", "timed out at 3"},
		"a bad change meets a starting pod": {renewing, "++.", "oox", "timed out at 3"},
		"a bad change after a reboot":       {renewing, "++r", "oox", "timed out at 3"},
		"a bad change to the only pod":      {renewing, "f", "x", "timed out at 3"},
		"a pod was between two crashes":     {elsewhere, "++f", "++x", "works at 3, 1 standing"},
		"a repair that fails":               {renewing, "xx", "xx", "timed out at 3"},
		"the rollback of that repair":       {run{renews: true, rollback: true}, "xx", "xx", "works at 0, 2 standing"},
		"failing since before an attempt":   {run{began: minute(-5)}, "++x", "++x", "works at 0, 1 standing"},
		"the rollback of an attempt":        {run{began: minute(-15), rollback: true}, "++x", "++x +++", "works at 1"},
		"failing since an attempt":          {run{began: minute(-15)}, "++x", "++x", "timed out at 3"},
	} {
		nodes, looks := plugin(c.before)
		change := Change{Renews: func(driver.Role) bool { return c.run.renews }, Began: c.run.began}

		baseline := baselineOf(nodes, looks, change, minute(0))
		if c.run.rollback {
			baseline = baseline.ForRollback()
		}

		if got := follow(baseline, strings.Fields(c.looks)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func follow(baseline Baseline, pictures []string) string {
	w := newWatch(Options{Timeout: 2 * time.Minute, Baseline: baseline})

	for now := range 20 {
		_, looks := plugin(pictures[min(now, len(pictures)-1)])

		status, verdict := w.see(looks, minute(now))
		if verdict == pending {
			continue
		}

		text := fmt.Sprintf("%s at %d", map[bool]string{true: "works", false: "timed out"}[verdict == works], now)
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

	return "it never ends"
}
