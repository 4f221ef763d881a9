package upgrade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// route is a plan while it is being made.
type route struct {
	*Plan

	// now is the site after the steps so far.
	now       State
	handshake profiles.Handshake
	// keepsCPI and keepsCSI are true for a driver whose pinned version holds all the way.
	keepsCPI, keepsCSI bool
}

func (r *route) add(component Component, action, why string) *Step {
	r.Steps = append(r.Steps, Step{Component: component, Action: action, Why: why, After: r.now})

	return &r.Steps[len(r.Steps)-1]
}

// upgradeKubernetes goes one minor further, which is all that Kubernetes allows.
func (r *route) upgradeKubernetes() {
	next := minorAfter(r.now.Kubernetes)

	why := r.prepareDriversFor(next)
	r.now.Kubernetes = next
	r.add(Kubernetes, fmt.Sprintf("Upgrade Kubernetes to %s.", next), why)

	why = ""
	if cpi, _ := r.fitting(); cpi != r.now.CPI {
		why = "The CPI goes after Kubernetes, since it may not be newer than the API server."
	}

	r.followWithDrivers(nil, why)
	r.checkRange(blocking)
}

// prepareDriversFor upgrades the drivers that would not last until the next minor is reached. If none has to go first,
// it returns a sentence that says so.
func (r *route) prepareDriversFor(next string) (whyNot string) {
	cpiLags := r.now.CPI != "" && !version.AtLeast(r.now.CPI, r.now.Kubernetes)
	csiLags := r.now.CSI != "" && outgrows(next, r.now.CSI)

	if !cpiLags && !csiLags {
		return r.whyKubernetesGoesFirst(next)
	}

	cpi, csi := r.fitting()

	bridge := ""
	if csiLags && outgrows(next, csi) {
		bridge = r.bridgeTo(next)
	}

	why := fmt.Sprintf("The drivers go first, since CSI %s is not supported on Kubernetes %s.", r.now.CSI, next)
	if !csiLags {
		why = "The drivers go first, since the CPI may be at most one minor older than the API server."
	}

	csi = cmp.Or(bridge, csi)

	if cpi != r.now.CPI || csi != r.now.CSI {
		step := r.moveDrivers(cpi, csi, why)
		step.IsBridge = bridge != ""
	}

	return ""
}

func (r *route) whyKubernetesGoesFirst(next string) string {
	if r.now.CSI == "" {
		return ""
	}

	return fmt.Sprintf("Kubernetes goes first, since CSI %s also runs on %s.", r.now.CSI, next)
}

// bridgeTo returns the newest CSI driver for both the current minor and the next that works on this vSphere, or "".
func (r *route) bridgeTo(next string) string {
	newest := profiles.NewestCSIOn(r.now.VSphere)

	for _, supported := range slices.Backward(profiles.CSIRanges()) {
		csi := supported.Newest

		spansBoth := version.AtLeast(r.now.Kubernetes, supported.From) && version.AtLeast(supported.To, next)
		starts := newest == "" || version.AtLeast(newest, csi)
		connects := !profiles.NeedsEMS(csi) || !r.lacksEMS()

		if csi != "" && spansBoth && starts && connects {
			return csi
		}
	}

	return ""
}

func (r *route) lacksEMS() bool { return profiles.AvoidsEMS(r.now.VSphere, r.handshake) }

func (r *route) upgradeVSphere(stop profiles.VSphereVersion) {
	before, why := r.now, ""

	cpi, csi := r.fitting()

	switch {
	case r.now.CSI == "":
	case predates(stop, r.now.CSI) && !predates(stop, csi):
		r.moveDrivers(cpi, csi, fmt.Sprintf("The drivers go first, since CSI %s predates vSphere %s.", r.now.CSI, stop))
	case !predates(stop, r.now.CSI):
		why = fmt.Sprintf("vSphere goes first, since CSI %s also runs on %s.", r.now.CSI, stop)
	}

	// From this version on, vCenter offers Extended Master Secret, whatever its predecessor has shown.
	if !before.VSphere.AtLeast(profiles.EMS().VSphere) {
		r.handshake = profiles.HandshakeNotSeen
	}

	r.now.VSphere = stop
	r.add(VCenter, fmt.Sprintf("Upgrade vCenter to %s.", stop), why)
	r.add(Hosts, fmt.Sprintf("Upgrade the hosts to ESXi %s.", stop),
		"The CSI driver goes by vCenter's version alone, so a new feature fails on a host that lags.")

	r.followWithDrivers(sidecarsOnlyIn(r.now, before), "")
	r.checkVSphere()
	r.checkRange(standing)
}

// followWithDrivers brings the drivers to the profile of the platform as it is now. gained names the features for which
// that adds a sidecar.
func (r *route) followWithDrivers(gained []string, why string) {
	if len(gained) > 0 {
		why = "This turns on " + strings.Join(gained, " and ") + "."
	}

	cpi, csi := r.fitting()
	if cpi != r.now.CPI || csi != r.now.CSI || len(gained) > 0 {
		r.moveDrivers(cpi, csi, why)
	}
}

func (r *route) moveDrivers(cpi, csi, why string) *Step {
	var moves []string

	if cpi != r.now.CPI {
		moves = append(moves, "the CPI to "+cpi)
	}

	if csi != r.now.CSI {
		moves = append(moves, "the CSI driver to "+csi)
	}

	action := "Install the CSI driver again, in the same version."
	if len(moves) > 0 {
		action = "Upgrade " + strings.Join(moves, ", and ") + "."
	}

	r.now.CPI, r.now.CSI = cpi, csi

	return r.add(Drivers, action, why)
}

// fitting returns the drivers for the platform as it is now. Like install, it takes none down.
func (r *route) fitting() (cpi, csi string) {
	cpi, csi = r.now.CPI, r.now.CSI

	// A platform that is too old for the tables has no profile, and so its drivers stay.
	profile, _ := profiles.Choose(profiles.Request{
		VSphere: r.now.VSphere, Kubernetes: r.now.Kubernetes, Handshake: r.handshake,
	})

	if cpi != "" && !r.keepsCPI && version.Compare(profile.CPI.Version, cpi) > 0 {
		cpi = profile.CPI.Version
	}

	if csi != "" && !r.keepsCSI && version.Compare(profile.CSI.Version, csi) > 0 {
		csi = profile.CSI.Version
	}

	return cpi, csi
}
