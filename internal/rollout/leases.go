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

// election is the Lease without which one container of the CSI controller does nothing.
type election struct {
	container, lease string
	// byPodName is false where the holder has a random name.
	byPodName bool
}

func elections() []election {
	return []election{
		{"provisioner", "csi-vsphere-vmware-com", false},
		{"attacher", "external-attacher-leader-csi-vsphere-vmware-com", true},
		{"resizer", "external-resizer-csi-vsphere-vmware-com", true},
		{"snapshotter", "external-snapshotter-leader-csi-vsphere-vmware-com", true},
		{"syncer", "vsphere-syncer", true},
	}
}

// readLeases returns the Leases that exist of those that a controller's containers compete for.
func readLeases(ctx context.Context, c *kube.Client, controller *driver.Workload) (map[election]*coordinationv1.Lease, error) {
	leases := map[election]*coordinationv1.Lease{}
	for _, e := range elections() {
		container, _ := controller.Container(e.container)
		if !slices.Contains(container.Args, "--leader-election") {
			continue
		}

		lease, err := kube.Optional(c.CoordinationV1().Leases(controller.Namespace).Get(ctx, e.lease, metav1.GetOptions{}))
		if err != nil {
			return nil, c.Explain("read the Lease "+controller.Namespace+"/"+e.lease, err)
		}
		if lease != nil {
			leases[e] = lease
		}
	}
	return leases, nil
}

func holderOf(lease *coordinationv1.Lease) string { return ptr.Deref(lease.Spec.HolderIdentity, "") }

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
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !kubeapi.IsPodReady(&pod) })

	var all []Vacancy
	for _, e := range elections() {
		lease := leases[e]
		if lease == nil || len(pods) == 0 || e.isHeld(lease, pods) {
			continue
		}
		container, _ := controller.Container(e.container)
		deadline := takenBy(lease, container, competingSince(container, pods))
		all = append(all, Vacancy{container.Name, time.Until(deadline)})
	}
	return all, nil
}

// isHeld reports whether one of the pods may be the holder of a Lease.
func (e election) isHeld(lease *coordinationv1.Lease, pods []corev1.Pod) bool {
	return holderOf(lease) != "" && slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
		if e.byPodName && !pod.Spec.HostNetwork {
			return holderOf(lease) == pod.Name
		}
		acquired := lease.Spec.AcquireTime
		return acquired == nil || acquired.After(pod.CreationTimestamp.Time)
	})
}

// competingSince returns the earliest start of a container among the pods, or now if it runs in none.
func competingSince(container corev1.Container, pods []corev1.Pod) time.Time {
	since := time.Now()
	for _, pod := range pods {
		for _, status := range pod.Status.ContainerStatuses {
			if status.Name != container.Name || status.State.Running == nil {
				continue
			}

			if started := status.State.Running.StartedAt.Time; started.Before(since) {
				since = started
			}
		}
	}
	return since
}

// takenBy returns the time by which a container should have taken a Lease that nobody renews. It waits the whole
// duration from when it first sees the last renewal, however old that is. It notices the renewal at one attempt and the
// expiry at another, and client-go stretches the pause between attempts at random.
func takenBy(lease *coordinationv1.Lease, container corev1.Container, started time.Time) time.Time {
	const longestStretch = 2.2
	pause, _ := time.ParseDuration(kubeapi.Flag(container, "leader-election-retry-period")) // it has started, so this parses
	attempt := time.Duration(float64(cmp.Or(pause, 5*time.Second)) * longestStretch)

	seen := ptr.Deref(lease.Spec.RenewTime, metav1.MicroTime{}).Time
	if started.After(seen) {
		seen = started
	}
	if holderOf(lease) == "" {
		return seen.Add(attempt)
	}
	return seen.Add(time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0))*time.Second + 2*attempt)
}
