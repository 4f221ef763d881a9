package rollout

import (
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// schedulerGrace is how long the scheduler has to try a pod again by itself.
const schedulerGrace = 3 * time.Second

// requeuer gets a new CSI controller scheduled once the old pod that kept it off a node has ended.
//
// Some schedulers, such as that of 1.34.3, overlook this for five minutes (kubernetes/kubernetes#134393), during which
// there may be no controller. So the waiting pod, which has never run, is deleted. Its replacement is tried at once.
type requeuer struct {
	// blockers counts the pods that forbid others on their nodes, and since is when that count last changed.
	blockers int
	since    time.Time
	// replaced is true if pods have been replaced since then. If the new ones wait too, that has another cause.
	replaced bool
}

// update takes the next observations.
func (r *requeuer) update(ctx context.Context, c *kube.Client, observations []*observation, now time.Time) {
	for _, o := range observations {
		if o.workload.Role == driver.RoleController && len(o.pods) > 0 {
			r.updateController(ctx, c, o, now)
		}
	}
}

func (r *requeuer) updateController(ctx context.Context, c *kube.Client, o *observation, now time.Time) {
	blockers, repelled := blockersAndRepelled(o.pods)
	if r.since.IsZero() || len(blockers) != r.blockers {
		*r = requeuer{blockers: len(blockers), since: now}
	}

	// A pod on a lost node may never end, so it is not waited for.
	blockerIsEnding := slices.ContainsFunc(blockers, func(pod corev1.Pod) bool {
		return pod.DeletionTimestamp != nil && slices.Contains(o.readyNodes, pod.Spec.NodeName)
	})
	schedulerMayRetry := now.Sub(r.since) < schedulerGrace

	if len(repelled) == 0 || r.replaced || blockerIsEnding || schedulerMayRetry {
		return
	}

	// After an error, the next update tries again.
	err := deleteUnchanged(ctx, c, repelled)
	r.replaced = err == nil
}

// blockersAndRepelled returns the pods that forbid others on their nodes, and those that wait because of such a pod.
func blockersAndRepelled(pods []corev1.Pod) (blockers, repelled []corev1.Pod) {
	for _, pod := range pods {
		hasNode := pod.Spec.NodeName != ""

		switch {
		case hasNode && driver.RepelsPeers(pod.Spec):
			blockers = append(blockers, pod)
		case !hasNode && strings.Contains(kubeapi.WhyNotReady(&pod), "existing pods anti-affinity"):
			repelled = append(repelled, pod)
		}
	}

	return blockers, repelled
}

// deleteUnchanged stops at a pod that has changed since it was read, because that one may just have been given a node.
func deleteUnchanged(ctx context.Context, c *kube.Client, pods []corev1.Pod) error {
	for _, pod := range pods {
		unchanged := metav1.NewRVDeletionPrecondition(pod.ResourceVersion)

		if err := c.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, *unchanged); err != nil {
			return err
		}
	}

	return nil
}
