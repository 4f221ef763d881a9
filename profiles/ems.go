package profiles

import (
	"fmt"

	"github.com/vsphere-install/vsphere-install/internal/version"
)

// The syncer, a container of the CSI controller, is built with FIPS-only TLS in newer versions. It then refuses
// TLS 1.2 without the extension Extended Master Secret (EMS), exits, and no new node can register the driver.
// This file decides where such a syncer may run.

// EMSRule says which versions need and have Extended Master Secret.
type EMSRule struct {
	// VSphere is the first version that is assumed to offer it.
	VSphere Release `json:"vsphere"`
	// CSI is the newest driver whose syncer connects without it.
	CSI string `json:"csi"`
	// TestedFrom and TestedUpTo are the Kubernetes minors that upstream tests that driver on.
	TestedFrom string `json:"testedFrom"`
	TestedUpTo string `json:"testedUpTo"`
}

// EMS returns the rule for Extended Master Secret.
func EMS() EMSRule { return table().drivers.EMS }

// NeedsEMS reports whether the syncer of a CSI version refuses a vCenter without Extended Master Secret.
func NeedsEMS(csiVersion string) bool { return version.Compare(csiVersion, EMS().CSI) > 0 }

// Handshake is what the vCenters' TLS handshakes have shown.
type Handshake int

// The handshakes. TLS 1.3 counts as having Extended Master Secret.
const (
	HandshakeNotSeen Handshake = iota
	// HandshakeWithEMS means that every vCenter has offered it.
	HandshakeWithEMS
	// HandshakeWithoutEMS means that at least one has not.
	HandshakeWithoutEMS
)

// SyncerState is what a live driver's syncer has shown of its connection to vCenter.
type SyncerState string

// The states of a syncer.
const (
	// SyncerNotAsked is the state in facts that do not record it.
	SyncerNotAsked SyncerState = ""
	// SyncerRefused means that its log shows that it refuses vCenter's TLS.
	SyncerRefused SyncerState = "refused"
	// SyncerRunning means that it stays up, with no such line in its log.
	SyncerRunning SyncerState = "running"
	// SyncerUnknown means that it has shown neither: it does not run, or restarts for another reason.
	SyncerUnknown SyncerState = "unknown"
	// SyncerOlder means that it is older than its driver, and needs no Extended Master Secret.
	SyncerOlder SyncerState = "older"
)

// AvoidsEMS reports whether a syncer that needs Extended Master Secret must not be chosen. Below vSphere 8 that
// holds even if the handshake had the extension: it came from a proxy, which the pods may not go through.
func AvoidsEMS(vsphere Release, handshake Handshake) bool {
	return !vsphere.AtLeast(EMS().VSphere) || handshake == HandshakeWithoutEMS
}

// LiveCSICannotConnect reports whether the live CSI driver must move down to the version of EMS.
//
// A syncer that was asked decides for itself, since its way to vCenter may differ from ours. Only where nobody
// has asked it, as in older facts and in a rendered directory, do the vSphere version and the handshake decide.
func (r Request) LiveCSICannotConnect() bool {
	if !NeedsEMS(r.CSI.Live.Version) || !AvoidsEMS(r.VSphere, r.Handshake) {
		return false
	}

	// Another driver version would not replace a syncer that the user has set.
	if r.SetSyncer != "" {
		return false
	}

	if r.LiveSyncer == SyncerNotAsked {
		return r.Handshake != HandshakeWithEMS
	}

	return r.LiveSyncer == SyncerRefused
}

// LiveCSIInDoubt reports whether neither the live syncer nor the handshake has shown that the driver can connect.
func (r Request) LiveCSIInDoubt() bool {
	return r.LiveSyncer == SyncerUnknown && r.Handshake != HandshakeWithEMS
}

// WhyNoEMS says why AvoidsEMS holds for the request, as a clause that ends in the extension's name.
func (r Request) WhyNoEMS() string {
	const extension = "the TLS extension Extended Master Secret"

	if r.Handshake == HandshakeWithoutEMS {
		return "vCenter does not offer " + extension
	}

	return fmt.Sprintf("vSphere %s lacks %s", r.VSphere, extension)
}

// warnAboutEMS warns about a chosen driver that may not connect, or that is outside its range so that it can.
func (p *Profile) warnAboutEMS(req Request) {
	if !AvoidsEMS(req.VSphere, req.Handshake) {
		return
	}

	rule, chosen := EMS(), p.CSI.Version

	inRange := version.AtLeast(p.Kubernetes, rule.TestedFrom) && version.AtLeast(rule.TestedUpTo, p.Kubernetes)
	if version.Minor(chosen) == version.Minor(rule.CSI) && !inRange {
		p.warn("CSI %s with Kubernetes %s is untested: upstream tests it on %s to %s, but later drivers cannot "+
			"connect, since %s", chosen, p.Kubernetes, rule.TestedFrom, rule.TestedUpTo, req.WhyNoEMS())
	}

	syncer, setBy := chosen, "csi.version and images.driver.tag"
	if req.SetSyncer != "" {
		syncer, setBy = req.SetSyncer, "images.syncer.tag"
	}

	if !NeedsEMS(syncer) {
		return
	}

	isSet := req.CSI.Set.Version != "" || req.SetSyncer != ""
	switch {
	case isSet:
		p.warn("the syncer of CSI %s, which the configuration sets, cannot connect unless a TLS proxy is in "+
			"between, since %s; remove %s, or use %s", syncer, req.WhyNoEMS(), setBy, rule.CSI)
	case req.LiveCSIInDoubt():
		p.warn("CSI %s stays, but its syncer has not shown whether it can connect, and %s; "+
			"check it with: vsphere-install doctor", chosen, req.WhyNoEMS())
	}
}
