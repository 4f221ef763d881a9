package rollout

import (
	"cmp"
	"context"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

const (
	// defaultRetryPeriod is a sidecar's pause between two attempts to take its Lease, unless a flag sets another.
	defaultRetryPeriod = 5 * time.Second
	// longestJitter is the most that client-go stretches that pause by, at random.
	longestJitter = 2.2
)

// Vacancy is a container of the CSI controller that does nothing yet, because no current pod has its Lease.
type Vacancy struct {
	Container string
	// Left is the longest that this should last. It is negative if the Lease should have been taken by now.
	Left time.Duration
}

// Vacancies lists the containers of a controller that still wait for their Leases.
func Vacancies(ctx context.Context, c *kube.Client, controller *driver.Workload) ([]Vacancy, error) {
	leases, err := readLeases(ctx, c, controller)
	if err != nil {
		return nil, err
	}

	pods, err := c.Pods(ctx, controller)
	if err != nil {
		return nil, err
	}

	return vacanciesOf(controller, leases, pods, time.Now()), nil
}

func vacanciesOf(controller *driver.Workload, leases electionLeases, pods []corev1.Pod, now time.Time) []Vacancy {
	readyPods := slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return !kubeapi.IsPodReady(&pod) })
	if len(readyPods) == 0 {
		return nil
	}

	var all []Vacancy

	for _, e := range elections() {
		lease := leases[e]
		if lease == nil || e.mayBeHeldBy(lease, readyPods) {
			continue
		}

		container, _ := controller.Container(e.container)
		deadline := takeoverDeadline(lease, container, earliestStart(container, readyPods, now))

		all = append(all, Vacancy{Container: container.Name, Left: deadline.Sub(now)})
	}

	return all
}

// earliestStart returns when a container started in the first of the pods, or now if it runs in none.
func earliestStart(container corev1.Container, pods []corev1.Pod, now time.Time) time.Time {
	earliest := now

	for _, pod := range pods {
		for _, status := range pod.Status.ContainerStatuses {
			running := status.State.Running
			if status.Name == container.Name && running != nil && running.StartedAt.Time.Before(earliest) {
				earliest = running.StartedAt.Time
			}
		}
	}

	return earliest
}

// takeoverDeadline returns the time by which a container should have taken a Lease that nobody renews. It waits the
// whole duration from when it first sees the last renewal, however old that is. It notices the renewal at one attempt
// and the expiry at another.
func takeoverDeadline(lease *coordinationv1.Lease, container corev1.Container, started time.Time) time.Time {
	// The container has started, so the flag is valid if it is there.
	retryPeriod, _ := time.ParseDuration(kubeapi.Flag(container, "leader-election-retry-period"))
	attempt := time.Duration(float64(cmp.Or(retryPeriod, defaultRetryPeriod)) * longestJitter)

	firstSeen := ptr.Deref(lease.Spec.RenewTime, metav1.MicroTime{}).Time
	if started.After(firstSeen) {
		firstSeen = started
	}

	if kubeapi.LeaseHolder(lease) == "" {
		return firstSeen.Add(attempt)
	}

	duration := time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second

	return firstSeen.Add(duration + 2*attempt)
}
