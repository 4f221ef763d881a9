package rollout

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

func (l *look) observeDaemonSet(ctx context.Context, c *kube.Client, nodes []corev1.Node) error {
	w := l.workload
	set, err := c.AppsV1().DaemonSets(w.Namespace).Get(ctx, w.Name, metav1.GetOptions{})
	if err != nil || !l.place(driver.OfDaemonSet(set), nodes) {
		return err
	}

	revisions, err := c.AppsV1().ControllerRevisions(w.Namespace).List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(set.Spec.Selector)})
	if err != nil {
		return err
	}
	var current appsv1.ControllerRevision
	for _, revision := range revisions.Items {
		if metav1.IsControlledBy(&revision, set) && revision.Revision > current.Revision {
			current = revision
		}
	}
	if set.Status.ObservedGeneration < set.Generation || current.Revision == 0 {
		l.waitFor("%s has not been taken up by the controller manager yet", w)
		return nil
	}
	pods, err := c.Pods(ctx, w)
	if err != nil {
		return err
	}
	onNode := map[string]*corev1.Pod{}
	for i := range pods {
		if pod := &pods[i]; metav1.IsControlledBy(pod, set) && (pod.DeletionTimestamp == nil || onNode[nodeOf(pod)] == nil) {
			onNode[nodeOf(pod)] = pod
		}
	}

	// A dead node's pod never becomes available, and uses up the rollout's allowance.
	l.allowance = allowance(set)
	l.lost = slices.DeleteFunc(slices.Clone(l.dead), func(node string) bool {
		return onNode[node] != nil && kubeapi.IsPodReady(onNode[node])
	})

	for _, node := range l.ready {
		const hashKey = appsv1.DefaultDaemonSetUniqueLabelKey
		about := subject{aspect: ofPod, node: node}

		switch pod := onNode[node]; {
		case pod == nil:
			l.expect(expectation{subject: about, unmet: fmt.Sprintf("%s has no pod on node %s yet", w, node)})
		case pod.Labels[hashKey] == current.Labels[hashKey], !kubeapi.IsPodReady(pod):
			l.expectReady(c, pod, node)
		default:
			unmet := fmt.Sprintf("pod %s/%s has not been replaced yet", pod.Namespace, pod.Name)
			l.expect(expectation{subject: about, unmet: unmet, queued: true})
		}
	}

	return nil
}

func allowance(set *appsv1.DaemonSet) int {
	update := set.Spec.UpdateStrategy.RollingUpdate
	if update == nil || update.MaxUnavailable == nil {
		return 1
	}
	n, _ := intstr.GetScaledValueFromIntOrPercent(update.MaxUnavailable, int(set.Status.DesiredNumberScheduled), true)
	return max(n, 1)
}

// nodeOf also knows the node of a DaemonSet's pod that has not been scheduled.
func nodeOf(pod *corev1.Pod) string {
	if a := pod.Spec.Affinity; pod.Spec.NodeName == "" && a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		for _, term := range a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
			for _, field := range term.MatchFields {
				return field.Values[0]
			}
		}
	}
	return pod.Spec.NodeName
}

func (l *look) observeDeployment(ctx context.Context, c *kube.Client, nodes []corev1.Node) error {
	const revisionKey = "deployment.kubernetes.io/revision"

	w := l.workload
	deployment, err := c.AppsV1().Deployments(w.Namespace).Get(ctx, w.Name, metav1.GetOptions{})
	if err != nil || !l.place(driver.OfDeployment(deployment), nodes) {
		return err
	}

	sets, err := c.AppsV1().ReplicaSets(w.Namespace).List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(deployment.Spec.Selector)})
	if err != nil {
		return err
	}
	i := slices.IndexFunc(sets.Items, func(set appsv1.ReplicaSet) bool {
		return metav1.IsControlledBy(&set, deployment) && set.Annotations[revisionKey] == deployment.Annotations[revisionKey]
	})
	if deployment.Status.ObservedGeneration < deployment.Generation || i < 0 {
		l.waitFor("%s has not been taken up by the controller manager yet", w)
		return nil
	}
	pods, err := c.Pods(ctx, w)
	if err != nil {
		return err
	}
	var current, onDead int
	var old []string
	for j := range pods {
		switch pod := &pods[j]; {
		case pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed:
		case !metav1.IsControlledBy(pod, &sets.Items[i]):
			old = append(old, pod.Name)
		case pod.Spec.NodeName != "" && !isOnReadyNode(*pod, nodes): // its node may also have been removed
			onDead++
		default:
			current++
			l.expectReady(c, pod, "")
		}
	}
	if want := driver.OfDeployment(deployment).Desired; want == 0 {
		l.waitFor("%s is scaled to 0", w)
	} else if current+onDead < want || current == 0 {
		l.waitFor("%s has %d of %d new pods", w, current, want)
		for _, condition := range sets.Items[i].Status.Conditions {
			l.waitFor("%s: %s", w, c.Filter.Line(condition.Message))
		}
	} else if len(old) > 0 && onDead == 0 {
		l.waitFor("pod %s/%s has not been replaced yet", w.Namespace, old[0])
	}
	return nil
}
