package doctor

import (
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func syncerChecks() []Check {
	newest := profiles.EMS().CSI

	return []Check{{
		ID:     "extended-master-secret",
		Title:  "the CSI syncer accepts vCenter's TLS",
		Errors: []string{"tls: FIPS 140-3 " + driver.EMSRefusal},
		Cause: "After CSI " + newest + ", the syncer refuses TLS 1.2 without the extension Extended Master Secret, " +
			"which vCenter 7.0 does not offer. No new node can then register the driver. " +
			"Setting insecure does not help.",
		Fix: "Use CSI " + newest + ", or upgrade vCenter to 8. Unless csi.version or an image tag sets the version, " +
			"this moves the driver down: vsphere-install install",
		needs: driver.CSI,
		run:   checkExtendedMasterSecret,
	}}
}

// checkExtendedMasterSecret fails only on the syncer's own error. Our handshake alone gives a warning at most,
// since the pods may reach vCenter through a TLS proxy.
func checkExtendedMasterSecret(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartWorkloads)) {
		return
	}

	controller := e.workload(driver.RoleController)
	if controller == nil {
		return
	}

	syncer, state := controller.SyncerVersion(), e.syncerState(controller)
	if state == profiles.SyncerRefused {
		r.fail(controller.String(), "its syncer refuses vCenter's TLS, which lacks Extended Master Secret").
			stopping(driver.CSI).fix("%s", e.emsRemedy(controller))
		return
	}

	needsNone := syncer != "" && !profiles.NeedsEMS(syncer)
	if needsNone || state == profiles.SyncerRunning {
		return
	}

	logins := e.loginsOf(driver.CSI)
	if len(logins) == 0 {
		r.sees(errNoVCenter)
	}

	for _, l := range logins {
		if r.sees(l.Client.Err) && lacksEMS(l) {
			r.warn(controller.String(), "%s does not offer Extended Master Secret, without which a syncer after "+
				"CSI %s cannot connect", l.Target.Server, profiles.EMS().CSI).
				of(driver.CSI).fix("%s", e.emsRemedy(controller))
		}
	}
}

func lacksEMS(l *Login) bool {
	return l.Client.Err == nil && !ptr.Deref(l.Client.Value.About.ExtendedMasterSecret, true)
}

// syncerState judges the controller's syncers by the pods and logs that were gathered.
func (e *Evidence) syncerState(controller *driver.Workload) profiles.SyncerState {
	running := e.Running[controller]
	if running == nil {
		return profiles.SyncerUnknown
	}

	runs := driver.SyncerRuns(controller, running.Pods.Value)
	for _, log := range running.Logs {
		run, found := runs[log.Pod]
		if found && log.Container == run.Status.Name {
			run.Log = log.Lines.Value
			runs[log.Pod] = run
		}
	}

	return driver.JudgeSyncers(runs, e.Now)
}

// emsRemedy goes by who installed the driver, and by whether install would move it down by itself.
func (e *Evidence) emsRemedy(controller *driver.Workload) string {
	newest := profiles.EMS().CSI

	release, err := e.vsphere()
	offeredToUs := err == nil && release.AtLeast(profiles.EMS().VSphere) && !slices.ContainsFunc(e.Logins, lacksEMS)
	const unpin = "Remove any csi.version, images.driver.tag and images.syncer.tag"

	switch {
	case offeredToUs:
		return fmt.Sprintf("vCenter offers the extension to this machine. If it was just upgraded, restart the "+
			"controller. Otherwise enable TLS 1.3 on the proxy between the pods and vCenter, or use CSI %s.\n"+
			"kubectl -n %s rollout restart deployment %s", newest, controller.Namespace, controller.Name)
	case controller.Foreign():
		return fmt.Sprintf("Change the driver and the syncer to v%s with the tool that installed them, "+
			"or upgrade vCenter to 8.", newest)
	case e.csi().Runs && !e.hasOurRelease(driver.CSI):
		return fmt.Sprintf("Set csi.version to %s, render the manifests or the chart again, and apply them "+
			"as you did before.", newest)
	default:
		return fmt.Sprintf("%s, and install CSI %s:\nvsphere-install install", unpin, newest)
	}
}
