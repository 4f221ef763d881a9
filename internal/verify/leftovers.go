package verify

import (
	"context"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

// A run shows that it is alive by renewing a Lease in its namespace. Another run watches for a renewal, and compares
// no times, since the two machines' clocks may differ.
const (
	heartbeatLease    = "verify"
	heartbeatInterval = 2 * time.Second
	// silence is how long a Lease must stay the same before its run counts as dead. It outlasts one request that
	// hangs.
	silence = 30 * time.Second
)

// startHeartbeat returns the function that ends it, and tells other runs so. A beat that fails is made up for by the
// next.
func (b *sandbox) startHeartbeat(ctx context.Context) (release func()) {
	leases := b.client.CoordinationV1().Leases(b.name)

	beat := func(holder string) {
		lease := &coordinationv1.Lease{ObjectMeta: b.meta(heartbeatLease), Spec: coordinationv1.LeaseSpec{
			HolderIdentity:       &holder,
			LeaseDurationSeconds: new(int32(silence.Seconds())),
			RenewTime:            new(metav1.NowMicro()),
		}}

		if live, err := leases.Get(ctx, heartbeatLease, metav1.GetOptions{}); err == nil {
			lease.ResourceVersion = live.ResourceVersion
			_, _ = leases.Update(ctx, lease, metav1.UpdateOptions{})
		} else {
			_, _ = leases.Create(ctx, lease, metav1.CreateOptions{})
		}
	}

	beating, stop := context.WithCancel(ctx)

	var done sync.WaitGroup

	done.Go(func() {
		for beat(driver.Tool); pause(beating, heartbeatInterval) == nil; {
			beat(driver.Tool)
		}
	})

	return func() {
		stop()
		done.Wait()
		beat("")
	}
}

// leftover is the namespace of another run, as it was first seen.
type leftover struct {
	namespace corev1.Namespace
	// lease is nil if the run had none.
	lease *coordinationv1.Lease
	seen  time.Time
}

func (l leftover) isKept() bool { return l.namespace.Annotations[keepAnnotation] != "" }

func (r *run) findLeftovers(ctx context.Context) ([]leftover, error) {
	client := r.Cluster.Client

	namespaces, err := client.CoreV1().Namespaces().List(ctx, metav1.ListOptions{LabelSelector: driver.VerifyLabel})
	if err != nil {
		return nil, client.Explain("list the namespaces", err)
	}

	var all []leftover

	for _, namespace := range namespaces.Items {
		// A tool that copies a namespace copies its labels too.
		isOfRun := namespace.Labels[driver.VerifyLabel] == namespace.Name

		switch {
		case !isOfRun || namespace.DeletionTimestamp != nil:
		case namespace.Labels[formatLabel] != formatVersion:
			r.Observer.Warn("the namespace %s is from a newer release of verify, and is left to that", namespace.Name)
		default:
			lease, err := r.heartbeatOf(ctx, namespace.Name)
			if err != nil {
				return nil, err
			}

			all = append(all, leftover{namespace: namespace, lease: lease, seen: time.Now()})
		}
	}

	return all, nil
}

func (r *run) heartbeatOf(ctx context.Context, namespace string) (*coordinationv1.Lease, error) {
	client := r.Cluster.Client
	lease, err := kube.Optional(client.CoordinationV1().Leases(namespace).Get(ctx, heartbeatLease, metav1.GetOptions{}))

	return lease, client.Explain("read the Lease in "+namespace, err)
}

// sweep clears the leftovers whose runs have ended.
func (r *run) sweep(ctx context.Context, leftovers []leftover) []*Step {
	return inParallel(leftovers, func(_ int, l leftover) []*Step {
		name := l.namespace.Name

		switch isOver, err := r.awaitSignOfLife(ctx, l); {
		case err != nil:
			return r.conclude(ctx, &Step{ID: Delete, Namespace: name}, err)
		case isOver:
			return r.territoryOf(name).clear(ctx, name)
		default:
			return nil
		}
	})
}

// awaitSignOfLife reports whether a run is over, and has left its namespace behind.
func (r *run) awaitSignOfLife(ctx context.Context, l leftover) (isOver bool, err error) {
	name := l.namespace.Name

	for {
		if exists, err := r.stillExists(ctx, name, l.namespace.UID); !exists {
			return false, err
		}

		lease, err := r.heartbeatOf(ctx, name)
		if err != nil {
			return false, err
		}

		switch lifeOf(l.lease, lease, time.Since(l.seen)) {
		case alive:
			r.Observer.Say("Another run is at work in the namespace %s, and is left alone.", name)

			return false, nil
		case over:
			return true, nil
		case uncertain:
			r.Observer.Working("Watching whether the run in %s is alive", name)
		}

		if err := pause(ctx, heartbeatInterval/4); err != nil {
			return false, err
		}
	}
}

func (r *run) stillExists(ctx context.Context, name string, uid types.UID) (bool, error) {
	namespace, err := r.Cluster.Client.Namespace(ctx, name)

	return namespace != nil && namespace.UID == uid && namespace.DeletionTimestamp == nil, err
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
