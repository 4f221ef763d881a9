package rollout

import (
	"slices"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestMayBeHeldBy(t *testing.T) {
	byPodName, byRandomName := election{holderIsPodName: true}, election{}

	pod := podOn("node", "new")
	pod.CreationTimestamp = metav1.NewTime(minute(0))

	for name, c := range map[string]struct {
		election election
		lease    *coordinationv1.Lease
		want     bool
	}{
		"by the pod's name":                {byPodName, attacherLease("new", minute(1)), true},
		"by another pod's name":            {byPodName, attacherLease("old", minute(1)), false},
		"by a random name, since the pod":  {byRandomName, attacherLease("1-8081", minute(1)), true},
		"by a random name, before the pod": {byRandomName, attacherLease("1-8081", minute(-1)), false},
		"by nobody":                        {byRandomName, attacherLease("", minute(1)), false},
	} {
		got := c.election.mayBeHeldBy(c.lease, podList(pod))
		if got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestTakeoverDeadline(t *testing.T) {
	usual, slow := corev1.Container{}, corev1.Container{Args: []string{"--leader-election-retry-period=30s"}}
	renewed := minute(0)

	for name, c := range map[string]struct {
		holder    string
		container corev1.Container
		// started and want count from the last renewal.
		started, want time.Duration
	}{
		"a free Lease":          {"", usual, -time.Minute, 11 * time.Second},
		"a dead holder":         {"old", usual, -time.Minute, 142 * time.Second},
		"a holder long dead":    {"old", usual, time.Hour, time.Hour + 142*time.Second},
		"with a longer pause":   {"old", slow, 0, 252 * time.Second},
		"free, with that pause": {"", slow, 0, 66 * time.Second},
	} {
		got := takeoverDeadline(attacherLease(c.holder, renewed), c.container, renewed.Add(c.started)).Sub(renewed)
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestVacancies(t *testing.T) {
	successor := ready(podOn("alive", "new"))
	successor.Status.ContainerStatuses = []corev1.ContainerStatus{{
		Name:  "csi-attacher",
		State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(minute(0))}},
	}}

	left := func(d time.Duration) []Vacancy { return []Vacancy{{Container: "csi-attacher", Left: d}} }

	for name, c := range map[string]struct {
		holder string
		pod    *corev1.Pod
		now    time.Time
		want   []Vacancy
	}{
		"the pod has the Lease":       {"new", successor, minute(1), nil},
		"no pod is ready":             {"old", podOn("alive", "new"), minute(1), nil},
		"the Lease must run out":      {"old", successor, minute(1), left(82 * time.Second)},
		"it should have been by then": {"old", successor, minute(3), left(-38 * time.Second)},
	} {
		leases := electionLeases{attacherElection(): attacherLease(c.holder, minute(0))}

		got := vacanciesOf(csiController(), leases, podList(c.pod), c.now)
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
