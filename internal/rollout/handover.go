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
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

const (
	// shutdownPatience is a little more than a pod's usual grace period.
	shutdownPatience = 45 * time.Second
	// takeoverPatience is a little more than a sidecar needs to notice a free Lease.
	takeoverPatience = 15 * time.Second
)

// Handover passes the work of the CSI controller from its old pods to their successors.
//
// The sidecars do not give their Leases back when they exit, so the successors would do nothing for over two minutes.
// A Lease only keeps two processes from working at once, so it can be freed as soon as its holder is known to be dead.
type Handover struct {
	client *kube.Client
	// controllers, pods and holders are those from before the rollout.
	controllers []*driver.Workload
	pods        []corev1.Pod
	holders     map[election]string
}

// BeginHandover looks at the live driver, which may be nil, before it is changed.
func BeginHandover(ctx context.Context, c *kube.Client, live *kube.Installed) (*Handover, error) {
	h := &Handover{client: c, holders: map[election]string{}}
	controller := live.Workload(driver.RoleController)
	if controller == nil {
		return h, nil
	}
	h.controllers = slices.DeleteFunc(slices.Clone(live.Workloads), func(w *driver.Workload) bool {
		return w.Role != driver.RoleController
	})

	// The holders come first, so that each is among the pods that are listed afterwards, or is dead.
	leases, err := readLeases(ctx, c, controller)
	if err != nil {
		return nil, err
	}
	for e, lease := range leases {
		h.holders[e] = holderOf(lease)
	}
	h.pods, err = h.currentPods(ctx)
	return h, err
}

func (h *Handover) currentPods(ctx context.Context) (all []corev1.Pod, err error) {
	for _, controller := range h.controllers {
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
	if len(h.pods) == 0 {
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
	return poll(ctx, takeoverPatience, func() (bool, error) {
		leases, err := readLeases(ctx, h.client, controller)
		stillFree := func(e election) bool { return leases[e] != nil && holderOf(leases[e]) == "" }
		return !slices.ContainsFunc(freed, stillFree), err
	})
}

// awaitShutdown waits for the pods that are on their way out, and reports whether all the old ones have surely ended.
// It does not wait for one on a dead node, which may never go.
func (h *Handover) awaitShutdown(ctx context.Context, controller *driver.Workload) (ended bool, err error) {
	successors, err := metav1.LabelSelectorAsSelector(controller.Selector)
	if err != nil {
		return false, err
	}

	err = poll(ctx, shutdownPatience, func() (bool, error) {
		pods, err := h.currentPods(ctx)
		if err != nil {
			return false, err
		}
		nodes, err := h.client.Nodes(ctx)
		if err != nil {
			return false, err
		}

		ended = surelyEnded(h.pods, pods, nodes)
		return !slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
			leaving := pod.DeletionTimestamp != nil || !successors.Matches(labels.Set(pod.Labels))
			return leaving && isOnReadyNode(pod, nodes)
		}), nil
	})
	return ended, err
}

func isOnReadyNode(pod corev1.Pod, nodes []corev1.Node) bool {
	return slices.ContainsFunc(nodes, func(node corev1.Node) bool { return node.Name == pod.Spec.NodeName && kubeapi.IsNodeReady(&node) })
}

// surelyEnded reports whether no process of the old pods can be alive. A kubelet removes a pod only after its
// containers have exited, but the pod of a lost node is removed without it. On the host's network, a successor on the
// same node has the same name as its predecessor, so the holder cannot be told.
func surelyEnded(old, current []corev1.Pod, nodes []corev1.Node) bool {
	for _, pod := range old {
		remains := slices.ContainsFunc(current, func(other corev1.Pod) bool { return other.UID == pod.UID })
		onLostNode := pod.Spec.NodeName != "" && !isOnReadyNode(pod, nodes)
		if remains || onLostNode || pod.Spec.HostNetwork {
			return false
		}
	}
	return true
}

// freeLeases does for the dead holders what client-go does for one that resigns.
func (h *Handover) freeLeases(ctx context.Context, controller *driver.Workload) (freed []election, err error) {
	leases, err := readLeases(ctx, h.client, controller)
	if err != nil {
		return nil, err
	}
	for e, lease := range leases {
		holder := holderOf(lease)
		isOldPod := slices.ContainsFunc(h.pods, func(pod corev1.Pod) bool { return pod.Name == holder })
		if holder == "" || holder != h.holders[e] && !isOldPod {
			continue
		}

		lease.Spec.HolderIdentity, lease.Spec.RenewTime = new(""), new(metav1.NowMicro())
		_, err := h.client.CoordinationV1().Leases(lease.Namespace).Update(ctx, lease, metav1.UpdateOptions{})
		switch {
		case err == nil:
			freed = append(freed, e)
		case apierrors.IsConflict(err), apierrors.IsForbidden(err): // it has been taken, or must run out by itself
		default:
			return nil, h.client.Explain("free the Lease "+lease.Namespace+"/"+lease.Name, err)
		}
	}
	return freed, nil
}
