package release

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/kube"
)

// LockName is the Lease in kube-system that a run holds while it writes.
const LockName = "vsphere-install"

const (
	leaseDuration = 20 * time.Second
	renewEvery    = 2 * time.Second
	watchEvery    = 250 * time.Millisecond
)

func leases(c *kube.Client) coordinationclient.LeaseInterface {
	return c.CoordinationV1().Leases(metav1.NamespaceSystem)
}

func (a *api) locked(ctx context.Context) (bool, error) {
	lease, err := kube.Optional(leases(a.Client).Get(ctx, LockName, metav1.GetOptions{}))
	return lease != nil, a.Explain("look for another run", err)
}

// Locked runs write while it holds the lock, provided that no other run has changed the releases since
// state was read. It refuses if another run is alive, and waits out the lock of a dead one.
//
// client-go's leader election would wait for a living holder too, and leaves its Lease behind.
func Locked(ctx context.Context, c *kube.Client, state *kube.State, waiting func(holder string), write func(context.Context) error) error {
	lease, err := acquire(ctx, c, waiting)
	if err != nil {
		return err
	}
	held, stop := context.WithCancelCause(ctx)
	released := make(chan struct{})
	go func() {
		defer close(released)
		hold(held, c, lease, stop)
	}()
	defer func() { stop(nil); <-released }()

	records, err := c.Secrets(held, kube.RecordLabels)
	if err == nil && !maps.Equal(versions(records), versions(state.Records)) {
		err = errors.New("another run has just changed the releases; run this command again")
	}
	if err == nil {
		err = write(held)
	}
	if errors.Is(err, context.Canceled) {
		return context.Cause(held)
	}
	return err
}

func versions(records []corev1.Secret) map[string]string {
	all := map[string]string{}
	for _, record := range records {
		all[record.Namespace+"/"+record.Name] = record.ResourceVersion
	}
	return all
}

// acquire judges a lock by whether it is renewed while we watch, so that no two clocks need agree.
func acquire(ctx context.Context, c *kube.Client, waiting func(holder string)) (*coordinationv1.Lease, error) {
	host, _ := os.Hostname() // only for the message
	ours := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: LockName}, Spec: coordinationv1.LeaseSpec{
		HolderIdentity:       new(fmt.Sprintf("%s, process %d, %s", host, os.Getpid(), rand.Text()[:6])),
		LeaseDurationSeconds: new(int32(leaseDuration / time.Second)),
	}}
	var first *coordinationv1.Lease
	for since := time.Now(); ; {
		theirs, err := kube.Optional(leases(c).Get(ctx, LockName, metav1.GetOptions{}))
		if err != nil {
			return nil, c.Explain("take the lock", err)
		}
		ours.Spec.RenewTime = new(metav1.NowMicro())
		var lease *coordinationv1.Lease
		switch {
		case theirs == nil:
			ours.ResourceVersion = ""
			lease, err = leases(c).Create(ctx, ours, metav1.CreateOptions{})
		case first == nil:
			first = theirs
			waiting(ptr.Deref(theirs.Spec.HolderIdentity, ""))
			continue
		case theirs.ResourceVersion != first.ResourceVersion:
			return nil, fmt.Errorf("another run (%s) is changing this cluster; wait until it has finished", ptr.Deref(theirs.Spec.HolderIdentity, ""))
		case time.Since(since) >= time.Duration(ptr.Deref(theirs.Spec.LeaseDurationSeconds, 0))*time.Second:
			ours.ResourceVersion = theirs.ResourceVersion
			lease, err = leases(c).Update(ctx, ours, metav1.UpdateOptions{})
		default:
			select {
			case <-ctx.Done():
				return nil, context.Cause(ctx)
			case <-time.After(watchEvery):
				continue
			}
		}
		if !apierrors.IsAlreadyExists(err) && !apierrors.IsConflict(err) {
			return lease, c.Explain("take the lock", err)
		}
	}
}

// hold renews the lease until ctx ends, then deletes it. It stops the run well before another could take over.
func hold(ctx context.Context, c *kube.Client, lease *coordinationv1.Lease, stop context.CancelCauseFunc) {
	lost := errors.New("this run has lost its lock, probably with its connection to the cluster")
	deadline := time.AfterFunc(leaseDuration*3/4, func() { stop(lost) })
	defer deadline.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(renewEvery):
			current, err := kube.Optional(leases(c).Get(ctx, LockName, metav1.GetOptions{}))
			if err != nil {
				continue
			}
			if current == nil || ptr.Deref(current.Spec.HolderIdentity, "") != *lease.Spec.HolderIdentity {
				stop(lost)
				return
			}
			current.Spec.RenewTime = new(metav1.NowMicro())
			if _, err := leases(c).Update(ctx, current, metav1.UpdateOptions{}); err == nil {
				deadline.Reset(leaseDuration * 3 / 4)
			}
		}
	}
	if errors.Is(context.Cause(ctx), lost) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewEvery)
	defer cancel()
	_ = leases(c).Delete(ctx, LockName, metav1.DeleteOptions{}) // or else it expires
}
