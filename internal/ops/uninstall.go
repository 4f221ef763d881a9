package ops

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/discover"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

// Uninstall removes our releases of the given drivers, once confirm has returned nil.
func (in *Installer) Uninstall(ctx context.Context, drivers []driver.Name, force bool, confirm func(question string) error) error {
	c, _, err := in.inspect(ctx)
	if err != nil {
		return err
	}
	removal, err := release.PrepareRemoval(ctx, c.Client, c.State, drivers)
	if err != nil {
		return err
	}
	if len(removal.Drivers) == 0 {
		in.UI.Say("There is no release of ours to remove.")
		return nil
	}
	if !force && slices.Contains(removal.Drivers, driver.CSI) {
		if err := refuseToAbandonVolumes(ctx, c); err != nil {
			return err
		}
	}

	for _, note := range removal.Notes {
		in.UI.Say("Note: %s.", note)
	}

	var names []string
	for _, d := range removal.Drivers {
		names = append(names, d.ReleaseName())
	}
	if err := confirm(fmt.Sprintf("Remove %s from the cluster at %s?", strings.Join(names, " and "), c.Client.Server)); err != nil {
		return err
	}
	err = in.locked(ctx, c, func(ctx context.Context) error {
		return removal.Execute(ctx, func(change release.Change) { in.UI.Say("deleted %s", change.Object()) })
	})
	if err == nil {
		in.UI.Say("Removed %s. Namespaces, volumes, and whatever the drivers made themselves are still there.", strings.Join(names, " and "))
	}
	return err
}

// refuseToAbandonVolumes stops the removal of a CSI driver that something still depends on.
func refuseToAbandonVolumes(ctx context.Context, c discover.Cluster) error {
	const fix = "delete them first, or pass --force, which keeps them"

	if volumes := c.State.DriverVolumes(); len(volumes) > 0 {
		return fmt.Errorf("the CSI driver has volumes (%d, such as %s), which could no longer be mounted, moved or deleted; %s",
			len(volumes), volumes[0], fix)
	}

	// A migrated in-tree volume that is written into a pod has no PV.
	attachments, err := c.Client.Attachments(ctx)
	if err != nil {
		return err
	}
	if len(attachments) > 0 {
		return fmt.Errorf("the CSI driver has VolumeAttachments (%d, such as one to node %s), which could no longer be detached; "+
			"stop their pods first, or pass --force", len(attachments), attachments[0].Spec.NodeName)
	}

	if !c.State.Serves(driver.SnapshotAPI) {
		return nil
	}

	snapshots, err := c.Client.Snapshots(ctx)
	if len(snapshots) > 0 {
		return fmt.Errorf("the CSI driver has VolumeSnapshotContents, which could no longer be restored or deleted; %s", fix)
	}

	return err
}
