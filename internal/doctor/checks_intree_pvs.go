package doctor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

// recreatePV is the way to change a PV's source, which is immutable.
const recreatePV = "set the PV's reclaim policy to Retain, and create it again with "

func inTreePVsCheck() Check {
	return Check{
		ID:    "in-tree-pvs",
		Title: "the CSI driver can register and serve each in-tree PV",
		Idle:  "there is no in-tree PV, or no CSI driver",
		Errors: []string{
			"to get VolumeID from volumeMigrationService", "failed to extract datastore name from in-tree volume path",
			"registration failed for volume",
		},
		Cause: "The syncer registers an in-tree disk by the path and the policy in its PV. If the path has no " +
			"[datastore], a name has changed or the disk has moved, that fails, and ends the sync of all volumes.",
		Fix:   remedy("Undo the rename, or move the disk back. Or " + recreatePV + "the current path and policy."),
		Stage: Advises,
		needs: driver.CSI,
		run:   checkInTreePVs,
	}
}

func checkInTreePVs(v *view, r *recorder) {
	m, exists := v.migration(r)
	if !exists || len(m.pvs) == 0 || !r.sees(v.InTree.Disks.Gap()) {
		return
	}

	r.judged()

	names, stopsSync := v.storageNames(), false

	for _, pv := range m.pvs {
		why, advice := v.whyUnregistrable(r, names, pv)
		if why != "" {
			isNow := v.registers(m, pv)
			stopsSync = stopsSync || isNow

			reportUnregistrable(r, pv, why, isNow).advise("%s", advice)
		}

		if m.byKubernetes {
			v.checkKindOfVolume(r, pv)
			v.checkMigratedZones(r, pv)
		}
	}

	if v.isLive(v.csi) && !stopsSync {
		v.checkAllRegistered(r, m)
	}

	if v.isLive(v.csi) && m.byKubernetes {
		v.checkProtection(r, m)
	}
}

// whyUnregistrable returns a clause and its fix, or "". The driver never looks at the names of a registered disk again.
func (v *view) whyUnregistrable(r *recorder, names storageNames, pv evidence.InTreePV) (why, advice string) {
	datastore := driver.DatastoreOfPath(pv.Path)

	switch {
	case v.isRegistered(pv):
		return "", ""
	case datastore == "":
		return fmt.Sprintf("its volumePath %q names no [datastore]", pv.Path),
			"A PV's path cannot be edited, so " + recreatePV + `one such as "[datastore1] kubevols/disk.vmdk".`
	case lacks(r, names.datastores, datastore):
		return fmt.Sprintf("its volumePath names the datastore %q, but the driver's account finds only %s",
				datastore, problem.FirstFew(names.datastores.Value)),
			"Give the datastore its old name, or let the account see it. Or " + recreatePV + "the disk's present path."
	case lacks(r, names.policies, pv.Policy):
		return fmt.Sprintf("its storage policy %q does not exist", pv.Policy),
			"Create a policy of that name, or " + recreatePV + "another."
	default:
		return "", ""
	}
}

// reportUnregistrable fails for a PV that the syncer takes up now, and warns of one that it will.
func reportUnregistrable(r *recorder, pv evidence.InTreePV, why string, isNow bool) *Finding {
	if isNow {
		return r.fail(pvSubject(pv.Name), "%s, so the CSI driver cannot register it, and that ends every sync of all "+
			"volumes", why)
	}

	return r.warn(pvSubject(pv.Name), "%s, so once it is migrated, it will end every sync of all volumes", why)
}

func (v *view) checkKindOfVolume(r *recorder, pv evidence.InTreePV) {
	if version.AtLeast(v.csi.Version, driver.CSIMigratesAllKinds) {
		return
	}

	var kind string

	switch fsType := strings.ToLower(pv.FSType); {
	case pv.RawBlock:
		kind = "raw block"
	case fsType == "xfs", fsType == "ntfs":
		kind = strings.ToUpper(fsType)
	default:
		return
	}

	r.warn(pvSubject(pv.Name), "migrated %s volumes need CSI %s, and this is %s",
		kind, driver.CSIMigratesAllKinds, v.csi.Version).
		advise("Upgrade the driver before a pod with this volume moves.")
}

// checkMigratedZones looks for the labels that the scheduler asks for once it has translated a PV.
func (v *view) checkMigratedZones(r *recorder, pv evidence.InTreePV) {
	if len(pv.TopologyKeys) == 0 || !r.sees(v.Cluster.Nodes.Gap(), v.csi.Settings.Gap()) {
		return
	}

	missing := slices.DeleteFunc(slices.Clone(pv.TopologyKeys), func(key string) bool {
		isPlanned := !v.isLive(v.csi) && slices.Contains(v.csi.Settings.Value.Topology.Keys(), key)
		hasLabel := func(node corev1.Node) bool { return node.Labels[key] != "" }

		return isPlanned || slices.ContainsFunc(v.nodes(), hasLabel)
	})
	if len(missing) == 0 {
		return
	}

	r.fail(pvSubject(pv.Name), "once migrated it is bound to the node labels %s, which no node has, "+
		"so its pod cannot be scheduled", problem.FirstFew(missing)).
		advise("Give the nodes those labels, with the values of the PV's own. The driver does that for tag " +
			"categories that are named region and zone: topology-categories in csi-vsphere.conf " +
			"(in vsphere.yaml, topology).")
}

// checkAllRegistered is also where a disk shows that is no longer at its path.
func (v *view) checkAllRegistered(r *recorder, m migration) {
	// The syncer's first sync starts as soon as it leads.
	const firstSync = 10 * time.Minute

	waiting := v.unregistered(m)
	if len(waiting) == 0 {
		return
	}

	controller := v.workload(driver.RoleController)
	isOld := func(pod *corev1.Pod) bool { return v.Time.Sub(pod.CreationTimestamp.Time) > firstSync }
	isOverdue := controller != nil && len(podsOf(controller, isOld)) > 0

	f := r.add(failIf(isOverdue && m.byKubernetes), inTreeVolumes(),
		"the CSI driver has not registered %d of the %d in-tree PVs, and cannot attach them until it has: %s",
		len(waiting), len(m.pvs), problem.FirstFew(namesOfInTree(waiting)))
	f.advise("Drain no node meanwhile. The syncer tries at its start and every 30 minutes, and stops at the first " +
		"disk that is not at its PV's volumePath. Its log names that disk.")

	if syncer, runs := v.sidecar("syncer"); runs {
		f.run(kubectlRead("-n", controller.Namespace, "logs", strings.ToLower(controller.Kind)+"/"+controller.Name,
			"-c", syncer.Name))
	}
}

// checkProtection finds the disks that were registered before vSphere 8.0U3, and not attached by the driver since.
func (v *view) checkProtection(r *recorder, m migration) {
	var exposed []string

	for _, pv := range m.pvs {
		disk, isRegistered := v.InTree.Disks.Value[pv.Path]
		if isRegistered && !disk.Protected && pv.Phase == corev1.VolumeBound {
			exposed = append(exposed, pv.Name)
		}
	}

	if len(exposed) > 0 {
		r.warn(inTreeVolumes(), "deleting a node's VM would also delete the disks of these PVs, if it holds them: %s",
			problem.FirstFew(exposed)).
			advise("Drain a node, and wait until its volumes are detached, before you delete its VM. " +
				"The driver protects a disk when it first attaches it.")
	}
}
