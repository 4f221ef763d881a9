package verify

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/sleep"
)

// leftover is the territory of another run.
type leftover struct {
	*territory

	isKept bool
	// first is its Lease as it was at firstSeen. It is nil if there was none.
	first     *coordinationv1.Lease
	firstSeen time.Time
}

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
			l := leftover{territory: r.territoryOf(namespace.Name), isKept: namespace.Annotations[keepAnnotation] != ""}

			l.first, err = l.heartbeat(ctx)
			if err != nil {
				return nil, err
			}

			l.firstSeen = time.Now()
			all = append(all, l)
		}
	}

	return all, nil
}

// sweep clears the leftovers whose runs have ended.
func (r *run) sweep(ctx context.Context, leftovers []leftover) []*Step {
	return inParallel(leftovers, func(_ int, l leftover) []*Step {
		release, err := l.takeOver(ctx)
		if err != nil {
			return r.conclude(ctx, &Step{ID: Delete, Namespace: l.name}, err)
		}

		if release == nil {
			return nil
		}
		defer release()

		return l.clear(ctx, l.name)
	})
}

// takeOver occupies the territory once its run is over. It returns nil if someone is at work there, or it is gone.
func (l leftover) takeOver(ctx context.Context) (release func(), err error) {
	for {
		namespace, err := l.client.Namespace(ctx, l.name)
		if namespace == nil || namespace.DeletionTimestamp != nil {
			return nil, err
		}

		lease, err := l.heartbeat(ctx)
		if err != nil {
			return nil, err
		}

		switch lifeOf(l.first, lease, time.Since(l.firstSeen)) {
		case alive:
			l.Observer.Say("Another run is at work in the namespace %s, and is left alone.", l.name)

			return nil, nil
		case over:
			release, err := l.occupy(ctx, lease)
			if !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) {
				return release, err
			}
		case uncertain:
			l.Observer.Working("Watching whether the run in %s is alive", l.name)
		}

		if err := sleep.For(ctx, heartbeatInterval/4); err != nil {
			return nil, err
		}
	}
}
