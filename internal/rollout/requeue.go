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
	// repelling counts the pods that forbid others on their nodes, and since is when that count last changed.
	repelling int
	since     time.Time
	// done is true if pods have been replaced since then. A replacement that cannot be scheduled has another cause.
	done bool
}

// update takes the next observations. A deletion that fails is tried again with the following ones.
func (r *requeuer) update(ctx context.Context, c *kube.Client, observations []*observation, now time.Time) {
	for _, o := range observations {
		if o.workload.Role != driver.RoleController || len(o.pods) == 0 {
			continue
		}

		for _, pod := range r.overlooked(o, now) {
			// The version keeps a pod that has just been given a node.
			unchanged := *metav1.NewRVDeletionPrecondition(pod.ResourceVersion)

			r.done = c.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, unchanged) == nil
			if !r.done {
				return
			}
		}
	}
}

// overlooked returns the pods that are due to be replaced.
func (r *requeuer) overlooked(o *observation, now time.Time) []corev1.Pod {
	var (
		repelled    []corev1.Pod
		repelling   int
		oneIsEnding bool
	)

	for _, pod := range o.pods {
		switch {
		case isRepelled(&pod):
			repelled = append(repelled, pod)
		case pod.Spec.NodeName != "" && driver.RepelsPeers(pod.Spec):
			repelling++

			if pod.DeletionTimestamp != nil && slices.Contains(o.readyNodes, pod.Spec.NodeName) {
				oneIsEnding = true
			}
		}
	}

	if r.since.IsZero() || repelling != r.repelling {
		*r = requeuer{repelling: repelling, since: now}
	}

	if r.done || oneIsEnding || now.Sub(r.since) < schedulerGrace {
		return nil
	}

	return repelled
}

// isRepelled reports whether the scheduler has refused a pod because of another pod's anti-affinity.
func isRepelled(pod *corev1.Pod) bool {
	return pod.Spec.NodeName == "" && strings.Contains(kubeapi.WhyNotReady(pod), "existing pods anti-affinity")
}
