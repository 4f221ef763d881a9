package kube

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// Nodes lists the nodes.
func (c *Client) Nodes(ctx context.Context) ([]corev1.Node, error) {
	nodes, err := List(ctx, c.CoreV1().Nodes().List, metav1.ListOptions{}, func(l *corev1.NodeList) []corev1.Node {
		for i := range l.Items { // most of a node's size, and of no use here
			l.Items[i].Status.Images, l.Items[i].ManagedFields = nil, nil
		}
		return l.Items
	})
	return nodes, c.Explain("list the nodes", err)
}

// Pods lists the pods of a workload.
func (c *Client) Pods(ctx context.Context, w *driver.Workload) ([]corev1.Pod, error) {
	pods, err := List(ctx, c.CoreV1().Pods(w.Namespace).List, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(w.Selector)}, func(l *corev1.PodList) []corev1.Pod { return l.Items })
	return pods, c.Explain("list the pods of "+w.String(), err)
}

// Volumes lists the PersistentVolumes.
func (c *Client) Volumes(ctx context.Context) ([]corev1.PersistentVolume, error) {
	volumes, err := List(ctx, c.CoreV1().PersistentVolumes().List, metav1.ListOptions{},
		func(l *corev1.PersistentVolumeList) []corev1.PersistentVolume { return l.Items })
	return volumes, c.Explain("list the volumes", err)
}

// Classes lists the storage classes.
func (c *Client) Classes(ctx context.Context) ([]storagev1.StorageClass, error) {
	classes, err := List(ctx, c.StorageV1().StorageClasses().List, metav1.ListOptions{},
		func(l *storagev1.StorageClassList) []storagev1.StorageClass { return l.Items })
	return classes, c.Explain("list the storage classes", err)
}

// Registrations returns the CSI driver's entry in each CSINode that has one, by node.
func (c *Client) Registrations(ctx context.Context) (map[string]storagev1.CSINodeDriver, error) {
	nodes, err := List(ctx, c.StorageV1().CSINodes().List, metav1.ListOptions{}, func(l *storagev1.CSINodeList) []storagev1.CSINode { return l.Items })
	registered := map[string]storagev1.CSINodeDriver{}
	for _, node := range nodes {
		for _, entry := range node.Spec.Drivers {
			if entry.Name == driver.CSIDriverName {
				registered[node.Name] = entry
			}
		}
	}
	return registered, c.Explain("list the CSINodes", err)
}

// Secrets lists the Secrets that have the labels, in every namespace.
func (c *Client) Secrets(ctx context.Context, labels string) ([]corev1.Secret, error) {
	secrets, err := List(ctx, c.CoreV1().Secrets("").List, metav1.ListOptions{LabelSelector: labels}, func(l *corev1.SecretList) []corev1.Secret { return l.Items })
	return secrets, c.Explain("list the Secrets with "+labels, err)
}

// Events lists the events that match a field selector, oldest first.
func (c *Client) Events(ctx context.Context, namespace, fields string) ([]corev1.Event, error) {
	events, err := List(ctx, c.CoreV1().Events(namespace).List, metav1.ListOptions{FieldSelector: fields}, func(l *corev1.EventList) []corev1.Event { return l.Items })
	when := func(e corev1.Event) metav1.Time {
		if e.LastTimestamp.IsZero() {
			return e.CreationTimestamp
		}
		return e.LastTimestamp
	}
	slices.SortStableFunc(events, func(a, b corev1.Event) int { return when(a).Compare(when(b).Time) })
	return events, c.Explain("list events", err)
}

// Snapshots counts the CSI driver's snapshots by volume handle. The cluster must serve SnapshotAPI.
func (c *Client) Snapshots(ctx context.Context) (map[string]int, error) {
	contents, err := c.snapshotObjects(ctx, "volumesnapshotcontents", "spec", "driver")
	counts := map[string]int{}
	for _, content := range contents {
		volume, _, _ := unstructured.NestedString(content.Object, "spec", "source", "volumeHandle")
		counts[volume]++
	}
	return counts, err
}

// HasSnapshotClass reports whether the CSI driver has one. The cluster must serve SnapshotAPI.
func (c *Client) HasSnapshotClass(ctx context.Context) (bool, error) {
	classes, err := c.snapshotObjects(ctx, "volumesnapshotclasses", "driver")
	return len(classes) > 0, err
}

func (c *Client) snapshotObjects(ctx context.Context, plural string, driverField ...string) ([]unstructured.Unstructured, error) {
	resource := schema.GroupVersionResource{Group: "snapshot.storage.k8s.io", Version: "v1", Resource: plural}
	found, err := List(ctx, c.Dynamic.Resource(resource).List, metav1.ListOptions{}, func(l *unstructured.UnstructuredList) []unstructured.Unstructured {
		return slices.DeleteFunc(l.Items, func(o unstructured.Unstructured) bool {
			name, _, _ := unstructured.NestedString(o.Object, driverField...)
			return name != driver.CSIDriverName
		})
	})
	return found, c.Explain("list the "+plural, err)
}

// Workloads lists the Deployments and DaemonSets of the vSphere drivers, whoever installed them.
func (c *Client) Workloads(ctx context.Context) ([]*driver.Workload, error) {
	notADriver := func(w *driver.Workload) bool { return w.Role == "" }
	deployments, err := List(ctx, c.AppsV1().Deployments("").List, metav1.ListOptions{}, func(l *appsv1.DeploymentList) (found []*driver.Workload) {
		for _, d := range l.Items {
			found = append(found, driver.OfDeployment(&d))
		}
		return slices.DeleteFunc(found, notADriver)
	})
	if err != nil {
		return nil, c.Explain("list the Deployments", err)
	}
	daemonSets, err := List(ctx, c.AppsV1().DaemonSets("").List, metav1.ListOptions{}, func(l *appsv1.DaemonSetList) (found []*driver.Workload) {
		for _, d := range l.Items {
			found = append(found, driver.OfDaemonSet(&d))
		}
		return slices.DeleteFunc(found, notADriver)
	})
	return append(deployments, daemonSets...), c.Explain("list the DaemonSets", err)
}
