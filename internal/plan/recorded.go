package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Upgrade is what install would change today about a driver that it has installed before.
type Upgrade struct {
	Differences []Difference
	// Doubt, if set, is why there may be further differences.
	Doubt error
}

// UpgradeOf compares a driver's recorded choice with the one for today's facts. pins holds what the user has set, and
// may be empty.
func UpgradeOf(d driver.Name, recorded *Choice, pins *config.Config, f facts.Facts) (Upgrade, error) {
	request, err := requestFor(pins, f)
	if err != nil {
		return Upgrade{}, err
	}

	// Without a vsphere.yaml, the record is what tells where the images come from.
	request.OwnCPIImage = request.OwnCPIImage || hasOwnCPIImage(recorded.Config)
	if request.LiveSyncer == profiles.SyncerOlder {
		request.SetSyncer = cmp.Or(request.SetSyncer, version.OfTag(recorded.Config.Images.Syncer.Tag))
	}

	var upgrade Upgrade

	switch {
	case d == driver.CSI && mayBeHeldForEMS(request):
		request.Handshake = profiles.HandshakeWithoutEMS
		upgrade.Doubt = problem.New("vCenter did not answer, so it is not known whether a CSI driver after %s can "+
			"connect", f.CSI.Version).WithFix("run this from where vCenter can be reached")
	case request.LiveCSIInDoubt() && request.CSI.Set.Version == "":
		upgrade.Doubt = problem.New("the syncer of CSI %s has not shown whether it can connect", f.CSI.Version).
			WithFix("check it with: vsphere-install doctor")
	}

	now, err := profiles.Choose(request)
	if err != nil {
		return Upgrade{}, err
	}

	upgrade.Differences = Differences(recorded.Profile, now, d)

	return upgrade, nil
}

// UpgradeOfLive is UpgradeOf for a driver that has no record. It compares only the version, since nothing shows
// whether a feature was left out on purpose.
func UpgradeOfLive(d driver.Name, pins *config.Config, f facts.Facts) Upgrade {
	if f.Live(d).Version == "" {
		return Upgrade{Doubt: problem.New("the image of the %s shows no version", d.Noun())}
	}

	live := &Choice{Config: &config.Config{}}
	live.Profile.CPI.Version, live.Profile.CSI.Version = f.CPI.Version, f.CSI.Version

	upgrade, err := UpgradeOf(d, live, pins, f)
	if err != nil {
		return Upgrade{Doubt: err}
	}

	isFeature := func(difference Difference) bool { return difference.Aspect != AspectVersion }
	upgrade.Differences = slices.DeleteFunc(upgrade.Differences, isFeature)

	return upgrade
}

// mayBeHeldForEMS reports whether only the handshake, which was not seen, can tell if the live driver is outdated.
func mayBeHeldForEMS(request profiles.Request) bool {
	if request.CSI.Set.Version != "" || request.CSI.Live.Version != profiles.EMS().CSI {
		return false
	}

	return request.Handshake == profiles.HandshakeNotSeen && !profiles.AvoidsEMS(request.VSphere, request.Handshake)
}

// SyncerVersion returns the version of the CSI syncer that the choice installs.
func (c *Choice) SyncerVersion() string { return cmp.Or(c.request.SetSyncer, c.Profile.CSI.Version) }

// WarnOfRestoredSyncer returns a warning if the recorded syncer cannot connect to the vCenters as they are now, or "".
// allAnswered is false if a vCenter could not be asked, and then the recorded vSphere version decides.
func (c *Choice) WarnOfRestoredSyncer(now []facts.VCenter, allAnswered bool) string {
	request := c.request
	today := facts.Facts{VCenters: now}
	request.Handshake = today.Handshake()

	allOfferEMS := allAnswered && request.Handshake == profiles.HandshakeWithEMS
	if allOfferEMS || !profiles.AvoidsEMS(request.VSphere, request.Handshake) {
		return ""
	}

	return fmt.Sprintf("this goes back to CSI %s, whose syncer cannot connect unless a TLS proxy is in between, "+
		"since %s; new nodes then get no volumes. The newest driver that connects is %s",
		c.SyncerVersion(), request.WhyNoEMS(), profiles.EMS().CSI)
}
