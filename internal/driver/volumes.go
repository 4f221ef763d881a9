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

// Operation is a stage in the life of a volume, or the start of the driver.
type Operation string

// The operations.
const (
	Start     Operation = "start"
	Provision Operation = "provision"
	Attach    Operation = "attach"
	Mount     Operation = "mount"
	Expand    Operation = "expand"
	Snapshot  Operation = "snapshot"
	Detach    Operation = "detach"
	Delete    Operation = "delete"
)

// Sidecar returns the part of the name of the controller's container that asks the driver for an operation, or "".
func (o Operation) Sidecar() string {
	return map[Operation]string{
		Provision: "provisioner",
		Attach:    "attacher",
		Expand:    "resizer",
		Snapshot:  "snapshotter",
		Detach:    "attacher",
		Delete:    "provisioner",
	}[o]
}

// AttacherFinalizer keeps a PV or a VolumeAttachment until csi-attacher has detached the volume.
const AttacherFinalizer = "external-attacher/csi-vsphere-vmware-com"
