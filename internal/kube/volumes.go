package kube

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

// DriverVolumes names the PVs that cannot be used without the CSI driver: its own, and the in-tree ones that
// Kubernetes has migrated to it.
func (s *State) DriverVolumes() (names []string) {
	// Migration is on by default from 1.25, and then covers static PVs too, which never get an annotation.
	migrates := version.AtLeast(s.Version, "1.25") || slices.ContainsFunc(s.Volumes, isMarkedAsMigrated)

	for i := range s.Volumes {
		pv := &s.Volumes[i]
		if driver.IsCSIVolume(pv) || (migrates && pv.Spec.VsphereVolume != nil) {
			names = append(names, pv.Name)
		}
	}

	return names
}

func isMarkedAsMigrated(pv corev1.PersistentVolume) bool {
	marks := []string{pv.Annotations["pv.kubernetes.io/migrated-to"], pv.Annotations["pv.kubernetes.io/provisioned-by"]}

	return pv.Spec.VsphereVolume != nil && slices.Contains(marks, driver.CSIDriverName)
}

// Attachments lists the CSI driver's VolumeAttachments, which include those of migrated volumes.
func (c *Client) Attachments(ctx context.Context) ([]storagev1.VolumeAttachment, error) {
	ours := func(page *storagev1.VolumeAttachmentList) []storagev1.VolumeAttachment {
		return slices.DeleteFunc(page.Items, func(a storagev1.VolumeAttachment) bool { return a.Spec.Attacher != driver.CSIDriverName })
	}

	attachments, err := List(ctx, c.StorageV1().VolumeAttachments().List, metav1.ListOptions{}, ours)

	return attachments, c.Explain("list the volume attachments", err)
}
