package doctor

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

const noLiveController = "no CSI controller runs"

func resizerCheck() Check {
	return Check{
		ID:     "resizer",
		Title:  "csi-resizer runs exactly where volumes can expand",
		Idle:   noLiveController,
		Errors: []string{"unknown service csi.v1.Node", "didn't find a plugin capable of expanding"},
		Cause: "vSphere 6.7 cannot expand volumes, and csi-resizer crashes there. From 7.0, a StorageClass that " +
			"allows expansion needs it.",
		Fix:   reinstall(),
		needs: driver.CSI,
		run:   checkResizer,
	}
}

// liveController returns the CSI controller if it runs, and records what is missing.
func (v *view) liveController(r *recorder) *evidence.Workload {
	for _, w := range v.liveWorkloads(r) {
		if w.Role == driver.RoleController {
			return w
		}
	}

	return nil
}

func checkResizer(v *view, r *recorder) {
	controller := v.liveController(r)
	if controller == nil {
		return
	}

	r.judged()

	resizer, runs := controller.Container("resizer")
	if !runs {
		for _, class := range v.storageClasses(r) {
			if ptr.Deref(class.AllowVolumeExpansion, false) {
				r.warn(classSubject(class.Name),
					"it allows expansion, but no csi-resizer runs, so a request to expand would wait forever")
			}
		}

		return
	}

	vsphere, since := v.VSphereVersion(), profiles.FeatureMinimums().Resize
	if r.sees(vsphere.Gap()) && !vsphere.Value.AtLeast(since) {
		r.fail(within(controller, "container "+resizer.Name+" of "+controller.String()),
			"vSphere %s cannot expand volumes (that needs %s), so it must not run", vsphere.Value, since).
			stopping(driver.CSI)
	}
}

func topologyFlagsCheck() Check {
	return Check{
		ID:     "topology-flags",
		Title:  "csi-provisioner's topology flag agrees with the config",
		Idle:   "no csi-provisioner runs",
		Errors: []string{"no available topology found", "no topology key found"},
		Cause: "The driver's config and csi-provisioner's Topology feature gate disagree. From " +
			"csi-provisioner 5, the gate is on by default.",
		Fix:   reinstall(),
		needs: driver.CSI,
		run:   checkTopologyFlags,
	}
}

func checkTopologyFlags(v *view, r *recorder) {
	controller := v.liveController(r)
	if controller == nil || !controller.HasSidecar("provisioner") {
		return
	}

	file := v.parsedConfig(r, v.csi)
	if file == nil {
		return
	}

	provisioner, _ := controller.Container("provisioner")
	about := within(controller, "container "+provisioner.Name)
	isOn, isConfigured := usesTopology(provisioner), len(file.Settings.CategoriesOf(driver.CSI)) > 0
	isLenient := controller.SidecarPredates("provisioner", driver.ProvisionerNeedsTopologyKeys)

	switch {
	case isOn && !isConfigured && isLenient:
		r.judged()

		for _, class := range v.storageClasses(r) {
			if ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer {
				r.fail(about, "it has topology on, but the driver's config names no categories, "+
					"so no volume can be made for the StorageClass %s, which waits for a pod", class.Name)
			}
		}
	case isOn && !isConfigured:
		r.fail(about, "it has topology on, but the driver's config names no categories, so no volume can be made")
	case isConfigured && !isOn:
		r.fail(about, "it has topology off, but the driver's config names categories, "+
			"so volumes ignore their pods' zones")
	default:
		r.judged()
	}
}

// usesTopology reports whether csi-provisioner has its topology gate on.
func usesTopology(provisioner corev1.Container) bool {
	gates := kubeapi.Flag(provisioner, "feature-gates")
	if version.AtLeast(version.OfImage(provisioner.Image), driver.ProvisionerDefaultsToTopology) {
		return !strings.Contains(gates, "Topology=false")
	}

	return strings.Contains(gates, "Topology=true")
}

func snapshotsCheck() Check {
	return Check{
		ID:    "snapshots",
		Title: "snapshots have all their parts",
		Idle:  "nothing asks for snapshots, or the next install brings their controller",
		Cause: "A snapshot that never becomes ready lacks vSphere 7.0U3, csi-snapshotter, the snapshot CRDs or the " +
			"snapshot controller.",
		Fix:   remedy("Add the missing part, but never a second snapshot controller."),
		needs: driver.CSI,
		run:   checkSnapshotParts,
	}
}

func checkSnapshotParts(v *view, r *recorder) {
	if !r.sees(v.File.Gap(), v.Cluster.API.Gap(), v.Snapshots.Gap()) {
		return
	}

	snapshots := v.Snapshots.Value

	isAskedFor := v.FromFile().WantsSnapshots || len(snapshots.ByVolume) > 0 || snapshots.HasClass
	if !isAskedFor {
		return
	}

	// The workloads of a CSI driver that is only planned include the snapshot controller, if install would add one.
	isControllerPlanned := !v.csi.Runs && v.workload(driver.RoleSnapshots) != nil
	if !isControllerPlanned {
		r.judged()
	}

	about, vsphere, since := topic("snapshots"), v.VSphereVersion(), profiles.FeatureMinimums().Snapshots
	_, hasSidecar := v.sidecar("snapshotter")

	switch {
	case r.sees(vsphere.Gap()) && !vsphere.Value.AtLeast(since):
		r.fail(about, "they need vSphere %s, and this is %s", since, vsphere.Value).advise("Upgrade vSphere.")
	case isControllerPlanned:
		// The install brings the remaining parts, so none of them is missing yet.
	case !v.csi.Runs && !r.sees(v.csi.Workloads.Gap()):
		// The install may bring them too. The call of sees has recorded that this is unknown.
	case !v.Cluster.Serves(driver.SnapshotAPI):
		r.fail(about, "the cluster has no snapshot CRDs").use(v.snapshotSupport())
	case !snapshots.HasController && v.snapshotControllerWaitsForCPI():
		r.cannotTell("the snapshot controller cannot start while every node waits for the CPI").
			advise("Run doctor again once the CPI has initialized the nodes.")
	case !snapshots.HasController:
		r.fail(about, "no snapshot controller runs").use(v.snapshotSupport())
	case r.sees(v.csi.Workloads.Gap()) && !hasSidecar:
		r.fail(about, "the CSI controller has no csi-snapshotter").
			advise("Set csi.snapshots.enabled to true, and install again:").
			run(install())
	}
}

// snapshotControllerWaitsForCPI reports whether a controller is installed, and every node is tainted as uninitialized.
func (v *view) snapshotControllerWaitsForCPI() bool {
	isInitialized := func(node corev1.Node) bool { return !kubeapi.IsUninitialized(&node) }
	allNodesWait := len(v.nodes()) > 0 && !slices.ContainsFunc(v.nodes(), isInitialized)

	return allNodesWait && len(v.Cluster.SnapshotControllers()) > 0
}

func (v *view) snapshotSupport() Remedy {
	if present := v.Cluster.SnapshotControllers(); len(present) > 0 {
		one := present[0].Object

		return remedy("Do not add another. Find out why this one is not up:",
			kubectlRead("-n", one.Namespace, "describe", strings.ToLower(one.Kind), one.Name))
	}

	return remedy("To get the CRDs and the controller, "+driver.HowToGetSnapshots(v.Distribution().Name)+".").
		forOthers("Install the CRDs and the snapshot controller of kubernetes-csi/external-snapshotter, unless your "+
			"distribution has its own to turn on", "")
}
