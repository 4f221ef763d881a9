package rollout

import (
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

func TestHaveSurelyEnded(t *testing.T) {
	old, other, successor := podOn("alive", "old"), podOn("alive", "other"), podOn("alive", "new")

	onHostNetwork := podOn("alive", "old")
	onHostNetwork.Spec.HostNetwork = true

	for name, c := range map[string]struct {
		old, current []corev1.Pod
		want         bool
	}{
		"its kubelet has removed it": {podList(old), podList(successor), true},
		"it was never scheduled":     {podList(podOn("", "old")), podList(successor), true},
		"it is still there":          {podList(old), podList(old), false},
		"one of two is still there":  {podList(old, other), podList(other), false},
		"its node is lost":           {podList(podOn("lost", "old")), podList(successor), false},
		"its node has been deleted":  {podList(podOn("gone", "old")), podList(successor), false},
		"it has its node's name":     {podList(onHostNetwork), podList(successor), false},
	} {
		got := haveSurelyEnded(c.old, c.current, aliveAndLost())
		if got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestIsOldHolder(t *testing.T) {
	h := &Handover{
		oldPods:    podList(podOn("alive", "old")),
		oldHolders: map[election]string{attacherElection(): "random-name"},
	}

	for holder, want := range map[string]bool{"old": true, "random-name": true, "new": false, "": false} {
		got := h.isOldHolder(attacherElection(), holder)
		if got != want {
			t.Errorf("%q: got %v", holder, got)
		}
	}
}

func TestHandoverTiming(t *testing.T) {
	const never = time.Hour

	for name, c := range map[string]struct {
		oldNode string
		// The old pod goes at goneAt. Its successor takes the Lease at takenAt, whether that is free or not.
		goneAt, takenAt time.Duration

		wantEnd    time.Duration
		wantHolder string
	}{
		"the successor takes the freed Lease": {"alive", 30 * time.Second, 36 * time.Second, 36 * time.Second, "new"},
		"it is slow to":                       {"alive", 30 * time.Second, never, 30*time.Second + takeoverTimeout, ""},
		"it has the Lease already":            {"alive", 30 * time.Second, time.Second, 30 * time.Second, "new"},
		"the old pod does not end":            {"alive", never, never, shutdownTimeout, "old"},
		"the old pod's node is lost":          {"lost", never, never, 0, "old"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx := t.Context()
				cluster := newFakeCluster(t, terminating(podOn(c.oldNode, "old")), attacherLease("old", time.Now()))
				leases := cluster.CoordinationV1().Leases(testNamespace)

				handover, err := beginHandover(ctx, cluster.client, []*driver.Workload{csiController()})
				if err != nil {
					t.Fatal(err)
				}

				cluster.at(c.goneAt, func() error {
					return cluster.CoreV1().Pods(testNamespace).Delete(ctx, "old", metav1.DeleteOptions{})
				})
				cluster.at(c.takenAt, func() error {
					_, err := leases.Update(ctx, attacherLease("new", time.Now()), metav1.UpdateOptions{})

					return err
				})

				if err := handover.Finish(ctx, csiController()); err != nil {
					t.Fatal(err)
				}

				cluster.requireElapsed(c.wantEnd)

				lease, err := leases.Get(ctx, attacherElection().lease, metav1.GetOptions{})
				if err != nil {
					t.Fatal(err)
				}

				if kubeapi.LeaseHolder(lease) != c.wantHolder {
					t.Errorf("the holder is %q, want %q", kubeapi.LeaseHolder(lease), c.wantHolder)
				}
			})
		})
	}
}
