package doctor

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func inTreeVolumes() subject { return topic("in-tree volumes") }

func inTreeCheck() Check {
	return Check{
		ID:    "in-tree",
		Title: "Kubernetes, the CSI driver and vSphere can migrate the in-tree volumes",
		Idle:  "there is no in-tree PV or StorageClass, or this install leaves the CSI driver alone",
		Errors: []string{
			"In-tree volumes are not supported on a multi VC", "Migration is not supported on multi vCenter",
			"volume-migration feature switch is disabled",
		},
		Cause: "From Kubernetes " + driver.KubernetesMigrates + " the CSI driver serves the volumes of " +
			driver.InTreeProvisioner + ". It needs its feature state csi-migration, and a single vCenter.",
		Fix:   remedy("Drain no node until the driver has registered every in-tree PV."),
		Stage: Advises,
		run:   checkInTree,
	}
}

func checkInTree(v *view, r *recorder) {
	m, exists := v.migration(r)
	if !exists {
		return
	}

	counts := fmt.Sprintf("in-tree PVs: %d, StorageClasses: %d", len(m.pvs), len(m.classes))
	isRegistering := slices.ContainsFunc(m.pvs, func(pv evidence.InTreePV) bool { return v.registers(m, pv) })

	why, fix := v.whyUnserved(r, m)

	switch {
	case why != "" && m.byKubernetes:
		r.add(failIf(len(m.pvs) > 0), inTreeVolumes(), "Kubernetes hands them to the CSI driver, but %s (%s)",
			why, counts).of(driver.CSI).use(fix)

		return
	case why != "" && isRegistering:
		r.fail(inTreeVolumes(), "%s, and its syncer stops at the first (%s)", why, counts).use(fix)

		return
	}

	if len(m.pvs) > 0 && m.byKubernetes {
		v.checkKubeletsForMigration(r)
		v.checkVolumeListing(r)
	}

	if isRegistering || m.byKubernetes {
		v.checkVSphereForMigration(r)
	}

	if r.sees(v.InTree.Disks.Gap()) {
		v.reportOutlook(r, m, counts)
	}
}

// reportOutlook says what will happen. It warns only ahead of an install: a migration that goes well is no fault.
func (v *view) reportOutlook(r *recorder, m migration, counts string) {
	const (
		noSnapshots = "A migrated volume can have no snapshots"
		noDrain     = "no node until doctor finds every in-tree PV registered: the CSI driver cannot attach one before."
		notYet      = "Kubernetes still serves in-tree volumes itself (%s). They move to the CSI driver with the " +
			"gate CSIMigrationvSphere, which is on by default from " + driver.KubernetesMigrates +
			" and locked from " + driver.KubernetesAlwaysMigrates
	)

	waiting := len(v.unregistered(m))
	isFirstInstall := v.csi != nil && !v.csi.Runs

	switch {
	case waiting > 0 && !v.isLive(v.csi):
		r.warn(inTreeVolumes(), "once CSI %s runs, it registers the disks of %d of them as first-class disks, "+
			"which an uninstall does not undo (%s)", v.csi.Version, waiting, counts).
			advise("Drain %s %s.", noDrain, noSnapshots)
	case isFirstInstall && len(m.pvs) > 0 && !m.byKubernetes:
		r.warn(inTreeVolumes(), notYet, counts).advise("Once that gate is on, drain %s", noDrain)
	case len(r.findings) > 0:
	case m.byKubernetes:
		r.add(Pass, subject{}, "Kubernetes hands in-tree volumes to the CSI driver (%s, registered disks: %d). %s",
			counts, len(v.InTree.Disks.Value), noSnapshots).use(Remedy{})
	default:
		r.add(Pass, subject{}, notYet, counts).use(Remedy{})
	}
}

func (v *view) checkKubeletsForMigration(r *recorder) {
	const broken = "1.29.0"

	r.sees(v.Cluster.Nodes.Gap())

	for _, node := range v.nodes() {
		if version.Core(node.Status.NodeInfo.KubeletVersion) == broken {
			r.fail(nodeSubject(node.Name), "its kubelet is %s, which mounts no in-tree vSphere volume", broken).
				advise("Upgrade it to a later patch of 1.29.")
		}
	}
}

func (v *view) checkVolumeListing(r *recorder) {
	if !driver.ListsMigratedWrongly(v.csi.Version) {
		return
	}

	isOn := v.featureState("list-volumes", false)
	if r.sees(isOn.Gap()) && isOn.Value {
		r.warn(inTreeVolumes(), "CSI %s with the feature state list-volumes attaches each of them again every minute",
			v.csi.Version).
			advise("Upgrade the driver. Or set list-volumes to false in its ConfigMap of feature states " +
				"(in vsphere.yaml, csi.featureStates; in Rancher's chart, listVolumes.enabled).")
	}
}

// firstToMigrate is the first vSphere version on which Kubernetes supports the migration.
func firstToMigrate() profiles.VSphereVersion { return profiles.VSphereVersion{Major: 7, Update: 2} }

func (v *view) checkVSphereForMigration(r *recorder) {
	const upgrade = "Upgrade vCenter and its hosts to 7.0U2 or later."

	supported, seven := firstToMigrate(), profiles.VSphereVersion{Major: 7}

	for _, login := range v.loginsOf(r, v.csi) {
		if !r.sees(login.About.Gap()) {
			continue
		}

		about, vsphere := vcenterSubject(login.VCenter.Server), login.About.Value.VSphereVersion()
		build, err := strconv.Atoi(login.About.Value.Build)
		isEarlyBuild := err == nil && build < driver.FirstMigratingBuild

		switch {
		case !vsphere.AtLeast(seven) && isEarlyBuild:
			r.fail(about, "its build %d is before 6.7U3l (%d), so the CSI driver registers no in-tree disk",
				build, driver.FirstMigratingBuild).advise(upgrade)
		case !vsphere.AtLeast(supported):
			r.warn(about, "it is %s, and Kubernetes supports the migration of in-tree volumes only from %s",
				vsphere, supported).advise(upgrade)
		}
	}
}
