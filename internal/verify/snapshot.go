package verify

import (
	"context"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// restoredPrefix starts the name of a PVC that is made from a snapshot.
const restoredPrefix = "restored-"

func (a *attempt) snapshotName() string { return "snapshot-" + a.id }

// snapshot comes after expand, since a volume that has one cannot be expanded.
func (a *attempt) snapshot(ctx context.Context) (string, error) {
	class, err := a.copySnapshotClass(ctx, a.id)
	if err != nil {
		return "", err
	}

	// The driver restores only into the size that the volume had.
	pvc, err := a.volume.readPVC(ctx)
	if err != nil {
		return "", err
	}

	a.snapshotSize = *pvc.Spec.Resources.Requests.Storage()

	api := a.client.SnapshotV1.VolumeSnapshots(a.name)
	snapshot := &snapshotv1.VolumeSnapshot{
		ObjectMeta: a.meta(a.snapshotName()),
		Spec: snapshotv1.VolumeSnapshotSpec{
			VolumeSnapshotClassName: &class,
			Source:                  snapshotv1.VolumeSnapshotSource{PersistentVolumeClaimName: &pvc.Name},
		},
	}

	if _, err := create(ctx, a.client, "a VolumeSnapshot", api.Create, snapshot); err != nil {
		return "", err
	}

	return "a snapshot is ready, by the VolumeSnapshotClass " + a.plan.snapshotClass.Name,
		a.await(ctx, func() (*unmet, error) {
			live, err := api.Get(ctx, snapshot.Name, metav1.GetOptions{})
			if err != nil {
				return nil, a.client.Explain("read the VolumeSnapshot", err)
			}

			return whyNotReady(live.Status), nil
		})
}

// whyNotReady returns nil for a snapshot that can be restored.
func whyNotReady(status *snapshotv1.VolumeSnapshotStatus) *unmet {
	switch {
	case status == nil:
		return &unmet{outcome: failure("no snapshot controller has taken up the snapshot")}
	case ptr.Deref(status.ReadyToUse, false):
		return nil
	case status.Error == nil:
		return &unmet{outcome: failure("the snapshot is not ready")}
	default:
		message := ptr.Deref(status.Error.Message, "")
		failed := failure("the snapshot is not ready").quoting(message)

		return &unmet{outcome: failed, isDefinite: isDriversRefusal(message)}
	}
}

func (a *attempt) restore(ctx context.Context) (string, error) {
	a.step.Node = a.nodes[0]

	claim := a.claim(a.snapshotSize)
	claim.DataSource = &corev1.TypedLocalObjectReference{
		APIGroup: new(snapshotv1.GroupName),
		Kind:     "VolumeSnapshot",
		Name:     a.snapshotName(),
	}

	restored, err := a.createVolume(ctx, restoredPrefix+a.id, claim)
	if err != nil {
		return "", err
	}

	restored.asRoot = a.volume.asRoot

	pod, err := a.bind(ctx, restored, "read")
	if err != nil {
		return "", err
	}

	found, err := a.collect(ctx, restored, pod)
	if err != nil {
		return "", err
	}

	return "restored it into a new PVC, and read the same data", a.compare(found)
}
