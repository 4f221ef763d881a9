package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

// Removal says what Uninstall is to remove.
type Removal struct {
	Drivers []driver.Name
	// Force removes the CSI driver although it has volumes.
	Force bool
	// Confirm returns nil if the user agrees.
	Confirm func(question string) error
}

// Uninstall removes our releases of some drivers.
func (in *Installer) Uninstall(ctx context.Context, asked Removal) error {
	c, _, err := in.inspect(ctx, nil)
	if err != nil {
		return err
	}

	removal, err := release.PrepareRemoval(ctx, c, asked.Drivers)
	if err != nil {
		return err
	}

	if len(removal.Drivers) == 0 {
		in.UI.Say("There is no release from vsphere-install to remove.")

		return nil
	}

	if !asked.Force && slices.Contains(removal.Drivers, driver.CSI) {
		if err := checkNothingDepends(ctx, c); err != nil {
			return err
		}
	}

	for _, note := range removal.Notes {
		in.UI.Say("Note: %s.", note)
	}

	releases := releaseNames(removal.Drivers)
	if err := asked.Confirm(fmt.Sprintf("Remove %s from the cluster at %s?", releases, c.Server)); err != nil {
		return err
	}

	err = in.locked(ctx, c, func(ctx context.Context) error {
		return removal.Execute(ctx, func(change release.Change) { in.UI.Say("deleted %s", change.Object()) })
	})
	if err != nil {
		return err
	}

	in.UI.Say("Removed %s. Namespaces, volumes, and whatever the drivers made themselves are still there.", releases)

	return nil
}

func releaseNames(drivers []driver.Name) string {
	var names []string
	for _, name := range drivers {
		names = append(names, name.ReleaseName())
	}

	return strings.Join(names, " and ")
}

// dependents are what cannot be used or deleted without the CSI driver.
type dependents struct {
	pvs []string
	// attachments include those of migrated in-tree volumes that are written into a pod, and so have no PV.
	attachments []storagev1.VolumeAttachment
	// snapshots are those of every driver.
	snapshots []snapshotv1.VolumeSnapshotContent
	// hasOnlyOurController is true if the cluster's only snapshot controller would go with the driver.
	hasOnlyOurController bool
}

func checkNothingDepends(ctx context.Context, c *collect.Cluster) error {
	found := dependents{
		pvs:                  c.DriverPVs(),
		hasOnlyOurController: c.OurSnapshotController != nil && len(c.SnapshotControllers()) == 1,
	}

	var attachmentsErr, snapshotsErr error

	found.attachments, attachmentsErr = c.Client.Attachments(ctx)
	if c.Serves(driver.SnapshotAPI) {
		found.snapshots, snapshotsErr = c.Client.SnapshotContents(ctx)
	}

	return cmp.Or(refuseAbandoning(found), attachmentsErr, snapshotsErr)
}

// refuseAbandoning stops the removal of a CSI driver that something still depends on.
func refuseAbandoning(found dependents) error {
	const deleteFirst = "delete them first, or pass --force, which keeps them"

	isOfDriver := func(c snapshotv1.VolumeSnapshotContent) bool { return c.Spec.Driver == driver.CSIDriverName }

	switch {
	case len(found.pvs) > 0:
		return problem.New("the CSI driver has volumes (%d, such as %s), which could no longer be mounted, moved or "+
			"deleted", len(found.pvs), found.pvs[0]).WithFix(deleteFirst)
	case len(found.attachments) > 0:
		return problem.New("the CSI driver has VolumeAttachments (%d, such as one to node %s), which could no longer "+
			"be detached", len(found.attachments), found.attachments[0].Spec.NodeName).
			WithFix("stop their pods first, or pass --force")
	case slices.ContainsFunc(found.snapshots, isOfDriver):
		return problem.New("the CSI driver has VolumeSnapshotContents, which could no longer be restored or deleted").
			WithFix(deleteFirst)
	case found.hasOnlyOurController && len(found.snapshots) > 0:
		return problem.New("the snapshot controller would go with the CSI driver, and the snapshots of %s could then "+
			"no longer be deleted", found.snapshots[0].Spec.Driver).
			WithFix("pass --force, and then install another snapshot controller; the CRDs and the snapshots stay")
	default:
		return nil
	}
}
