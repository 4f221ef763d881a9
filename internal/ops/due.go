package ops

import (
	"cmp"
	"context"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// dueUpgrade is what would change today about a driver.
type dueUpgrade struct {
	plan.Upgrade

	// vsphere is the version that this went by. isVSphereCurrent is false if that is only the recorded one.
	vsphere          evidence.Part[profiles.VSphereVersion]
	isVSphereCurrent bool
}

// upgradeOfOurs returns what install would change. If vCenter cannot be asked, it goes by the recorded vSphere
// version, and says so in the Doubt.
func (r *statusReader) upgradeOfOurs(ctx context.Context, d driver.Name, recorded *plan.Choice) dueUpgrade {
	f := facts.Facts{
		VSphereVersion: cmp.Or(r.pins.VSphereVersion, recorded.Config.VSphereVersion),
		KubeVersion:    r.cluster.Version(),
		Distribution:   recorded.Config.Distribution,
		CPI:            facts.Live{Version: recorded.Config.CPI.Version},
		CSI:            facts.Live{Version: recorded.Config.CSI.Version},
	}

	var unasked error
	if d == driver.CSI {
		unasked = r.askVCenters(ctx, r.pins, recorded.Config, &f)
		f.CSI.Syncer = r.cluster.AskSyncer(ctx, f)
	}

	upgrade, err := plan.UpgradeOf(d, recorded, r.pins, f)
	upgrade.Doubt = cmp.Or(err, unasked, upgrade.Doubt)

	vsphere, _ := profiles.ParseVSphereVersion(f.VSphereVersion) // each source has been parsed before
	isCurrent := d == driver.CSI && unasked == nil

	return dueUpgrade{Upgrade: upgrade, vsphere: evidence.Saw(vsphere), isVSphereCurrent: isCurrent}
}

// upgradeOfOthers compares the version of a driver that has no record with the profile's.
func (r *statusReader) upgradeOfOthers(ctx context.Context, d driver.Name) dueUpgrade {
	f := r.cluster.Facts(r.pins.Distribution)
	f.VSphereVersion = r.pins.VSphereVersion

	site := r.pins
	if len(site.VCenters) == 0 {
		site = &config.Config{VCenters: r.cluster.LiveVCenters()}
	}

	err := r.askVCenters(ctx, r.pins, site, &f)
	if len(site.VCenters) == 0 && f.VSphereVersion == "" {
		err = evidence.NoVCenter().Err()
	}

	if err != nil {
		return dueUpgrade{Upgrade: plan.Upgrade{Doubt: err}, vsphere: evidence.Read(profiles.VSphereVersion{}, err)}
	}

	f.CSI.Syncer = r.cluster.AskSyncer(ctx, f)
	vsphere, _ := profiles.ParseVSphereVersion(f.VSphereVersion) // each source has been parsed before

	return dueUpgrade{Upgrade: plan.UpgradeOfLive(d, r.pins, f), vsphere: evidence.Saw(vsphere), isVSphereCurrent: true}
}

// askVCenters puts the version of a site's vCenters, unless cfg gives it, and their handshakes into the facts.
func (in *Installer) askVCenters(ctx context.Context, cfg, site *config.Config, f *facts.Facts) error {
	if cfg.VSphereVersion != "" {
		given := site.Clone()
		given.VSphereVersion = cfg.VSphereVersion
		f.VCenters = in.Systems.RefreshHandshakes(ctx, given, facts.Facts{})

		return nil
	}

	vsphere, err := in.Systems.AskVSphere(ctx, site)
	if err != nil {
		return err
	}

	f.VSphereVersion, f.VCenters = vsphere.Version, vsphere.VCenters

	return nil
}
