package importer

import (
	"context"
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

func (im *importer) addSnapshotClassObject(at origin, object *tree) {
	if object.text("driver") != driver.CSIDriverName {
		im.skipBecause(at, "it is of another driver")

		return
	}

	var class snapshotv1.VolumeSnapshotClass

	isValid := im.decodeObject(at, object, &class)
	if isValid {
		im.noteRead(at.String(), "a VolumeSnapshotClass of the CSI driver")
		im.snapshotClasses = append(im.snapshotClasses, class)
	}
}

func (im *importer) addLiveSnapshotClasses(ctx context.Context, cluster *collect.Cluster) {
	classes, err := cluster.SnapshotClasses(ctx)
	if err != nil {
		im.drop("the VolumeSnapshotClasses", "all of them, since they could not be read: "+problem.Of(err).Cause)

		return
	}

	// Carrying a class over asks for snapshots, which a site without the sidecar may be too old for.
	if cluster.Driver(driver.CSI).Workload(driver.RoleController).HasSidecar("snapshotter") {
		im.addSnapshotClasses(classes)

		return
	}

	for _, class := range classes {
		im.dropSnapshotClass(class, "the driver runs no csi-snapshotter")
	}
}

// addSnapshotClasses carries over the default one, or else the first, since vsphere.yaml has keys for only one.
func (im *importer) addSnapshotClasses(classes []snapshotv1.VolumeSnapshotClass) {
	snapshots := &im.Config.CSI.Snapshots
	chosen := max(slices.IndexFunc(classes, isDefaultSnapshotClass), 0)

	for i, class := range classes {
		switch {
		case i != chosen:
			im.dropSnapshotClass(class, "vsphere.yaml describes only one")
		case len(class.Parameters) > 0:
			im.dropSnapshotClass(class, "it has parameters")
		case !ptr.Deref(snapshots.Enabled, true):
			im.dropSnapshotClass(class, "the source has snapshots turned off")
		default:
			snapshots.Enabled = new(true)
			snapshots.Class = config.SnapshotClass{
				Name:           class.Name,
				Default:        isDefaultSnapshotClass(class),
				DeletionPolicy: string(unless(snapshotv1.VolumeSnapshotContentDelete, class.DeletionPolicy)),
				Labels:         usersOwn(class.Labels),
			}
		}
	}
}

func (im *importer) dropSnapshotClass(class snapshotv1.VolumeSnapshotClass, reason string) {
	im.drop("VolumeSnapshotClass "+class.Name, "all of it, since "+reason+"; it stays in the cluster as it is")
}

func isDefaultSnapshotClass(class snapshotv1.VolumeSnapshotClass) bool {
	return class.Annotations["snapshot.storage.kubernetes.io/is-default-class"] == "true"
}
