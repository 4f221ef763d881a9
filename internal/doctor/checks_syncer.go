package doctor

import (
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func extendedMasterSecretCheck() Check {
	newest := profiles.EMS().CSI

	return Check{
		ID:     "extended-master-secret",
		Title:  "the CSI syncer accepts vCenter's TLS",
		Idle:   "the CSI driver has no controller",
		Errors: []string{"tls: FIPS 140-3 " + driver.EMSRefusal},
		Cause: "After CSI " + newest + ", the syncer refuses TLS 1.2 without the extension Extended Master Secret, " +
			"which vCenter 7.0 does not offer. No new node can then register the driver. " +
			"Setting insecure does not help.",
		Fix: remedy("Use CSI "+newest+", or upgrade vCenter to 8. Unless csi.version or an image tag sets the "+
			"version, this moves the driver down:", install()),
		needs: driver.CSI,
		run:   checkExtendedMasterSecret,
	}
}

// checkExtendedMasterSecret fails only on the syncer's own error. Our handshake alone gives a warning at most, since
// the pods may reach vCenter through a TLS proxy.
func checkExtendedMasterSecret(v *view, r *recorder) {
	controller := v.workload(driver.RoleController)
	if !r.sees(v.csi.Workloads.Gap()) || controller == nil {
		return
	}

	r.judged()

	syncer, state := controller.SyncerVersion(), v.syncerState(controller)
	if state == profiles.SyncerRefused {
		r.fail(workloadSubject(controller), "its syncer refuses vCenter's TLS, which lacks Extended Master Secret").
			stopping(driver.CSI).
			use(v.emsFix(controller))

		return
	}

	needsNone := syncer != "" && !profiles.NeedsEMS(syncer)
	if needsNone {
		return
	}

	// A syncer that is up may be between two refusals, which only its log tells.
	if controller.Running != nil && !seesLogs(r, controller) {
		return
	}

	if state != profiles.SyncerRunning {
		v.checkHandshakes(r, controller)
	}
}

func (v *view) checkHandshakes(r *recorder, controller *evidence.Workload) {
	for _, login := range v.loginsOf(r, v.csi) {
		if r.sees(login.About.Gap()) && lacksEMS(login) {
			r.warn(workloadSubject(controller), "%s does not offer Extended Master Secret, without which a syncer "+
				"after CSI %s cannot connect", login.VCenter.Server, profiles.EMS().CSI).
				of(driver.CSI).
				use(v.emsFix(controller))
		}
	}
}

func lacksEMS(login *evidence.Login) bool {
	return !ptr.Deref(login.About.Value.ExtendedMasterSecret, true)
}

// syncerState judges the controller's syncers by their pods and logs.
func (v *view) syncerState(controller *evidence.Workload) profiles.SyncerState {
	running := controller.Running
	if running == nil {
		return profiles.SyncerUnknown
	}

	runs := driver.SyncerRuns(&controller.Workload, running.Pods.Value)

	for _, log := range running.Logs.Value {
		run, found := runs[log.Pod]
		if found && log.Container == run.Status.Name {
			run.Log = log.Lines.Value
			runs[log.Pod] = run
		}
	}

	return driver.JudgeSyncers(runs, v.Time)
}

// emsFix goes by who installed the driver, and by whether install would move it down by itself.
func (v *view) emsFix(controller *evidence.Workload) Remedy {
	newest, vsphere := profiles.EMS().CSI, v.VSphereVersion()

	isNewEnough := vsphere.Seen && vsphere.Value.AtLeast(profiles.EMS().VSphere)
	isOfferedToUs := isNewEnough && !slices.ContainsFunc(v.Logins, lacksEMS)

	switch {
	case isOfferedToUs:
		return remedy("vCenter offers the extension to this machine. Enable TLS 1.3 on any proxy between the pods "+
			"and vCenter, or use CSI "+newest+". If vCenter was just upgraded, restart the controller:",
			restart(controller))
	case controller.Foreign():
		return remedy("Change the driver and the syncer to v" + newest + " with the tool that installed them, " +
			"or upgrade vCenter to 8.")
	case v.csi.Runs && !v.Cluster.HasOurRelease(driver.CSI):
		return remedy("Set csi.version to " + newest + ", render the manifests or the chart again, and apply them " +
			"as you did before.")
	default:
		return remedy("Remove any csi.version, images.driver.tag and images.syncer.tag, and install CSI "+newest+":",
			install())
	}
}

func restart(w *evidence.Workload) command {
	return kubectl("-n", w.Namespace, "rollout", "restart", strings.ToLower(w.Kind), w.Name)
}
