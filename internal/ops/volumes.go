package ops

import (
	"context"
	"slices"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/volumes"
)

// VolumeReader runs the forms of "volumes". They only read, on anyone's install.
type VolumeReader struct {
	*Installer

	// Config is nil if there is no vsphere.yaml. The live driver's own config then names the vCenters and the logins.
	Config *config.Config
	Getenv func(string) string
	// MinAge is how old a disk must be to be called orphaned or unclaimed.
	MinAge time.Duration
}

// List reports on every PV.
func (r *VolumeReader) List(ctx context.Context) (*volumes.Report, error) {
	survey, err := r.Survey(ctx, collect.Scope{})
	if err != nil {
		return nil, err
	}

	return volumes.List(survey), nil
}

// Show reports on one PVC, PV or disk.
func (r *VolumeReader) Show(ctx context.Context, name string) (*volumes.Report, error) {
	name = evidence.CanonicalDiskID(name)

	survey, err := r.Survey(ctx, collect.Scope{Name: name})
	if err != nil {
		return nil, err
	}

	return volumes.Show(survey, name, r.MinAge)
}

// Orphans reports on the disks that nothing uses, and on the PVs whose disk is gone.
func (r *VolumeReader) Orphans(ctx context.Context) (*volumes.Report, error) {
	survey, err := r.Survey(ctx, collect.Scope{Orphans: true})
	if err != nil {
		return nil, err
	}

	return volumes.Orphans(survey, r.MinAge), nil
}

// AsPV returns the objects that bring a disk back. It creates nothing.
func (r *VolumeReader) AsPV(ctx context.Context, restore volumes.Restore) (*volumes.Restored, error) {
	restore.DiskID = evidence.CanonicalDiskID(restore.DiskID)

	err := restore.Validate()
	if err != nil {
		return nil, err
	}

	survey, err := r.Survey(ctx, collect.Scope{Name: restore.DiskID, Orphans: true, Placement: true})
	if err != nil {
		return nil, err
	}

	return volumes.AsPV(survey, restore)
}

// Survey reads what a report is made from.
func (r *VolumeReader) Survey(ctx context.Context, scope collect.Scope) (*evidence.Survey, error) {
	r.UI.Working("Reading the cluster")

	var (
		request    collect.Request
		configured []config.VCenter
	)

	if r.Config != nil && slices.Contains(r.Config.Enabled(), driver.CSI) {
		request, configured = loginsOf(r.Config, r.Getenv), r.Config.VCenters
	}

	cluster, err := r.Systems.Inspect(ctx, configured)
	if err != nil {
		return nil, err
	}

	if gap := cluster.PVs.Gap(); gap != nil {
		return nil, gap.Err()
	}

	return r.Systems.Survey(ctx, cluster, request, scope, r.UI.Working)
}

// loginsOf is a request that takes only the CSI driver's vCenters and logins from the settings, and renders nothing.
func loginsOf(cfg *config.Config, getenv func(string) string) collect.Request {
	withPasswords, err := cfg.ReadPasswords(getenv)
	if err == nil {
		cfg = withPasswords
	}

	return collect.Request{
		Settings:    map[driver.Name]*config.Config{driver.CSI: cfg},
		NoPasswords: evidence.GapOf(evidence.NoAccess, err),
	}
}
