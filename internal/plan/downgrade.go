package plan

import (
	"fmt"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// movesDown reports whether the plan replaces a CSI version that cannot connect by the newest that can.
// from is the version of the live driver, or of a rendered directory.
func (c *Choice) movesDown(from string) bool {
	if !c.Config.Installs(driver.CSI) || c.Profile.CSI.Version != profiles.EMS().CSI {
		return false
	}

	// A refusal holds for every version that needs the extension, but a syncer that runs speaks only for its own.
	request := c.request
	if from != request.CSI.Live.Version && request.LiveSyncer != profiles.SyncerRefused {
		request.LiveSyncer = profiles.SyncerNotAsked
	}
	request.CSI.Live.Version = from

	return request.LiveCSICannotConnect()
}

// refuseDowngrade lets a driver go below a version only with consent, or to leave a syncer that cannot connect.
func (p *Plan) refuseDowngrade(d driver.Name, from string) *problem.Problem {
	const consent = "pass --allow-downgrade if you mean to"

	key, to := string(d)+".version", p.Config.Section(d).Version
	isRescue := d == driver.CSI && p.movesDown(from)

	if version.Compare(from, to) <= 0 || isRescue || p.options.AllowDowngrade {
		return nil
	}

	refusal := p.Config.Problem(key, "this would downgrade the %s from %s to %s", d.Title(), from, to)

	request := p.request.CPI
	if d == driver.CSI {
		request = p.request.CSI
	}

	if request.Set.Version != "" {
		return refusal.WithFix(consent)
	}

	if d == driver.CSI && p.request.LiveSyncer == profiles.SyncerOlder {
		key = "images.syncer.tag"
	}

	refusal.Cause += " (" + reasonFor(p.Profile, d.Title()) + ")"

	return refusal.WithFix("%s, or set %s to keep %s", consent, key, from)
}

// movesUpBlind reports whether the plan goes from the last CSI version that connects without Extended Master Secret
// to one that needs it, although nobody has looked at the handshake.
func (c *Choice) movesUpBlind(from string) bool {
	weChooseVersion := c.Config.Installs(driver.CSI) && c.request.CSI.Set.Version == ""
	startsToNeedEMS := from == profiles.EMS().CSI && profiles.NeedsEMS(c.Profile.CSI.Version)

	return weChooseVersion && startsToNeedEMS && c.request.Handshake == profiles.HandshakeNotSeen
}

// ExplainMove returns the warnings for a change of CSI version that depends on Extended Master Secret, or nil.
func (c *Choice) ExplainMove(from string) []string {
	if c.movesUpBlind(from) {
		return []string{fmt.Sprintf("CSI %s becomes %s, whose syncer needs Extended Master Secret, and vCenter's TLS "+
			"was not seen; check it with: vsphere-install doctor, or set csi.version to keep %[1]s",
			from, c.Profile.CSI.Version)}
	}

	if !c.movesDown(from) {
		return nil
	}

	to, images := c.Profile.CSI.Version, c.Config.Images
	moves := fmt.Sprintf("CSI %s moves down to %s: its syncer cannot connect, since %s", from, to, c.request.WhyNoEMS())
	if c.request.LiveSyncer != profiles.SyncerRefused {
		moves += fmt.Sprintf("; if it works through a TLS proxy, set csi.version to keep %s", from)
	}
	warnings := []string{moves}

	if images.Registry != "" || images.Driver.Repository != "" || images.Syncer.Repository != "" {
		warnings = append(warnings, fmt.Sprintf("your registry needs the driver and the syncer of CSI %s first; "+
			"list the images with: vsphere-install images", to))
	}

	// A digest wins over the tag, and so does a tag that is no version, such as "stable".
	isFixed := func(image config.Image) bool {
		hasOtherTag := image.Tag != "" && version.OfTag(image.Tag) == ""

		return image.Digest != "" || hasOtherTag
	}
	if isFixed(images.Driver) || isFixed(images.Syncer) {
		warnings = append(warnings, fmt.Sprintf("a tag or digest under images.driver or images.syncer keeps the "+
			"image as it is; change it to that of CSI %s", to))
	}

	return warnings
}
