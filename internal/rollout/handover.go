package rollout

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

const (
	// shutdownTimeout is a little more than a pod's usual grace period.
	shutdownTimeout = 45 * time.Second
	// takeoverTimeout is a little more than a sidecar needs to notice a free Lease.
	takeoverTimeout = 15 * time.Second
)

// Handover passes the work of the CSI controller from its old pods to their successors.
//
// The sidecars do not give their Leases back when they exit, so the successors would do nothing for over two minutes.
// A Lease only keeps two processes from working at once, so it can be freed as soon as its holder is known to be dead.
type Handover struct {
	client *kube.Client
	// oldControllers, oldPods and oldHolders are from before the rollout.
	oldControllers []*driver.Workload
	oldPods        []corev1.Pod
	oldHolders     map[election]string
}

// BeginHandover looks at the live driver, which may be nil, before it is changed.
func BeginHandover(ctx context.Context, c *kube.Client, live *evidence.Installed) (*Handover, error) {
	if live == nil {
		return &Handover{client: c}, nil
	}

	return beginHandover(ctx, c, live.Workloads)
}

func beginHandover(ctx context.Context, c *kube.Client, live []*driver.Workload) (*Handover, error) {
	h := &Handover{client: c, oldHolders: map[election]string{}}

	for _, w := range live {
		if w.Role == driver.RoleController {
			h.oldControllers = append(h.oldControllers, w)
		}
	}

	if len(h.oldControllers) == 0 {
		return h, nil
	}

	// The holders come first, so that each is among the pods that are listed afterwards, or is dead.
	leases, err := readLeases(ctx, c, h.oldControllers[0])
	if err != nil {
		return nil, err
	}

	for e, lease := range leases {
		h.oldHolders[e] = kubeapi.LeaseHolder(lease)
	}

	h.oldPods, err = h.listPods(ctx)

	return h, err
}

// listPods returns the pods that the old controllers select, except for those that have failed.
func (h *Handover) listPods(ctx context.Context) ([]corev1.Pod, error) {
	var all []corev1.Pod

	for _, controller := range h.oldControllers {
		pods, err := h.client.Pods(ctx, controller)
		if err != nil {
			return nil, err
		}

		all = append(all, pods...)
	}

	return slices.DeleteFunc(all, func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodFailed }), nil
}

// Finish is called once the new controller is ready. It waits until the old pods are gone, frees their Leases, and
// gives the new ones a moment to take them. What does not happen in time is left to happen by itself; see Vacancies.
func (h *Handover) Finish(ctx context.Context, controller *driver.Workload) error {
	if len(h.oldPods) == 0 {
		return nil
	}

	ended, err := h.awaitShutdown(ctx, controller)
	if err != nil || !ended {
		return err
	}

	freed, err := h.freeLeases(ctx, controller)
	if err != nil || len(freed) == 0 {
		return err
	}

	return h.awaitTakeover(ctx, controller, freed)
}

// awaitShutdown waits for the pods that are on their way out, and reports whether all the old ones have surely ended.
func (h *Handover) awaitShutdown(ctx context.Context, controller *driver.Workload) (ended bool, err error) {
	successors, err := metav1.LabelSelectorAsSelector(controller.Selector)
	if err != nil {
		return false, err
	}

	err = poll(ctx, shutdownTimeout, func() (bool, error) {
		pods, err := h.listPods(ctx)
		if err != nil {
			return false, err
		}

		nodes, err := h.client.Nodes(ctx)
		if err != nil {
			return false, err
		}

		ended = haveSurelyEnded(h.oldPods, pods, nodes)

		return !isAnyShuttingDown(pods, successors, nodes), nil
	})

	return ended, err
}

// isAnyShuttingDown reports whether a pod is on its way out. One on a dead node does not count, since it may never go.
func isAnyShuttingDown(pods []corev1.Pod, successors labels.Selector, nodes []corev1.Node) bool {
	return slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
		isLeaving := pod.DeletionTimestamp != nil || !successors.Matches(labels.Set(pod.Labels))

		return isLeaving && isOnReadyNode(&pod, nodes)
	})
}

// haveSurelyEnded reports whether no process of the old pods can be alive. A kubelet removes a pod only after its
// containers have exited, but the pod of a lost node is removed without it. On the host's network, a successor on the
// same node has the same name as its predecessor, so the holder cannot be told.
func haveSurelyEnded(old, current []corev1.Pod, nodes []corev1.Node) bool {
	for _, pod := range old {
		remains := slices.ContainsFunc(current, func(other corev1.Pod) bool { return other.UID == pod.UID })
		if remains || isOnLostNode(&pod, nodes) || pod.Spec.HostNetwork {
			return false
		}
	}

	return true
}

// isOldHolder reports whether the holder of a Lease is a process of the old pods.
func (h *Handover) isOldHolder(e election, holder string) bool {
	if holder == "" {
		return false
	}

	isOldPod := slices.ContainsFunc(h.oldPods, func(pod corev1.Pod) bool { return pod.Name == holder })

	return isOldPod || holder == h.oldHolders[e]
}

// freeLeases does for the dead holders what client-go does for one that resigns.
func (h *Handover) freeLeases(ctx context.Context, controller *driver.Workload) ([]election, error) {
	leases, err := readLeases(ctx, h.client, controller)
	if err != nil {
		return nil, err
	}

	var freed []election

	for e, lease := range leases {
		if !h.isOldHolder(e, kubeapi.LeaseHolder(lease)) {
			continue
		}

		lease.Spec.HolderIdentity = new("")
		lease.Spec.RenewTime = new(metav1.NowMicro())

		_, err := h.client.CoordinationV1().Leases(lease.Namespace).Update(ctx, lease, metav1.UpdateOptions{})

		switch {
		case err == nil:
			freed = append(freed, e)
		case apierrors.IsConflict(err), apierrors.IsForbidden(err):
			// The Lease has been taken, or must run out by itself.
		default:
			return nil, h.client.Explain("free the Lease "+lease.Namespace+"/"+lease.Name, err)
		}
	}

	return freed, nil
}

func (h *Handover) awaitTakeover(ctx context.Context, controller *driver.Workload, freed []election) error {
	return poll(ctx, takeoverTimeout, func() (bool, error) {
		leases, err := readLeases(ctx, h.client, controller)
		if err != nil {
			return false, err
		}

		isStillFree := func(e election) bool { return leases[e] != nil && kubeapi.LeaseHolder(leases[e]) == "" }

		return !slices.ContainsFunc(freed, isStillFree), nil
	})
}
