// Package rollout tells whether a driver works, by its outcomes: pods that stay up, nodes that have
// their providerIDs, and the driver's entry in each CSINode. Helm's own wait passes a DaemonSet
// that has no ready pod.
package rollout

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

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
