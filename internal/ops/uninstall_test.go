package ops

import (
	"testing"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func snapshotOf(name string) []snapshotv1.VolumeSnapshotContent {
	return []snapshotv1.VolumeSnapshotContent{{Spec: snapshotv1.VolumeSnapshotContentSpec{Driver: name}}}
}

func TestRefuseAbandoning(t *testing.T) {
	attachments := []storagev1.VolumeAttachment{{Spec: storagev1.VolumeAttachmentSpec{NodeName: "worker-1"}}}

	for name, c := range map[string]struct {
		found dependents
		want  string
	}{
		"nothing":                    {dependents{}, ""},
		"our snapshot controller":    {dependents{hasOnlyOurController: true}, ""},
		"PVs":                        {dependents{pvs: []string{"a", "b"}}, "volumes (2, such as a)"},
		"an attachment without a PV": {dependents{attachments: attachments}, "such as one to node worker-1"},
		"a snapshot without a PV": {
			dependents{snapshots: snapshotOf(driver.CSIDriverName)}, "VolumeSnapshotContents",
		},
		"another driver's snapshot": {dependents{snapshots: snapshotOf("other")}, ""},
		"another driver's snapshot, which needs our controller": {
			dependents{snapshots: snapshotOf("other"), hasOnlyOurController: true}, "the snapshots of other",
		},
	} {
		t.Run(name, func(t *testing.T) { checkRefusal(t, refuseAbandoning(c.found), c.want) })
	}
}
