package upgrade

import (
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// feature is something that a site can do with some versions.
type feature struct {
	name string
	has  func(State) bool
	// needsSidecar is true if the CSI driver must be installed again to get it.
	needsSidecar bool
}

func features() []feature {
	since := profiles.FeatureMinimums()

	onVSphere := func(first profiles.VSphereVersion) func(State) bool {
		return func(s State) bool { return s.CSI != "" && s.VSphere.AtLeast(first) }
	}
	withCSI := func(first string) func(State) bool {
		return func(s State) bool { return version.AtLeast(s.CSI, first) }
	}
	hasSnapshots := func(s State) bool {
		return onVSphere(since.Snapshots)(s) && profiles.Sidecars(s.CSI)["snapshotter"] != ""
	}
	hasOwnPlugin := func(s State) bool { return !version.AtLeast(s.Kubernetes, driver.KubernetesAlwaysMigrates) }

	return []feature{
		{name: "volume expansion", has: onVSphere(since.Resize), needsSidecar: true},
		{name: "expansion of attached volumes", has: onVSphere(since.OnlineResize)},
		{name: "file volumes", has: onVSphere(since.FileVolumes)},
		{name: "snapshots", has: hasSnapshots, needsSidecar: true},
		{name: "several vCenters", has: withCSI(driver.CSIHasSeveralVCenters)},
		{name: "expansion of migrated in-tree volumes", has: withCSI(driver.CSIExpandsMigrated)},
		{name: "in-tree volumes without the CSI driver", has: hasOwnPlugin},
	}
}

// featuresOnlyIn names those that one state has, and another lacks.
func featuresOnlyIn(has, lacks State) []string { return namesOnlyIn(features(), has, lacks) }

// sidecarsOnlyIn is featuresOnlyIn for those that need a sidecar.
func sidecarsOnlyIn(has, lacks State) []string {
	return namesOnlyIn(slices.DeleteFunc(features(), func(f feature) bool { return !f.needsSidecar }), has, lacks)
}

func namesOnlyIn(all []feature, has, lacks State) []string {
	names := []string{}

	// Nothing is known of what a driver without a version can do, so it is taken to do as the other.
	if has.CSI == UnknownVersion {
		has.CSI = lacks.CSI
	}

	if lacks.CSI == UnknownVersion {
		lacks.CSI = has.CSI
	}

	for _, f := range all {
		if f.has(has) && !f.has(lacks) {
			names = append(names, f.name)
		}
	}

	return names
}
