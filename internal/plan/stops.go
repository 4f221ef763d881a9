package plan

import (
	"cmp"
	"fmt"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/upgrade"
)

// ImagesToMirror returns the images of a site or, with a target, those of every stop on the way there. It also returns
// the warnings about the versions.
func ImagesToMirror(cfg *config.Config, f facts.Facts, target upgrade.Target) (Images, []string, error) {
	today, err := Choose(cfg, f)
	if err != nil {
		return Images{}, nil, err
	}

	stops, warnings := []*Choice{today}, today.Profile.Warnings

	if target.IsSet() {
		stops, warnings, err = today.stopsTo(target, cfg, f)
		if err != nil {
			return Images{}, nil, err
		}
	}

	lists := make([]Images, len(stops))

	for i, stop := range stops {
		lists[i], err = stop.Images()
		if err != nil {
			return Images{}, nil, err
		}
	}

	return UnionOf(lists...), warnings, nil
}

// stopsTo returns a choice for each time that an upgrade installs the drivers, and for its end.
func (c *Choice) stopsTo(target upgrade.Target, cfg *config.Config, f facts.Facts) ([]*Choice, []string, error) {
	pinned := cfg.PinnedVersions()

	site := upgrade.Site{PinnedCPI: pinned[driver.CPI], PinnedCSI: pinned[driver.CSI], Handshake: f.Handshake()}
	site.Kubernetes, site.VSphere = c.Profile.Kubernetes, c.Profile.VSphere
	site.CPI, site.CSI = c.startingVersion(driver.CPI, f), c.startingVersion(driver.CSI, f)

	route, err := upgrade.New(site, target)
	if err != nil {
		return nil, nil, err
	}

	var (
		stops    []*Choice
		warnings []string
	)

	for _, state := range route.Installs() {
		stop, err := Choose(settingsAt(cfg, state), f)
		if err != nil {
			return nil, nil, err
		}

		stops = append(stops, stop)
	}

	for _, obstacle := range route.Obstacles {
		warnings = append(warnings, fmt.Sprintf("%s: %s. %s", obstacle.Driver.Title(), obstacle.Cause, obstacle.Fix))
	}

	return stops, warnings, nil
}

// startingVersion prefers the live driver's to the profile's. It is empty for a driver that is left out.
func (c *Choice) startingVersion(d driver.Name, f facts.Facts) string {
	if !c.Config.Installs(d) {
		return ""
	}

	return cmp.Or(f.Live(d).Version, c.Config.Section(d).Version)
}

// settingsAt leaves a pinned version as it is, since install would.
func settingsAt(cfg *config.Config, state upgrade.State) *config.Config {
	at := cfg.Clone()
	at.KubeVersion, at.VSphereVersion = state.Kubernetes, state.VSphere.String()

	for d, v := range map[driver.Name]string{driver.CPI: state.CPI, driver.CSI: state.CSI} {
		at.Section(d).Version = cmp.Or(cfg.PinnedVersion(d), v)
	}

	return at
}
