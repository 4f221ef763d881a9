package rollout

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// templateHashLabel is the same on a DaemonSet's pod and on the ControllerRevision that it was made from.
const templateHashLabel = appsv1.DefaultDaemonSetUniqueLabelKey

func observeDaemonSet(
	ctx context.Context, c *kube.Client, w *driver.Workload, nodes []corev1.Node,
) (*observation, error) {
	set, err := c.AppsV1().DaemonSets(w.Namespace).Get(ctx, w.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}

	o := newObservation(w, driver.OfDaemonSet(set), nodes)
	if !o.isVerifiable() {
		return o, nil
	}

	revisions, err := c.AppsV1().ControllerRevisions(w.Namespace).List(ctx, matching(set.Spec.Selector))
	if err != nil {
		return nil, err
	}

	hash, isTakenUp := currentTemplateHash(set, revisions.Items)
	if !isTakenUp {
		o.waitForControllerManager()

		return o, nil
	}

	pods, err := c.SlimPods(ctx, w)
	if err != nil {
		return nil, err
	}

	o.maxUnavailable = maxUnavailableOf(set)
	o.expectPodOnEachNode(podsByNode(set, pods), hash, c.Filter)

	return o, nil
}

// currentTemplateHash returns that of a DaemonSet's new pods, once the controller manager has seen its template.
func currentTemplateHash(set *appsv1.DaemonSet, revisions []appsv1.ControllerRevision) (hash string, isTakenUp bool) {
	var newest appsv1.ControllerRevision

	for _, revision := range revisions {
		if metav1.IsControlledBy(&revision, set) && revision.Revision > newest.Revision {
			newest = revision
		}
	}

	if set.Status.ObservedGeneration < set.Generation || newest.Revision == 0 {
		return "", false
	}

	return newest.Labels[templateHashLabel], true
}

// expectPodOnEachNode expects a ready pod of the current template on each Ready node.
func (o *observation) expectPodOnEachNode(pods map[string]*corev1.Pod, currentHash string, filter *redact.Filter) {
	// The pod of a NotReady node never becomes available.
	for _, node := range o.notReadyNodes {
		pod := pods[node]
		if pod == nil || !kubeapi.IsPodReady(pod) {
			o.unavailableNodes = append(o.unavailableNodes, node)
		}
	}

	for _, node := range o.readyNodes {
		pod := pods[node]
		about := subject{kind: ofPod, node: node}

		switch {
		case pod == nil:
			o.expect(expectation{subject: about, unmet: fmt.Sprintf("%s has no pod on node %s yet", o.workload, node)})
		case pod.Labels[templateHashLabel] != currentHash && kubeapi.IsPodReady(pod):
			o.expect(expectation{subject: about, unmet: notReplacedYet(pod), queued: true})
		default:
			o.expectReady(pod, node, filter)
		}
	}
}

func notReplacedYet(pod *corev1.Pod) string {
	return fmt.Sprintf("pod %s/%s has not been replaced yet", pod.Namespace, pod.Name)
}

// podsByNode returns a DaemonSet's pod for each node. A pod that is being deleted counts only if there is no other.
func podsByNode(set *appsv1.DaemonSet, pods []corev1.Pod) map[string]*corev1.Pod {
	byNode := map[string]*corev1.Pod{}

	for i := range pods {
		pod := &pods[i]
		if !metav1.IsControlledBy(pod, set) {
			continue
		}

		node := nodeOf(pod)
		if pod.DeletionTimestamp == nil || byNode[node] == nil {
			byNode[node] = pod
		}
	}

	return byNode
}

// nodeOf also knows the node of a DaemonSet's pod that has not been scheduled, which its affinity names.
func nodeOf(pod *corev1.Pod) string {
	affinity := pod.Spec.Affinity
	if pod.Spec.NodeName != "" || affinity == nil || affinity.NodeAffinity == nil {
		return pod.Spec.NodeName
	}

	required := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil {
		return ""
	}

	for _, term := range required.NodeSelectorTerms {
		if len(term.MatchFields) > 0 {
			return term.MatchFields[0].Values[0]
		}
	}

	return ""
}

func maxUnavailableOf(set *appsv1.DaemonSet) int {
	const roundUp = true

	update := set.Spec.UpdateStrategy.RollingUpdate
	if update == nil || update.MaxUnavailable == nil {
		return 1
	}

	total := int(set.Status.DesiredNumberScheduled)
	count, _ := intstr.GetScaledValueFromIntOrPercent(update.MaxUnavailable, total, roundUp)

	return max(count, 1)
}
