package ops

import (
	"testing"

	storagev1 "k8s.io/api/storage/v1"
)

func TestRefuseAbandoning(t *testing.T) {
	attachments := []storagev1.VolumeAttachment{{Spec: storagev1.VolumeAttachmentSpec{NodeName: "worker-1"}}}

	for name, c := range map[string]struct {
		found dependents
		want  string
	}{
		"nothing":                    {dependents{}, ""},
		"a snapshot API, unused":     {dependents{snapshots: map[string]int{}}, ""},
		"PVs":                        {dependents{pvs: []string{"a", "b"}}, "volumes (2, such as a)"},
		"an attachment without a PV": {dependents{attachments: attachments}, "such as one to node worker-1"},
		"a snapshot without a PV":    {dependents{snapshots: map[string]int{"gone": 1}}, "VolumeSnapshotContents"},
	} {
		t.Run(name, func(t *testing.T) { checkRefusal(t, refuseAbandoning(c.found), c.want) })
	}
}
