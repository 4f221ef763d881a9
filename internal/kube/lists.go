package kube

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// Nodes lists the nodes, with what slimNode keeps.
func (c *Client) Nodes(ctx context.Context) ([]corev1.Node, error) {
	items := func(page *corev1.NodeList) []corev1.Node { return slimEach(page.Items, slimNode) }

	nodes, err := List(ctx, c.CoreV1().Nodes().List, metav1.ListOptions{Limit: smallPageSize}, items)

	return nodes, c.Explain("list the nodes", err)
}

// Pods lists the whole pods of a workload. For one that has a pod on every node, use SlimPods.
func (c *Client) Pods(ctx context.Context, w *driver.Workload) ([]corev1.Pod, error) {
	return c.podsOf(ctx, w, func(page *corev1.PodList) []corev1.Pod { return page.Items })
}

// SlimPods lists the pods of a workload, with what slimPod keeps. The caller must not change them.
func (c *Client) SlimPods(ctx context.Context, w *driver.Workload) ([]corev1.Pod, error) {
	return c.podsOf(ctx, w, func(page *corev1.PodList) []corev1.Pod { return slimPods(page.Items) })
}

func (c *Client) podsOf(
	ctx context.Context, w *driver.Workload, items func(*corev1.PodList) []corev1.Pod,
) ([]corev1.Pod, error) {
	options := metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(w.Selector), Limit: smallPageSize}

	pods, err := List(ctx, c.CoreV1().Pods(w.Namespace).List, options, items)

	return pods, c.Explain("list the pods of "+w.String(), err)
}

// PodsInTransit lists, in every namespace, the pods with a PVC or an in-tree vSphere volume that have not started, or
// have ended and are being deleted. They have what slimPod keeps.
func (c *Client) PodsInTransit(ctx context.Context) ([]corev1.Pod, error) {
	withVolumes := func(page *corev1.PodList) []corev1.Pod {
		return slices.DeleteFunc(slimEach(page.Items, slimPod), func(pod corev1.Pod) bool {
			isInTransit := pod.Status.Phase == corev1.PodPending || pod.DeletionTimestamp != nil

			return !isInTransit || !slices.ContainsFunc(pod.Spec.Volumes, kubeapi.IsPersistent)
		})
	}
	options := metav1.ListOptions{FieldSelector: "status.phase!=" + string(corev1.PodRunning)}

	pods, err := List(ctx, c.CoreV1().Pods("").List, options, withVolumes)

	return pods, c.Explain("list the pods that do not run", err)
}

// Secrets lists the Secrets that have the labels, in every namespace.
func (c *Client) Secrets(ctx context.Context, labels string) ([]corev1.Secret, error) {
	items := func(page *corev1.SecretList) []corev1.Secret { return page.Items }

	secrets, err := List(ctx, c.CoreV1().Secrets("").List, metav1.ListOptions{LabelSelector: labels}, items)

	return secrets, c.Explain("list the Secrets with "+labels, err)
}

// OurSecretsNamed lists the Secrets of a name that our charts have rendered, in every namespace.
func (c *Client) OurSecretsNamed(ctx context.Context, name string) ([]corev1.Secret, error) {
	items := func(page *corev1.SecretList) []corev1.Secret { return page.Items }
	options := metav1.ListOptions{
		FieldSelector: "metadata.name=" + name,
		LabelSelector: driver.PartOfLabel + "=" + driver.Tool,
	}

	secrets, err := List(ctx, c.CoreV1().Secrets("").List, options, items)

	return secrets, c.Explain("look for the Secret "+name, err)
}

// ConfigMapsNamed lists the ConfigMaps of a name, in one namespace or with "" in all.
func (c *Client) ConfigMapsNamed(ctx context.Context, namespace, name string) ([]corev1.ConfigMap, error) {
	items := func(page *corev1.ConfigMapList) []corev1.ConfigMap { return page.Items }
	options := metav1.ListOptions{FieldSelector: "metadata.name=" + name}

	found, err := List(ctx, c.CoreV1().ConfigMaps(namespace).List, options, items)

	return found, c.Explain("look for the ConfigMap "+name, err)
}

// Leases lists the Leases of a namespace.
func (c *Client) Leases(ctx context.Context, namespace string) ([]coordinationv1.Lease, error) {
	items := func(page *coordinationv1.LeaseList) []coordinationv1.Lease { return page.Items }

	leases, err := List(ctx, c.CoordinationV1().Leases(namespace).List, metav1.ListOptions{}, items)

	return leases, c.Explain("list the Leases", err)
}

// Events lists the events that match a field selector, oldest first.
func (c *Client) Events(ctx context.Context, namespace, fields string) ([]corev1.Event, error) {
	items := func(page *corev1.EventList) []corev1.Event { return slimEach(page.Items, slimEvent) }

	events, err := List(ctx, c.CoreV1().Events(namespace).List, metav1.ListOptions{FieldSelector: fields}, items)
	slices.SortStableFunc(events, func(a, b corev1.Event) int {
		return kubeapi.LastSeen(a).Compare(kubeapi.LastSeen(b))
	})

	return events, c.Explain("list events", err)
}

// Workloads lists those of the vSphere drivers and of snapshot controllers, whoever installed them.
func (c *Client) Workloads(ctx context.Context) ([]*driver.Workload, error) {
	deployments, err := List(ctx, c.AppsV1().Deployments("").List, metav1.ListOptions{},
		func(page *appsv1.DeploymentList) []*driver.Workload {
			return driversAmong(page.Items, driver.OfDeployment)
		})
	if err != nil {
		return nil, c.Explain("list the Deployments", err)
	}

	daemonSets, err := List(ctx, c.AppsV1().DaemonSets("").List, metav1.ListOptions{},
		func(page *appsv1.DaemonSetList) []*driver.Workload {
			return driversAmong(page.Items, driver.OfDaemonSet)
		})
	if err != nil {
		return nil, c.Explain("list the DaemonSets", err)
	}

	statefulSets, err := List(ctx, c.AppsV1().StatefulSets("").List, metav1.ListOptions{},
		func(page *appsv1.StatefulSetList) []*driver.Workload {
			return driversAmong(page.Items, driver.OfStatefulSet)
		})

	// The controller is a StatefulSet only in CSI 1.0, so an account that has found it elsewhere need not see them.
	if apierrors.IsForbidden(err) && driver.WithRole(deployments, driver.RoleController) != nil {
		err = nil
	}

	return slices.Concat(deployments, daemonSets, statefulSets), c.Explain("list the StatefulSets", err)
}

func driversAmong[T any](objects []T, describe func(*T) *driver.Workload) []*driver.Workload {
	var found []*driver.Workload

	for i := range objects {
		if w := describe(&objects[i]); w.Role != "" {
			found = append(found, w)
		}
	}

	return found
}
