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

// needsConsent reports whether the choice takes a driver below a version. Leaving a syncer that cannot connect is
// the one downgrade that needs none.
func (c *Choice) needsConsent(d driver.Name, from string) bool {
	isDowngrade := version.Compare(from, c.Config.Section(d).Version) > 0
	isRescue := d == driver.CSI && c.movesDown(from)

	return isDowngrade && !isRescue
}

// refuseDowngrade stops a downgrade that the user has not agreed to, and says how to keep the version.
func (p *Plan) refuseDowngrade(d driver.Name, from string) *problem.Problem {
	const consent = "pass --allow-downgrade if you mean to"

	if !p.needsConsent(d, from) || p.options.AllowDowngrade {
		return nil
	}

	key, to := string(d)+".version", p.Config.Section(d).Version
	cause := fmt.Sprintf("this would downgrade the %s from %s to %s", d.Noun(), from, to)

	if p.userSetVersion(d) {
		return p.Config.Problem(key, "%s", cause).WithFix(consent)
	}

	keyThatKeeps := key
	if d == driver.CSI && p.request.LiveSyncer == profiles.SyncerOlder {
		keyThatKeeps = "images.syncer.tag"
	}

	return p.Config.Problem(key, "%s (%s)", cause, reasonFor(p.Profile, d.Title())).
		WithFix("%s, or set %s to keep %s", consent, keyThatKeeps, from)
}

// userSetVersion reports whether a driver's version comes from the configuration, and not from the profile.
func (c *Choice) userSetVersion(d driver.Name) bool {
	if d == driver.CSI {
		return c.request.CSI.Set.Version != ""
	}

	return c.request.CPI.Set.Version != ""
}

// movesUpBlind reports whether the plan goes from the last CSI version that connects without Extended Master Secret
// to one that needs it, although nobody has looked at the handshake.
func (c *Choice) movesUpBlind(from string) bool {
	weChooseVersion := c.Config.Installs(driver.CSI) && !c.userSetVersion(driver.CSI)
	startsToNeedEMS := from == profiles.EMS().CSI && profiles.NeedsEMS(c.Profile.CSI.Version)

	return weChooseVersion && startsToNeedEMS && c.request.Handshake == profiles.HandshakeNotSeen
}

// ExplainMove returns the warnings for a change of CSI version that depends on Extended Master Secret, or nil.
func (c *Choice) ExplainMove(from string) []string {
	switch {
	case c.movesUpBlind(from):
		return []string{c.explainBlindMoveUp(from)}
	case c.movesDown(from):
		return c.explainMoveDown(from)
	default:
		return nil
	}
}

func (c *Choice) explainBlindMoveUp(from string) string {
	return fmt.Sprintf("CSI %s becomes %s, whose syncer needs Extended Master Secret, and vCenter's TLS was not seen; "+
		"set csi.version to keep %[1]s, or check it with:\n  vsphere-install doctor", from, c.Profile.CSI.Version)
}

func (c *Choice) explainMoveDown(from string) []string {
	to, images := c.Profile.CSI.Version, c.Config.Images

	move := fmt.Sprintf("CSI %s moves down to %s: its syncer cannot connect, since %s", from, to, c.request.WhyNoEMS())
	if c.request.LiveSyncer != profiles.SyncerRefused {
		move += fmt.Sprintf("; if it works through a TLS proxy, set csi.version to keep %s", from)
	}

	warnings := []string{move}

	if hasOwnCSIImages(images) {
		warnings = append(warnings, fmt.Sprintf("your registry needs the driver and the syncer of CSI %s first; "+
			"list the images with:\n  vsphere-install images", to))
	}

	if ignoresVersion(images.Driver) || ignoresVersion(images.Syncer) {
		warnings = append(warnings, fmt.Sprintf("a tag or digest under images.driver or images.syncer keeps the "+
			"image as it is; change it to that of CSI %s", to))
	}

	return warnings
}

func hasOwnCSIImages(images config.Images) bool {
	return images.Registry != "" || images.Driver.Repository != "" || images.Syncer.Repository != ""
}

// ignoresVersion reports whether an image stays the same whatever version is chosen. A digest wins over the version,
// and so does a tag that is no version, such as "stable".
func ignoresVersion(image config.Image) bool {
	hasOtherTag := image.Tag != "" && version.OfTag(image.Tag) == ""

	return image.Digest != "" || hasOtherTag
}
