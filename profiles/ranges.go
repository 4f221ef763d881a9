package profiles

import (
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/version"
)

// CSIRange is the Kubernetes minors that upstream supports for one line of the CSI driver.
type CSIRange struct {
	// Line is the driver's minor, such as "3.3".
	Line string `json:"line"`
	From string `json:"from"`
	To   string `json:"to"`
	// Newest is the version of the line to install. It is empty for a line that the chart does not offer.
	Newest string `json:"newest,omitempty"`
}

// CSIRanges lists them, oldest first.
func CSIRanges() []CSIRange { return slices.Clone(table().drivers.CSIRanges) }

// CSIRangeOf returns the range of a driver's version, and whether that is known.
func CSIRangeOf(csiVersion string) (CSIRange, bool) {
	return lastSince(table().drivers.CSIRanges, func(r CSIRange) bool { return r.Line == version.Minor(csiVersion) })
}

// VSphereLimits is what a vSphere version asks of the rest. The zero value asks nothing.
type VSphereLimits struct {
	// OldestKubernetes is the first minor for which upstream has a driver that is supported on it.
	OldestKubernetes string
	// UpgradeVia is the version that a vCenter of an earlier major must be upgraded to first.
	UpgradeVia VSphereVersion
}

// LimitsOf returns those of a vSphere version.
func LimitsOf(vsphere VSphereVersion) VSphereLimits {
	row, _ := vsphereRowFor(vsphere)

	return VSphereLimits{OldestKubernetes: row.TestedFrom, UpgradeVia: row.UpgradeVia}
}

// IsKnownRelease reports whether a vSphere version exists and is supported. Any of the newest major is taken to.
func IsKnownRelease(vsphere VSphereVersion) bool {
	known := table().vsphere

	return vsphere.Major == known.NewestMajor || slices.Contains(known.EarlierReleases, vsphere)
}
