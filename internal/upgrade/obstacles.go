package upgrade

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Whether an obstacle blocks.
const (
	blocking = true
	standing = false
)

// usualProfile returns the one for a minor where vSphere sets no limit. It is empty for a minor that is too old.
func usualProfile(kubernetes string) profiles.Profile {
	profile, _ := profiles.Choose(profiles.Request{VSphere: profiles.EMS().VSphere, Kubernetes: kubernetes})

	return profile
}

// outgrows reports whether a Kubernetes minor is too new for a CSI driver. The table may vouch for a pair beyond
// upstream's range. Nothing can be said against a line that is newer than all that it knows.
func outgrows(kubernetes, csi string) bool {
	supported, isKnown := profiles.CSIRangeOf(csi)
	if !isKnown {
		return version.Compare(csi, usualProfile(kubernetes).CSI.Version) < 0
	}

	usual := usualProfile(kubernetes)
	isVouchedFor := usual.Tested && version.Minor(usual.CSI.Version) == supported.Line

	return !version.AtLeast(supported.To, kubernetes) && !isVouchedFor
}

// predates reports whether a CSI driver is older than the first line that is supported on a vSphere version.
func predates(vsphere profiles.VSphereVersion, csi string) bool {
	oldest := cmp.Or(profiles.LimitsOf(vsphere).OldestKubernetes, profiles.KubernetesMinors()[0])

	return !version.AtLeast(csi, version.Minor(usualProfile(oldest).CSI.Version))
}

// meet keeps only the first obstacle of a kind, or the first that blocks. Later stops would repeat it.
func (r *route) meet(obstacle Obstacle) {
	i := slices.IndexFunc(r.Obstacles, func(met Obstacle) bool {
		return met.Kind == obstacle.Kind && met.Fix == obstacle.Fix
	})

	switch {
	case i < 0:
		r.Obstacles = append(r.Obstacles, obstacle)
	case obstacle.Blocks && !r.Obstacles[i].Blocks:
		r.Obstacles[i] = obstacle
	}
}

// weighPins keeps a pinned version that fits the goal. Any other is an obstacle, and the route is planned without it.
func (r *route) weighPins(site Site, goal State) {
	movesKubernetes, movesVSphere := goal.Kubernetes != site.Kubernetes, goal.VSphere != site.VSphere

	unpin := func(name driver.Name, pinned, why string, blocks bool) {
		r.meet(Obstacle{
			Kind:   OutOfRange,
			Driver: name,
			Cause:  fmt.Sprintf("vsphere.yaml keeps it at %s, which %s", pinned, why),
			Fix:    fmt.Sprintf("Remove %s.version, and any tag of its image.", name),
			Blocks: blocks,
		})
	}

	switch cpi := site.PinnedCPI; {
	case cpi == "" || site.CPI == "":
	case movesKubernetes && !version.AtLeast(cpi, goal.Kubernetes):
		lagsByOne := minorAfter(version.Minor(cpi)) == goal.Kubernetes
		unpin(driver.CPI, cpi, "upstream does not pair with Kubernetes "+goal.Kubernetes, !lagsByOne)
	default:
		r.keepsCPI = true
	}

	switch csi := site.PinnedCSI; {
	case csi == "" || site.CSI == "":
	case movesKubernetes && outgrows(goal.Kubernetes, csi):
		unpin(driver.CSI, csi, "upstream does not support on Kubernetes "+goal.Kubernetes, blocking)
	case movesVSphere && predates(goal.VSphere, csi):
		unpin(driver.CSI, csi, "predates vSphere "+goal.VSphere.String(), blocking)
	default:
		r.keepsCSI = true
	}
}

// checkVSphere is called once vCenter has been upgraded.
func (r *route) checkVSphere() {
	if r.now.CSI == "" || supportsKubernetes(r.now.VSphere, r.now.Kubernetes) {
		return
	}

	oldest := profiles.LimitsOf(r.now.VSphere).OldestKubernetes

	r.meet(Obstacle{
		Kind:   OutOfRange,
		Driver: driver.CSI,
		Cause: fmt.Sprintf("no version for Kubernetes %s is supported on vSphere %s",
			r.now.Kubernetes, r.now.VSphere),
		Fix:    fmt.Sprintf("Upgrade Kubernetes to %s first. To plan both, add --to-kube %[1]s.", oldest),
		Blocks: blocking,
	})
}

// checkRange is called once the drivers have followed the platform. It says why the CSI driver still does not fit.
func (r *route) checkRange(blocks bool) {
	csi, kubernetes, vsphere := r.now.CSI, r.now.Kubernetes, r.now.VSphere
	if csi == "" {
		return
	}

	usual := usualProfile(kubernetes).CSI.Version
	isCapped := profiles.NewestCSIOn(vsphere) != "" || !vsphere.AtLeast(profiles.VSphereVersions()[0])

	r.HeldBackFrom = ""
	if profiles.NeedsEMS(usual) && !profiles.NeedsEMS(csi) && r.lacksEMS() && !isCapped {
		r.HeldBackFrom = usual
	}

	if !outgrows(kubernetes, csi) {
		return
	}

	obstacle := Obstacle{Kind: OutOfRange, Driver: driver.CSI, Blocks: blocks}
	beyond := fmt.Sprintf("upstream does not support %s on Kubernetes %s", csi, kubernetes)

	switch {
	case isCapped:
		obstacle.Cause = fmt.Sprintf("%s, and later versions do not start on vSphere %s", beyond, vsphere)
		obstacle.Fix = "Upgrade vSphere first. To plan both, add --to-vsphere 8.0U3."
	case r.HeldBackFrom != "":
		request := profiles.Request{VSphere: vsphere, Handshake: r.handshake}

		obstacle.Kind = NoConnection
		obstacle.Cause = fmt.Sprintf("%s, and the syncer of %s could not connect, since %s",
			beyond, usual, request.WhyNoEMS())
		obstacle.Fix = r.howToGetEMS()
	default:
		obstacle.Cause = beyond + ", and this release knows no later version that fits"
		obstacle.Fix = "Wait for a release of vsphere-install that has one."
	}

	r.meet(obstacle)
}

func (r *route) howToGetEMS() string {
	if r.now.VSphere.AtLeast(profiles.EMS().VSphere) {
		return "Turn on TLS 1.3 on vCenter, or on the proxy in front of it."
	}

	return "Upgrade vCenter to 8 first. To plan both, add --to-vsphere 8.0U3."
}
