package rollout

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clienttesting "k8s.io/client-go/testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// controllerCluster has a Deployment of one replica, whose pod is given.
func controllerCluster(t *testing.T, pod *corev1.Pod) *fakeCluster {
	t.Helper()

	w := csiController()
	w.UID = "deployment"

	return newFakeCluster(t,
		&appsv1.Deployment{ObjectMeta: w.ObjectMeta, Spec: appsv1.DeploymentSpec{Selector: w.Selector}},
		&appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{
			Namespace:       testNamespace,
			Name:            "current",
			UID:             "current",
			Labels:          podLabels(),
			OwnerReferences: controlledBy(w.UID),
		}},
		pod,
	)
}

func startingPod() *corev1.Pod { return ownedBy("current", podOn("alive", "pod")) }

// restartedPod is ready, and has restarted for the last time at the moment of the call.
func restartedPod(restarts int32) *corev1.Pod {
	pod := ready(startingPod())
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
		RestartCount: restarts,
		State:        corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}},
	}}

	return pod
}

func (c *fakeCluster) updatePod(pod *corev1.Pod) error {
	_, err := c.CoreV1().Pods(testNamespace).Update(c.t.Context(), pod, metav1.UpdateOptions{})

	return err
}

func (c *fakeCluster) wait(ctx context.Context, options Options) error {
	options.Progress = func(*Status) {}
	_, err := Wait(ctx, c.client, []*driver.Workload{csiController()}, options)

	return err
}

func TestWaitTiming(t *testing.T) {
	const timeout, settle = time.Minute, 10 * time.Second

	for name, c := range map[string]struct {
		unchanged bool
		// The pod becomes ready, and then restarts, at these times. Without readyAt it never does.
		readyAt    *time.Duration
		restartsAt []time.Duration

		wantEnd     time.Duration
		wantTimeout string
	}{
		"a ready pod must settle":        {readyAt: seconds(0), wantEnd: settle},
		"unless nothing was applied":     {unchanged: true, readyAt: seconds(0), wantEnd: 0},
		"it settles once it is ready":    {readyAt: seconds(40), wantEnd: 40*time.Second + settle},
		"also if nothing was applied":    {unchanged: true, readyAt: seconds(40), wantEnd: 40*time.Second + settle},
		"it may settle past the timeout": {readyAt: seconds(57), wantEnd: 57*time.Second + settle},
		"it never becomes ready":         {wantEnd: timeout, wantTimeout: "pod storage/pod: it has not started yet"},
		"a restart begins the settling anew": {
			readyAt:    seconds(0),
			restartsAt: []time.Duration{8 * time.Second},
			wantEnd:    8*time.Second + settle,
		},
		"a pod that has just restarted settles even if nothing was applied": {
			unchanged:  true,
			readyAt:    seconds(0),
			restartsAt: []time.Duration{0},
			wantEnd:    settle,
		},
		"it keeps restarting": {
			readyAt:     seconds(0),
			restartsAt:  every(5*time.Second, 30),
			wantEnd:     timeout + 2*settle,
			wantTimeout: "containers keep restarting",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cluster := controllerCluster(t, startingPod())

				if c.readyAt != nil {
					cluster.at(*c.readyAt, func() error { return cluster.updatePod(ready(startingPod())) })
					synctest.Wait()
				}

				var restarts int32

				for _, when := range c.restartsAt {
					restarts++
					restarted := restartedPod(restarts)

					cluster.at(when, func() error { return cluster.updatePod(restarted) })
					synctest.Wait()
				}

				err := cluster.wait(t.Context(), Options{Timeout: timeout, Settle: settle, Unchanged: c.unchanged})

				cluster.requireElapsed(c.wantEnd)
				requireTimeout(t, err, c.wantTimeout)
			})
		})
	}
}

func seconds(n int) *time.Duration { return new(time.Duration(n) * time.Second) }

func every(interval time.Duration, count int) []time.Duration {
	var times []time.Duration
	for i := range count {
		times = append(times, time.Duration(i+1)*interval)
	}

	return times
}

// requireTimeout wants no error if the reason is empty.
func requireTimeout(t *testing.T, err error, reason string) {
	t.Helper()

	if reason == "" {
		if err != nil {
			t.Errorf("got %v, want no error", err)
		}

		return
	}

	timeout, isTimeout := errors.AsType[*TimeoutError](err)
	if !isTimeout || !slices.Contains(timeout.Reasons, reason) {
		t.Errorf("got %v, want a timeout for %q", err, reason)
	}
}

func TestWaitOutlastsOnlyAShortOutage(t *testing.T) {
	unreachable := errors.New("connection refused")

	for name, c := range map[string]struct {
		timeout, outage, wantEnd time.Duration
		wantErr                  error
	}{
		"a short outage":    {time.Minute, 20 * time.Second, 20 * time.Second, nil},
		"a long outage":     {time.Minute, time.Hour, longestOutage, unreachable},
		"a shorter timeout": {5 * time.Second, 20 * time.Second, 5 * time.Second, unreachable},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cluster := controllerCluster(t, ready(startingPod()))
				cluster.PrependReactor("list", "nodes", func(clienttesting.Action) (bool, runtime.Object, error) {
					return time.Since(cluster.start) < c.outage, nil, unreachable
				})

				err := cluster.wait(t.Context(), Options{Timeout: c.timeout})
				if !errors.Is(err, c.wantErr) {
					t.Errorf("got %v, want %v", err, c.wantErr)
				}

				cluster.requireElapsed(c.wantEnd)
			})
		})
	}
}

func TestWaitEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		interrupted := errors.New("interrupted")
		cluster := controllerCluster(t, startingPod())

		ctx, cancel := context.WithTimeoutCause(t.Context(), 7*time.Second, interrupted)
		defer cancel()

		err := cluster.wait(ctx, Options{Timeout: time.Hour})
		if !errors.Is(err, interrupted) {
			t.Errorf("got %v, want the context's cause", err)
		}

		cluster.requireElapsed(7 * time.Second)
	})
}

func TestAwaitContactGivesUpAtItsLimit(t *testing.T) {
	forbidden := apierrors.NewForbidden(corev1.Resource("pods"), "", errors.New("no"))

	for name, c := range map[string]struct {
		listErr error
		wantEnd time.Duration
	}{
		"no pod is ready":             {nil, 20 * time.Second},
		"the pods cannot be read":     {errors.New("connection refused"), 20 * time.Second},
		"the user may not read those": {forbidden, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cluster := newFakeCluster(t, startingPod())
				cluster.PrependReactor("list", "pods", func(clienttesting.Action) (bool, runtime.Object, error) {
					return c.listErr != nil, nil, c.listErr
				})

				contact, err := AwaitContact(t.Context(), cluster.client, csiController(), 20*time.Second)
				if contact != driver.ContactUnseen || !errors.Is(err, c.listErr) {
					t.Errorf("got %v and %v, want no contact and %v", contact, err, c.listErr)
				}

				cluster.requireElapsed(c.wantEnd)
			})
		})
	}
}

func TestPausesGrowWithTheWait(t *testing.T) {
	for waited, want := range map[time.Duration]time.Duration{
		0:               25 * time.Millisecond,
		5 * time.Second: 500 * time.Millisecond,
		time.Hour:       2 * time.Second,
	} {
		got := pauseAfter(waited)
		if got != want {
			t.Errorf("after %s: got %s, want %s", waited, got, want)
		}
	}
}

func TestTimeoutErrorCountsTheReasonsThatItLeavesOut(t *testing.T) {
	err := &TimeoutError{After: time.Minute, Reasons: strings.Split("abcdefghij", "")}

	want := "no progress for 1m0s:\n  a\n  b\n  c\n  d\n  e\n  f\n  g\n  h\n  and 2 more"
	if err.Error() != want {
		t.Errorf("got %q, want %q", err, want)
	}
}
