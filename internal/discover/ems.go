package discover

import (
	"cmp"
	"context"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// RefreshHandshakes returns the given facts' vCenters, with a fresh answer from each that can be reached.
// It is for a release that was given, and asks only if the handshake can change the CSI driver's version.
// A vCenter that does not answer is no error here, since giving the release is how users do without it.
func (s *Systems) RefreshHandshakes(ctx context.Context, cfg *config.Config, given facts.Facts) []facts.VCenter {
	release, _ := profiles.ParseVSphereVersion(cmp.Or(cfg.VSphereVersion, given.VSphereVersion))
	if !cfg.Installs(driver.CSI) || profiles.AvoidsEMS(release, profiles.HandshakeNotSeen) {
		return given.VCenters
	}

	all, _ := s.VCenters(ctx, cfg)
	for _, old := range given.VCenters {
		answered := slices.ContainsFunc(all, func(vc facts.VCenter) bool { return vc.Server == old.Server })
		configured := slices.ContainsFunc(cfg.VCenters, func(vc config.VCenter) bool { return vc.Server == old.Server })
		if configured && !answered {
			all = append(all, old)
		}
	}

	return all
}

// AskSyncer looks at the live CSI driver's syncer, if the facts leave a doubt that it can connect.
func (c Cluster) AskSyncer(ctx context.Context, f facts.Facts) profiles.SyncerState {
	release, _ := profiles.ParseVSphereVersion(f.VSphereVersion)
	if !profiles.NeedsEMS(f.CSI.Version) || !profiles.AvoidsEMS(release, f.Handshake()) {
		return profiles.SyncerNotAsked
	}

	controller := c.State.Drivers[driver.CSI].Workload(driver.RoleController)
	switch syncer := controller.SyncerVersion(); {
	case syncer == "":
		return profiles.SyncerUnknown
	case !profiles.NeedsEMS(syncer):
		return profiles.SyncerOlder
	default:
		return c.Client.SyncerState(ctx, controller)
	}
}
