package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/cluster"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

// Uninstall removes our releases of the given drivers, once confirm has returned nil.
func (in *Installer) Uninstall(ctx context.Context, drivers []config.Driver, force bool, confirm func(question string) error) error {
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
	var volumes, names []string
	for i := range c.State.Volumes {
		if pv := &c.State.Volumes[i]; cluster.IsOurs(pv) {
			volumes = append(volumes, pv.Name)
		}
	}
	if len(volumes) > 0 && !force && slices.Contains(removal.Drivers, config.DriverCSI) {
		return fmt.Errorf("the CSI driver has volumes (%d, such as %s), which could no longer be mounted, moved or deleted; delete them first, or pass --force, which keeps them",
			len(volumes), volumes[0])
	}
	for _, d := range removal.Drivers {
		names = append(names, d.Release())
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
