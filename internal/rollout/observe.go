package rollout

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

// Observe looks at the workloads of one driver, on the nodes that the caller has just listed.
func Observe(ctx context.Context, c *kube.Client, nodes []corev1.Node, workloads []*driver.Workload) (*Status, error) {
	observations, err := observeOn(ctx, c, nodes, workloads)
	if err != nil {
		return nil, err
	}

	return Baseline{}.judge(observations, beforeTimeout), nil
}

// observeAll returns the cluster's nodes, and an observation of each workload.
func observeAll(
	ctx context.Context, c *kube.Client, workloads []*driver.Workload,
) ([]corev1.Node, []*observation, error) {
	nodes, err := c.Nodes(ctx)
	if err != nil {
		return nil, nil, err
	}

	observations, err := observeOn(ctx, c, nodes, workloads)

	return nodes, observations, err
}

func observeOn(
	ctx context.Context, c *kube.Client, nodes []corev1.Node, workloads []*driver.Workload,
) ([]*observation, error) {
	var observations []*observation

	for _, w := range workloads {
		o, err := observePods(ctx, c, w, nodes)
		if err != nil {
			return nil, c.Explain("watch "+w.String(), err)
		}

		if err := observeOutcomes(ctx, c, o, nodes); err != nil {
			return nil, err
		}

		observations = append(observations, o)
	}

	return observations, nil
}

func observePods(ctx context.Context, c *kube.Client, w *driver.Workload, nodes []corev1.Node) (*observation, error) {
	switch w.Kind {
	case "Deployment":
		return observeDeployment(ctx, c, w, nodes)
	case "StatefulSet":
		return observeStatefulSet(ctx, c, w, nodes)
	default:
		return observeDaemonSet(ctx, c, w, nodes)
	}
}

// observeOutcomes adds what a workload is expected to do for the nodes.
func observeOutcomes(ctx context.Context, c *kube.Client, o *observation, nodes []corev1.Node) error {
	if !o.isVerifiable() {
		return nil
	}

	switch {
	case o.workload.Role == driver.RoleCPI:
		o.expectInitialized(nodes)
	case o.workload.Role.IsNodePlugin():
		registered, err := c.Registrations(ctx)
		if err != nil {
			return err
		}

		o.expectRegistered(registered)
	}

	return nil
}

func matching(selector *metav1.LabelSelector) metav1.ListOptions {
	return metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(selector)}
}
