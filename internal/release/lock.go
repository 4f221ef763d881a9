package release

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/record"
	"github.com/vsphere-install/vsphere-install/internal/sleep"
)

// LockName is the Lease in kube-system that a run holds while it writes.
const LockName = "vsphere-install"

const (
	// lockDuration is how long a lock must go without renewal before another run takes it over.
	lockDuration = 20 * time.Second
	// lockRenewDeadline is how long a run goes on without a renewal. It stops well before another could take over.
	lockRenewDeadline = lockDuration * 3 / 4
	lockRenewInterval = 2 * time.Second
	lockWatchInterval = 250 * time.Millisecond
	lockDeleteTimeout = 2 * time.Second
)

var errLockLost = errors.New("this run has lost its lock, probably with its connection to the cluster")

// Locked runs write while it holds the lock, provided that no other run has changed the records since they were read.
// It refuses if another run is alive, and waits out the lock of a dead one.
//
// client-go's leader election would wait for a living holder too, and leaves its Lease behind.
func Locked(
	ctx context.Context,
	c *kube.Client,
	records []corev1.Secret,
	waiting func(holder string),
	write func(context.Context) error,
) error {
	l := newLock(c)
	if err := l.acquire(ctx, waiting); err != nil {
		return err
	}

	held, stop := context.WithCancelCause(ctx)

	var holding sync.WaitGroup
	holding.Go(func() { l.hold(held, stop) })

	defer holding.Wait()
	defer stop(nil)

	err := checkRecordsUnchanged(held, c, records)
	if err == nil {
		err = write(held)
	}

	if errors.Is(err, context.Canceled) && held.Err() != nil {
		return context.Cause(held)
	}

	return err
}

func checkRecordsUnchanged(ctx context.Context, c *kube.Client, before []corev1.Secret) error {
	current, err := c.Secrets(ctx, record.Selector())
	if err != nil {
		return err
	}

	return refuseChangedRecords(before, current)
}

// refuseChangedRecords stops a run whose plan rests on release records that have changed since.
func refuseChangedRecords(before, current []corev1.Secret) error {
	if maps.Equal(resourceVersions(before), resourceVersions(current)) {
		return nil
	}

	return problem.New("another run has just changed the releases").WithFix("run this command again")
}

func resourceVersions(records []corev1.Secret) map[ref]string {
	versions := map[ref]string{}
	for _, record := range records {
		versions[secretRef(record.Namespace, record.Name)] = record.ResourceVersion
	}

	return versions
}

func lockExists(ctx context.Context, c *kube.Client) (bool, error) {
	lease, err := newLock(c).get(ctx)

	return lease != nil, c.Explain("look for another run", err)
}

// lockState is what a run that wants the lock makes of its Lease.
type lockState int

const (
	// lockFree means that there is no Lease.
	lockFree lockState = iota
	// lockUndecided means that the holder has not renewed it yet, but still may.
	lockUndecided
	// lockAlive means that the holder has renewed it.
	lockAlive
	// lockAbandoned means that the holder has let its whole duration pass.
	lockAbandoned
)

// judgeLock goes by whether the Lease has been renewed while we have watched it, so that no two clocks need agree.
func judgeLock(first, current *coordinationv1.Lease, watched time.Duration) lockState {
	if current == nil {
		return lockFree
	}

	duration := time.Duration(ptr.Deref(current.Spec.LeaseDurationSeconds, 0)) * time.Second

	switch {
	case current.ResourceVersion != first.ResourceVersion:
		return lockAlive
	case watched >= duration:
		return lockAbandoned
	default:
		return lockUndecided
	}
}

// lock is one run's access to the Lease.
type lock struct {
	client   *kube.Client
	leases   coordinationclient.LeaseInterface
	identity string
}

func newLock(c *kube.Client) *lock {
	// The host's name is only for the message of a run that is refused.
	host, _ := os.Hostname()

	return &lock{
		client:   c,
		leases:   c.CoordinationV1().Leases(metav1.NamespaceSystem),
		identity: fmt.Sprintf("%s, process %d, %s", host, os.Getpid(), rand.Text()[:6]),
	}
}

// get returns nil if there is no Lease.
func (l *lock) get(ctx context.Context) (*coordinationv1.Lease, error) {
	return kube.Optional(l.leases.Get(ctx, LockName, metav1.GetOptions{}))
}

// acquire takes the lock. It calls waiting once if it finds the lock of another run.
func (l *lock) acquire(ctx context.Context, waiting func(holder string)) error {
	start := time.Now()

	var first *coordinationv1.Lease

	for {
		current, err := l.get(ctx)
		if err != nil {
			return l.client.Explain("take the lock", err)
		}

		if first == nil && current != nil {
			first = current
			waiting(kubeapi.LeaseHolder(first))

			continue
		}

		switch judgeLock(first, current, time.Since(start)) {
		case lockAlive:
			return problem.New("another run (%s) is changing this cluster", kubeapi.LeaseHolder(current)).
				WithFix("wait until it has finished")
		case lockUndecided:
			if err := sleep.For(ctx, lockWatchInterval); err != nil {
				return err
			}
		case lockFree, lockAbandoned:
			err := l.take(ctx, current)

			anotherWasFaster := apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err)
			if !anotherWasFaster {
				return l.client.Explain("take the lock", err)
			}
		}
	}
}

// take creates the Lease, or overwrites an abandoned one provided that it has not changed.
func (l *lock) take(ctx context.Context, abandoned *coordinationv1.Lease) error {
	ours := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Name: LockName},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity:       new(l.identity),
			LeaseDurationSeconds: new(int32(lockDuration / time.Second)),
			RenewTime:            new(metav1.NowMicro()),
		},
	}

	if abandoned == nil {
		_, err := l.leases.Create(ctx, ours, metav1.CreateOptions{})

		return err
	}

	ours.ResourceVersion = abandoned.ResourceVersion
	_, err := l.leases.Update(ctx, ours, metav1.UpdateOptions{})

	return err
}

// hold renews the Lease until ctx ends, and then deletes it. If the lock is lost, it ends ctx itself, through stop.
func (l *lock) hold(ctx context.Context, stop context.CancelCauseFunc) {
	deadline := time.AfterFunc(lockRenewDeadline, func() { stop(errLockLost) })
	defer deadline.Stop()

	for {
		if err := sleep.For(ctx, lockRenewInterval); err != nil {
			break
		}

		// After any other error, the next attempt may still be in time.
		err := l.renew(ctx)
		if errors.Is(err, errLockLost) {
			stop(errLockLost)

			return
		}

		if err == nil {
			deadline.Reset(lockRenewDeadline)
		}
	}

	if !errors.Is(context.Cause(ctx), errLockLost) {
		l.unlock(ctx)
	}
}

// renew returns errLockLost if the Lease is gone, or is another run's.
func (l *lock) renew(ctx context.Context) error {
	current, err := l.get(ctx)
	if err != nil {
		return err
	}

	if current == nil || kubeapi.LeaseHolder(current) != l.identity {
		return errLockLost
	}

	current.Spec.RenewTime = new(metav1.NowMicro())
	_, err = l.leases.Update(ctx, current, metav1.UpdateOptions{})

	return err
}

// unlock deletes the Lease although ctx has ended. If that fails, the Lease expires.
func (l *lock) unlock(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockDeleteTimeout)
	defer cancel()

	_ = l.leases.Delete(ctx, LockName, metav1.DeleteOptions{})
}
