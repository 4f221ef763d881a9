package kube

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// PVs lists the PersistentVolumes.
func (c *Client) PVs(ctx context.Context) ([]corev1.PersistentVolume, error) {
	items := func(page *corev1.PersistentVolumeList) []corev1.PersistentVolume { return slimEach(page.Items, slimPV) }

	pvs, err := List(ctx, c.CoreV1().PersistentVolumes().List, metav1.ListOptions{}, items)

	return pvs, c.Explain("list the PVs", err)
}

// PVCs lists the PersistentVolumeClaims of every namespace.
func (c *Client) PVCs(ctx context.Context) ([]corev1.PersistentVolumeClaim, error) {
	items := func(page *corev1.PersistentVolumeClaimList) []corev1.PersistentVolumeClaim {
		return slimEach(page.Items, slimPVC)
	}

	pvcs, err := List(ctx, c.CoreV1().PersistentVolumeClaims("").List, metav1.ListOptions{}, items)

	return pvcs, c.Explain("list the PVCs", err)
}

// StorageClasses lists those of every provisioner.
func (c *Client) StorageClasses(ctx context.Context) ([]storagev1.StorageClass, error) {
	items := func(page *storagev1.StorageClassList) []storagev1.StorageClass { return page.Items }

	classes, err := List(ctx, c.StorageV1().StorageClasses().List, metav1.ListOptions{}, items)

	return classes, c.Explain("list the StorageClasses", err)
}

// CSIDriver returns the CSI driver's object of that kind, or nil.
func (c *Client) CSIDriver(ctx context.Context) (*storagev1.CSIDriver, error) {
	object, err := Optional(c.StorageV1().CSIDrivers().Get(ctx, driver.CSIDriverName, metav1.GetOptions{}))

	return object, c.Explain("read the CSIDriver", err)
}

// Registrations returns the CSI driver's entry in each CSINode that has one, by node.
func (c *Client) Registrations(ctx context.Context) (map[string]storagev1.CSINodeDriver, error) {
	items := func(page *storagev1.CSINodeList) []storagev1.CSINode { return page.Items }

	nodes, err := List(ctx, c.StorageV1().CSINodes().List, metav1.ListOptions{}, items)
	if err != nil {
		return nil, c.Explain("list the CSINodes", err)
	}

	registered := map[string]storagev1.CSINodeDriver{}

	for _, node := range nodes {
		for _, entry := range node.Spec.Drivers {
			if entry.Name == driver.CSIDriverName {
				registered[node.Name] = entry
			}
		}
	}

	return registered, nil
}

// Attachments lists the CSI driver's VolumeAttachments, which include those of migrated volumes.
func (c *Client) Attachments(ctx context.Context) ([]storagev1.VolumeAttachment, error) {
	ours := func(page *storagev1.VolumeAttachmentList) []storagev1.VolumeAttachment {
		return slices.DeleteFunc(page.Items, func(a storagev1.VolumeAttachment) bool {
			return a.Spec.Attacher != driver.CSIDriverName
		})
	}

	attachments, err := List(ctx, c.StorageV1().VolumeAttachments().List, metav1.ListOptions{}, ours)

	return attachments, c.Explain("list the VolumeAttachments", err)
}
