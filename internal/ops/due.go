package ops

import (
	"cmp"
	"context"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// upgradeOf returns what install would change today about a driver. If vCenter cannot be asked, it goes by the
// recorded vSphere version, and says so in the Doubt. It also returns the vSphere version that it went by.
func (in *Installer) upgradeOf(
	ctx context.Context, c *collect.Cluster, d driver.Name, recorded *plan.Choice, pins *config.Config,
) (plan.Upgrade, profiles.VSphereVersion) {
	f := facts.Facts{
		VSphereVersion: cmp.Or(pins.VSphereVersion, recorded.Config.VSphereVersion),
		KubeVersion:    c.Version(),
		Distribution:   recorded.Config.Distribution,
		CPI:            facts.Live{Version: recorded.Config.CPI.Version},
		CSI:            facts.Live{Version: recorded.Config.CSI.Version},
	}

	var unasked error
	if d == driver.CSI {
		unasked = in.askVCenters(ctx, pins, recorded.Config, &f)
		f.CSI.Syncer = c.AskSyncer(ctx, f)
	}

	upgrade, err := plan.UpgradeOf(d, recorded, pins, f)
	upgrade.Doubt = cmp.Or(err, unasked, upgrade.Doubt)

	vsphere, _ := profiles.ParseVSphereVersion(f.VSphereVersion) // each source has been parsed before

	return upgrade, vsphere
}

// askVCenters puts the recorded vCenters' version, unless cfg gives it, and their handshakes into the facts.
func (in *Installer) askVCenters(ctx context.Context, cfg, recorded *config.Config, f *facts.Facts) error {
	if cfg.VSphereVersion != "" {
		given := recorded.Clone()
		given.VSphereVersion = cfg.VSphereVersion
		f.VCenters = in.Systems.RefreshHandshakes(ctx, given, facts.Facts{})

		return nil
	}

	vsphere, err := in.Systems.AskVSphere(ctx, recorded)
	if err != nil {
		return err
	}

	f.VSphereVersion, f.VCenters = vsphere.Version, vsphere.VCenters

	return nil
}
