package release

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/internal/sleep"
)

func othersLease(resourceVersion string) *coordinationv1.Lease {
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       metav1.NamespaceSystem,
			Name:            LockName,
			ResourceVersion: resourceVersion,
		},
		Spec: coordinationv1.LeaseSpec{HolderIdentity: new("other"), LeaseDurationSeconds: new(int32(20))},
	}
}

func TestJudgeLock(t *testing.T) {
	for name, c := range map[string]struct {
		current *coordinationv1.Lease
		watched time.Duration
		want    lockState
	}{
		"it is gone":                  {nil, time.Second, lockFree},
		"it has been renewed":         {othersLease("2"), time.Second, lockAlive},
		"it has been renewed at last": {othersLease("2"), time.Hour, lockAlive},
		"it still may be":             {othersLease("1"), 19 * time.Second, lockUndecided},
		"its duration has passed":     {othersLease("1"), 20 * time.Second, lockAbandoned},
	} {
		requireEqual(t, name, judgeLock(othersLease("1"), c.current, c.watched), c.want)
	}
}

func TestRefuseChangedRecords(t *testing.T) {
	record := func(name, resourceVersion string) corev1.Secret {
		return corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: resourceVersion}}
	}

	for name, c := range map[string]struct {
		current []corev1.Secret
		want    string
	}{
		"the same": {[]corev1.Secret{record("v1", "1")}, ""},
		"edited":   {[]corev1.Secret{record("v1", "2")}, "another run"},
		"one more": {[]corev1.Secret{record("v1", "1"), record("v2", "2")}, "another run"},
		"deleted":  {nil, "another run"},
	} {
		requireRefusal(t, name, refuseChangedRecords([]corev1.Secret{record("v1", "1")}, c.current), c.want)
	}
}

// lockScenario is what happens around a run that writes for a minute. A time of zero means never.
type lockScenario struct {
	// otherHolds is true if another run has the lock at the start.
	otherHolds bool
	// Another run writes the Lease at otherWritesAt, and deletes it at otherDeletesAt.
	otherWritesAt, otherDeletesAt time.Duration
	// The Lease cannot be read from outageFrom until outageUntil.
	outageFrom, outageUntil time.Duration
}

// start returns a fake cluster in which the scenario plays. It is called in a synctest bubble.
func (s lockScenario) start(t *testing.T) *fake.Clientset {
	t.Helper()

	start := time.Now()

	clientset := fake.NewSimpleClientset()
	if s.otherHolds {
		clientset = fake.NewSimpleClientset(othersLease("1"))
	}

	clientset.PrependReactor("get", "leases", func(clienttesting.Action) (bool, runtime.Object, error) {
		elapsed := time.Since(start)

		return elapsed >= s.outageFrom && elapsed < s.outageUntil, nil, errors.New("connection refused")
	})

	leases := clientset.CoordinationV1().Leases(metav1.NamespaceSystem)

	if s.otherWritesAt > 0 {
		time.AfterFunc(s.otherWritesAt, func() {
			_, err := leases.Update(t.Context(), othersLease("2"), metav1.UpdateOptions{})
			requireEqual(t, "the other run's write", err, nil)
		})
	}

	if s.otherDeletesAt > 0 {
		time.AfterFunc(s.otherDeletesAt, func() {
			err := leases.Delete(t.Context(), LockName, metav1.DeleteOptions{})
			requireEqual(t, "the other run's deletion", err, nil)
		})
	}

	return clientset
}

func TestLockedTiming(t *testing.T) {
	const (
		second = time.Second
		// betweenPolls keeps an event from coinciding with a look at the Lease, which comes a moment later.
		betweenPolls = time.Millisecond
	)

	for name, c := range map[string]struct {
		scenario lockScenario

		wantEnd       time.Duration
		wantErr       string
		wantLeaseLeft bool
	}{
		"the lock is free":    {wantEnd: 60 * second},
		"its holder has died": {scenario: lockScenario{otherHolds: true}, wantEnd: 80 * second},
		"its holder finishes": {
			scenario: lockScenario{otherHolds: true, otherDeletesAt: second - betweenPolls},
			wantEnd:  61 * second,
		},
		"a short outage": {
			scenario: lockScenario{outageFrom: 11 * second, outageUntil: 23 * second},
			wantEnd:  60 * second,
		},
		"its holder is alive": {
			scenario:      lockScenario{otherHolds: true, otherWritesAt: 2*second - betweenPolls},
			wantEnd:       2 * second,
			wantErr:       "another run (other) is changing this cluster",
			wantLeaseLeft: true,
		},
		"another run takes it from us": {
			scenario:      lockScenario{otherWritesAt: 11 * second},
			wantEnd:       12 * second,
			wantErr:       errLockLost.Error(),
			wantLeaseLeft: true,
		},
		"a long outage stops the run before another could take over": {
			scenario:      lockScenario{outageFrom: 11 * second, outageUntil: time.Hour},
			wantEnd:       25 * second,
			wantErr:       errLockLost.Error(),
			wantLeaseLeft: true,
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			clientset := c.scenario.start(t)
			client := &kube.Client{Interface: clientset, Filter: &redact.Filter{}}

			write := func(ctx context.Context) error {
				_ = sleep.For(ctx, time.Minute)

				return ctx.Err()
			}

			message := ""
			if err := Locked(t.Context(), client, nil, func(string) {}, write); err != nil {
				message = err.Error()
			}

			requireText(t, name, message, c.wantErr)
			requireEqual(t, name, time.Since(start), c.wantEnd)

			resource := coordinationv1.SchemeGroupVersion.WithResource("leases")
			_, err := clientset.Tracker().Get(resource, metav1.NamespaceSystem, LockName)
			requireEqual(t, name+": the Lease is left", err == nil, c.wantLeaseLeft)
		})
	}
}
