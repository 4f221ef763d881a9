// Package rollout tells whether a driver works, by its outcomes: pods that stay up, nodes that have
// their providerIDs, and the driver's entry in each CSINode. Helm's own wait passes a DaemonSet
// that has no ready pod.
package rollout

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// Observe looks at the workloads of one driver.
func Observe(ctx context.Context, c *kube.Client, workloads []*driver.Workload) (*Status, error) {
	_, looks, err := lookAt(ctx, c, workloads)
	if err != nil {
		return nil, err
	}

	return Baseline{}.judge(looks, false), nil
}

func lookAt(ctx context.Context, c *kube.Client, workloads []*driver.Workload) ([]corev1.Node, []look, error) {
	nodes, err := c.Nodes(ctx)
	if err != nil {
		return nil, nil, err
	}

	looks := make([]look, len(workloads))
	for i, w := range workloads {
		observe := looks[i].observeDaemonSet
		if w.Kind == "Deployment" {
			observe = looks[i].observeDeployment
		}

		looks[i].workload = w
		if err := observe(ctx, c, nodes); err != nil {
			return nil, nil, c.Explain("watch "+w.String(), err)
		}
		if err := looks[i].observeOutcomes(ctx, c, nodes); err != nil {
			return nil, nil, err
		}
	}

	return nodes, looks, nil
}

// place finds a workload's nodes, and reports whether any is Ready. It goes by the live object, which a webhook may
// have changed.
func (l *look) place(live *driver.Workload, nodes []corev1.Node) bool {
	for i := range nodes {
		// A Deployment that taints keep off every node is stuck, not unverifiable.
		switch node := &nodes[i]; {
		case !live.Selects(node), live.Kind == "DaemonSet" && !live.Targets(node):
		case kubeapi.IsNodeReady(node):
			l.ready = append(l.ready, node.Name)
		default:
			l.dead = append(l.dead, node.Name)
		}
	}

	if live.DeletionTimestamp != nil {
		l.waitFor("%s is being deleted", live)
	}

	return len(l.ready) > 0
}

func (l *look) observeOutcomes(ctx context.Context, c *kube.Client, nodes []corev1.Node) error {
	switch role := l.workload.Role; {
	case len(l.ready) == 0:
	case role == driver.RoleCPI:
		l.expectInitialized(nodes)
	case role.IsNodePlugin():
		registered, err := c.Registrations(ctx)
		if err != nil {
			return err
		}

		for _, node := range l.ready {
			e := expectation{subject: subject{aspect: ofOutcome, node: node}}
			if _, ok := registered[node]; !ok {
				e.unmet = fmt.Sprintf("the CSINode of %s does not list the driver yet", node)
			}

			l.expect(e)
		}
	}

	return nil
}

func (l *look) expectInitialized(nodes []corev1.Node) {
	for i := range nodes {
		node := &nodes[i]
		e := expectation{subject: subject{aspect: ofOutcome, node: node.Name}, born: node.CreationTimestamp.Time}

		if kubeapi.IsUninitialized(node) {
			e.unmet = fmt.Sprintf("node %s has no providerID from the CPI yet, and keeps its taint", node.Name)
		}

		switch {
		case kubeapi.IsNodeReady(node):
			l.expect(e)
		case e.unmet != "" && !slices.Contains(l.dead, node.Name):
			l.dead = append(l.dead, node.Name)
		}
	}
}

// waitFor notes what is wrong with the workload as a whole.
func (l *look) waitFor(format string, args ...any) {
	l.expect(expectation{unmet: fmt.Sprintf(format, args...)})
}

// expectReady takes an empty node for the pod of a Deployment.
func (l *look) expectReady(c *kube.Client, pod *corev1.Pod, node string) {
	e := expectation{subject: subject{aspect: ofPod, node: node}, pod: pod, born: pod.CreationTimestamp.Time}

	if !kubeapi.IsPodReady(pod) {
		e.unmet = fmt.Sprintf("pod %s/%s: %s", pod.Namespace, pod.Name, c.Filter.Line(kubeapi.WhyNotReady(pod)))
	}

	l.expect(e)
}
