package driver

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// IsCSIVolume reports whether a volume names the CSI driver. A migrated in-tree volume does not.
func IsCSIVolume(pv *corev1.PersistentVolume) bool {
	return pv.Spec.CSI != nil && pv.Spec.CSI.Driver == CSIDriverName
}

// IsFileVolume reports whether a volume handle is that of a file share, and not of a disk.
func IsFileVolume(handle string) bool { return strings.HasPrefix(handle, "file:") }
