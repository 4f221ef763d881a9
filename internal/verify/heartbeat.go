package verify

import (
	"context"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/sleep"
)

// Whoever works in a territory renews a Lease there. Another run watches for a renewal, and compares no times, since
// the two machines' clocks may differ.
const (
	heartbeatLease    = "verify"
	heartbeatInterval = 2 * time.Second
	// silence is how long a Lease must stay the same before its run counts as dead. It outlasts one request that
	// hangs.
	silence = 30 * time.Second
)

// occupy takes the territory's Lease, and renews it until release is called. last is the Lease as it was last seen,
// or nil. If someone else has written it since, the error is a conflict, or says that it exists.
func (t *territory) occupy(ctx context.Context, last *coordinationv1.Lease) (release func(), err error) {
	ctx = context.WithoutCancel(ctx)

	if err := t.beat(ctx, last, driver.Tool); err != nil {
		return nil, t.client.Explain("write the Lease in "+t.name, err)
	}

	// A beat that fails is made up for by the next.
	renew := func(holder string) {
		if live, err := t.heartbeat(ctx); err == nil {
			_ = t.beat(ctx, live, holder)
		}
	}

	beating, stop := context.WithCancel(ctx)

	var done sync.WaitGroup

	done.Go(func() {
		for sleep.For(beating, heartbeatInterval) == nil {
			renew(driver.Tool)
		}
	})

	return func() {
		stop()
		done.Wait()
		renew("")
	}, nil
}

func (t *territory) beat(ctx context.Context, last *coordinationv1.Lease, holder string) (err error) {
	lease := &coordinationv1.Lease{ObjectMeta: t.meta(heartbeatLease), Spec: coordinationv1.LeaseSpec{
		HolderIdentity:       &holder,
		LeaseDurationSeconds: new(int32(silence.Seconds())),
		RenewTime:            new(metav1.NowMicro()),
	}}

	if leases := t.client.CoordinationV1().Leases(t.name); last == nil {
		_, err = leases.Create(ctx, lease, metav1.CreateOptions{})
	} else {
		lease.ResourceVersion = last.ResourceVersion
		_, err = leases.Update(ctx, lease, metav1.UpdateOptions{})
	}

	return err
}

// heartbeat returns the territory's Lease, or nil.
func (t *territory) heartbeat(ctx context.Context) (*coordinationv1.Lease, error) {
	lease, err := kube.Optional(t.client.CoordinationV1().Leases(t.name).Get(ctx, heartbeatLease, metav1.GetOptions{}))

	return lease, t.client.Explain("read the Lease in "+t.name, err)
}

type life int

const (
	uncertain life = iota
	alive
	over
)

// lifeOf judges a run by its Lease as it was first seen, and as it is some time later. Either may be nil.
func lifeOf(first, now *coordinationv1.Lease, watched time.Duration) life {
	limit := silence
	if now != nil {
		limit = time.Duration(ptr.Deref(now.Spec.LeaseDurationSeconds, 0)) * time.Second
	}

	switch {
	case now != nil && ptr.Deref(now.Spec.HolderIdentity, "") == "":
		return over
	case now != nil && (first == nil || first.ResourceVersion != now.ResourceVersion):
		return alive
	case watched >= limit:
		return over
	default:
		return uncertain
	}
}
