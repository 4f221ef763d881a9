package driver

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/profiles"
)

func TestJudgeSyncers(t *testing.T) {
	const (
		refusal = `failed to create new client with err: Post "https://vc:443/sdk": ` +
			"tls: FIPS 140-3 requires the use of Extended Master Secret"
		login = "New session ID for 'VSPHERE.LOCAL\\k8s' = 52a1"
		other = "stopped leading. disconnecting vc session"
	)
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

	up := func(since time.Duration, restarts int32, log ...string) SyncerRun {
		running := &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(now.Add(-since))}
		status := corev1.ContainerStatus{RestartCount: restarts, State: corev1.ContainerState{Running: running}}

		return SyncerRun{Status: status, Log: log}
	}
	down := func(log ...string) SyncerRun {
		return SyncerRun{Status: corev1.ContainerStatus{RestartCount: 4}, Log: log}
	}

	for name, c := range map[string]struct {
		runs []SyncerRun
		want profiles.SyncerState
	}{
		"no pod":                           {nil, profiles.SyncerUnknown},
		"never restarted":                  {[]SyncerRun{up(time.Hour, 0)}, profiles.SyncerRunning},
		"crash loop":                       {[]SyncerRun{down(refusal, other)}, profiles.SyncerRefused},
		"up between two crashes":           {[]SyncerRun{up(time.Second, 4, refusal)}, profiles.SyncerRefused},
		"about to exit for the first time": {[]SyncerRun{up(time.Second, 0, refusal)}, profiles.SyncerRefused},
		"only the leader has tried":        {[]SyncerRun{up(time.Hour, 0), down(refusal)}, profiles.SyncerRefused},
		"only the second vCenter":          {[]SyncerRun{down(login, refusal)}, profiles.SyncerRefused},
		"restarting for another reason":    {[]SyncerRun{down(login, other)}, profiles.SyncerUnknown},
		"restarting with no log to read":   {[]SyncerRun{down()}, profiles.SyncerUnknown},
		"logged in since":                  {[]SyncerRun{up(time.Second, 4, refusal, login)}, profiles.SyncerRunning},
		"the new leader has logged in":     {[]SyncerRun{down(refusal), up(0, 4, login)}, profiles.SyncerRunning},
		"refused long ago, and up since":   {[]SyncerRun{up(time.Hour, 4, refusal)}, profiles.SyncerRunning},
	} {
		runs := map[string]SyncerRun{}
		for i, run := range c.runs {
			runs[fmt.Sprint("pod-", i)] = run
		}

		if got := JudgeSyncers(runs, now); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSyncerRunsLeaveOutOtherVersionsAndDeletedPods(t *testing.T) {
	pod := func(name, tag string) corev1.Pod {
		return corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec: corev1.PodSpec{
				Containers: []corev1.Container{{Name: "vsphere-syncer", Image: "syncer:" + tag}},
			},
			Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Name: "vsphere-syncer"}}},
		}
	}
	current, old, deleted := pod("current", "v3.7.3"), pod("old", "v3.5.1"), pod("deleted", "v3.7.3")
	deleted.DeletionTimestamp = &metav1.Time{}

	controller := &Workload{Pod: corev1.PodTemplateSpec{Spec: current.Spec}}
	runs := SyncerRuns(controller, []corev1.Pod{current, old, deleted})

	if _, found := runs["current"]; !found || len(runs) != 1 {
		t.Errorf("got %v", runs)
	}
}
