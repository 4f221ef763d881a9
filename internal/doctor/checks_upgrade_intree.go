package doctor

import (
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/upgrade"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

// checkInTreeOnTheWay requires the in-tree PVs to have moved to the CSI driver before an upgrade forces that. The
// upgrade drains every node, and the driver cannot attach a PV that it has not registered.
func checkInTreeOnTheWay(v *view, r *recorder, plan *upgrade.Plan) {
	if plan.From.Kubernetes == plan.To.Kubernetes {
		return
	}

	m, exists := v.migration(r)
	if !exists || len(m.pvs) == 0 {
		return
	}

	// A cluster that has the gate off where it is on by default keeps it off until that is locked.
	forcedAt := driver.KubernetesMigrates
	if version.AtLeast(plan.From.Kubernetes, forcedAt) {
		forcedAt = driver.KubernetesAlwaysMigrates
	}

	switch {
	case m.byKubernetes:
		v.checkMigrationIsDone(r, m)
	case plan.Crosses(forcedAt):
		v.reportForcedMigration(r, m, plan.Reaching(forcedAt))
	default:
		return
	}

	names := v.storageNames()

	for _, pv := range m.pvs {
		why, advice := v.whyUnregistrable(r, names, pv)
		if why != "" && v.csi != nil {
			r.fail(pvSubject(pv.Name), "%s, so the CSI driver cannot register it", why).advise("%s", advice)
		}
	}

	if plan.Crosses("1.29") {
		r.warn(inTreeVolumes(), "a kubelet of 1.29.0 mounts none of them").advise("Upgrade to a later patch of 1.29.")
	}
}

func (v *view) checkMigrationIsDone(r *recorder, m migration) {
	why, fix := v.whyUnserved(r, m)
	if why != "" {
		r.fail(inTreeVolumes(), "Kubernetes hands them to the CSI driver, but %s", why).of(driver.CSI).use(fix)

		return
	}

	if !r.sees(v.InTree.Disks.Gap()) {
		return
	}

	r.judged()

	if waiting := slices.DeleteFunc(slices.Clone(m.pvs), v.isRegistered); len(waiting) > 0 {
		r.fail(inTreeVolumes(), "the CSI driver has not registered %d of the %d PVs, whose pods could not move: %s",
			len(waiting), len(m.pvs), problem.FirstFew(namesOfInTree(waiting))).
			advise("Wait until it has. If that takes more than 30 minutes, this finds the cause:").
			run(tool("doctor"))
	}
}

func (v *view) reportForcedMigration(r *recorder, m migration, then upgrade.State) {
	prepare := "Give the CSI driver its feature state csi-migration and a single vCenter."
	if v.csi == nil {
		prepare = "Install the CSI driver."
	}

	r.fail(inTreeVolumes(), "Kubernetes %s hands them to the CSI driver, and they have not been migrated (%d PVs): %s",
		then.Kubernetes, len(m.pvs), problem.FirstFew(namesOfInTree(m.pvs))).
		advise("Migrate them first. %s Then turn on the gate CSIMigrationvSphere in kube-controller-manager, wait "+
			"until doctor finds every PV registered, and turn it on in the kubelets.", prepare)

	if !then.VSphere.AtLeast(firstToMigrate()) {
		r.fail(topic("vSphere "+then.VSphere.String()),
			"Kubernetes supports the migration of in-tree volumes only from %s", firstToMigrate()).
			advise("Upgrade vCenter and its hosts first.")
	}
}

func namesOfInTree(pvs []evidence.InTreePV) []string {
	var names []string
	for _, pv := range pvs {
		names = append(names, pv.Name)
	}

	return names
}
