package collect

import (
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestOnlyAFreshLeaseShowsAnotherSnapshotController(t *testing.T) {
	now := time.Now()

	for name, c := range map[string]struct {
		holder string
		age    time.Duration
		want   bool
	}{
		"another's":             {"snapshot-controller-7d9f-abcde", 5 * time.Second, true},
		"one that is long gone": {"snapshot-controller-7d9f-abcde", time.Hour, false},
		"ours":                  {"vsphere-snapshot-controller-7d9f-abcde", 5 * time.Second, false},
		"given back":            {"", 5 * time.Second, false},
	} {
		renewed := metav1.NewMicroTime(now.Add(-c.age))

		lease := coordinationv1.LeaseSpec{HolderIdentity: &c.holder, RenewTime: &renewed}
		if got := isHeldByOther(lease, now); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
