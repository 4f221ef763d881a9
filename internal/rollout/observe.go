// Package rollout tells whether a driver works, by its outcomes: pods that stay up, nodes that have
// their providerIDs, and the driver's entry in each CSINode. Helm's own wait passes a DaemonSet
// that has no ready pod.
package rollout

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/vsphere-install/vsphere-install/internal/cluster"
)

// Status is one look at a driver.
type Status struct {
	// Done counts the pods and outcomes that are as they should be. Waiting describes the others.
	Done    int
	Waiting []string
	// Unverified names the workloads that no Ready node can run.
	Unverified []string
	// NotReady lists the targeted nodes that are not waited for.
	NotReady []string
	// HeldUp explains each rollout that a dead node keeps from finishing.
	HeldUp []string

	// stuck are the pods behind Waiting.
	stuck []corev1.Pod
	// restarts changes whenever a container restarts, and lastRestart is when one last did.
	restarts    int32
	lastRestart time.Time
}

func (s *Status) wait(format string, args ...any) {
	s.Waiting = append(s.Waiting, fmt.Sprintf(format, args...))
}

// Observe looks at the workloads of one driver.
func Observe(ctx context.Context, c *cluster.Client, workloads []*cluster.Workload) (*Status, error) {
	nodes, err := c.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	s := &Status{}
	for _, w := range workloads {
		if err := s.observe(ctx, c, w, nodes); err != nil {
			return nil, err
		}
	}
	slices.Sort(s.NotReady)
	s.NotReady = slices.Compact(s.NotReady)
	return s, nil
}

func (s *Status) observe(ctx context.Context, c *cluster.Client, w *cluster.Workload, nodes []corev1.Node) error {
	var ready, dead []string
	for i := range nodes {
		// A Deployment that taints keep off every node is stuck, not unverifiable.
		switch node := &nodes[i]; {
		case !w.Selects(node), w.Kind == "DaemonSet" && !w.Targets(node):
		case cluster.IsReady(node):
			ready = append(ready, node.Name)
		default:
			dead = append(dead, node.Name)
		}
	}
	if s.NotReady = append(s.NotReady, dead...); len(ready) == 0 {
		s.Unverified = append(s.Unverified, w.String())
		return nil
	}
	observe := s.observeDaemonSet
	if w.Kind == "Deployment" {
		observe = s.observeDeployment
	}
	if err := observe(ctx, c, w, ready, dead); err != nil {
		return c.Explain("watch "+w.String(), err)
	}

	switch w.Role {
	case cluster.RoleCPI:
		for i := range nodes {
			if node := &nodes[i]; cluster.IsReady(node) {
				s.expect(!cluster.IsUninitialized(node), "node %s has no providerID from the CPI yet, and keeps its taint", node.Name)
			} else if cluster.IsUninitialized(node) {
				s.NotReady = append(s.NotReady, node.Name)
			}
		}
	case cluster.RoleNode, cluster.RoleWindows:
		registered, err := c.Registrations(ctx)
		for _, node := range ready {
			_, ok := registered[node]
			s.expect(ok, "the CSINode of %s does not list the driver yet", node)
		}
		return err
	}
	return nil
}

func (s *Status) expect(ok bool, format string, args ...any) {
	if ok {
		s.Done++
	} else {
		s.wait(format, args...)
	}
}

func (s *Status) expectReady(pod *corev1.Pod) {
	ready := cluster.IsPodReady(pod)
	if s.expect(ready, "pod %s/%s: %s", pod.Namespace, pod.Name, Why(pod)); !ready {
		s.stuck = append(s.stuck, *pod)
	}
	for _, container := range pod.Status.ContainerStatuses {
		s.restarts += container.RestartCount
		if running := container.State.Running; running != nil && container.RestartCount > 0 && running.StartedAt.After(s.lastRestart) {
			s.lastRestart = running.StartedAt.Time
		}
	}
}

func (s *Status) observeDaemonSet(ctx context.Context, c *cluster.Client, w *cluster.Workload, ready, dead []string) error {
	set, err := c.AppsV1().DaemonSets(w.Namespace).Get(ctx, w.Name, metav1.GetOptions{})
	if err != nil {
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
		s.wait("%s has not been taken up by the controller manager yet", w)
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
	blocking := slices.DeleteFunc(slices.Clone(dead), func(node string) bool { return onNode[node] != nil && cluster.IsPodReady(onNode[node]) })
	heldUp, behind := len(blocking) >= allowance(set), 0
	for _, node := range ready {
		switch pod := onNode[node]; {
		case pod == nil:
			s.wait("%s has no pod on node %s yet", w, node)
		case pod.Labels[appsv1.DefaultDaemonSetUniqueLabelKey] == current.Labels[appsv1.DefaultDaemonSetUniqueLabelKey]:
			s.expectReady(pod)
		case heldUp && cluster.IsPodReady(pod):
			behind++
		default:
			s.wait("pod %s/%s has not been replaced yet", pod.Namespace, pod.Name)
		}
	}
	if behind > 0 {
		s.HeldUp = append(s.HeldUp, fmt.Sprintf("the NotReady node %s holds up the rollout of %s, so %d Ready nodes still run the old pod; it goes on once that node is back or deleted",
			blocking[0], w, behind))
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

func (s *Status) observeDeployment(ctx context.Context, c *cluster.Client, w *cluster.Workload, _, dead []string) error {
	const revisionKey = "deployment.kubernetes.io/revision"
	deployment, err := c.AppsV1().Deployments(w.Namespace).Get(ctx, w.Name, metav1.GetOptions{})
	if err != nil {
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
		s.wait("%s has not been taken up by the controller manager yet", w)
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
		case slices.Contains(dead, pod.Spec.NodeName):
			onDead++
		default:
			current++
			s.expectReady(pod)
		}
	}
	if want := cluster.OfDeployment(deployment).Desired; current+onDead < want || current == 0 && want > 0 {
		s.wait("%s has %d of %d new pods", w, current, want)
		for _, condition := range sets.Items[i].Status.Conditions {
			s.wait("%s: %s", w, condition.Message)
		}
	} else if len(old) > 0 && onDead == 0 {
		s.wait("pod %s/%s has not been replaced yet", w.Namespace, old[0])
	}
	return nil
}

// Why says what keeps a pod from being ready.
func Why(pod *corev1.Pod) string {
	if pod.DeletionTimestamp != nil {
		return "it is being deleted"
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return "it cannot be scheduled: " + condition.Message
		}
	}
	for _, c := range pod.Status.ContainerStatuses {
		switch waiting, ended := c.State.Waiting, c.State.Terminated; {
		case waiting != nil && waiting.Message != "":
			return fmt.Sprintf("container %s: %s: %s", c.Name, waiting.Reason, waiting.Message)
		case waiting != nil:
			return fmt.Sprintf("container %s: %s", c.Name, waiting.Reason)
		case ended != nil:
			return fmt.Sprintf("container %s exited with %d", c.Name, ended.ExitCode)
		}
	}
	for _, c := range pod.Status.ContainerStatuses {
		if !c.Ready {
			return "container " + c.Name + " is not ready"
		}
	}
	return "it has not started yet"
}
