package doctor

import (
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func clusterIDUniqueCheck() Check {
	return Check{
		ID:     ClusterIDCheck,
		Title:  "the cluster ID has this cluster's volumes, and no others",
		Idle:   "the CSI driver has yet to make up its cluster ID",
		Errors: []string{"not found in QueryVolume", "not a CNS volume"},
		Cause: "Two clusters with one ID unregister each other's volumes. After a change of ID, the driver no longer " +
			"sees the cluster's own.",
		Fix: remedy("Give the newer cluster an ID of its own. " +
			"Keep the ID that a cluster's volumes are registered under."),
		Stage: Blocks,
		needs: driver.CSI,
		run:   checkRegisteredDisks,
	}
}

func checkRegisteredDisks(v *view, r *recorder) {
	id := v.ClusterID()
	if !r.sees(id.Gap(), v.Cluster.PVs.Gap()) {
		return
	}

	if id.Value == "" {
		if len(v.Cluster.PVsByDisk()) > 0 {
			r.cannotTell("the cluster has PVs of the CSI driver, but no config has a cluster ID").
				advise("Write the ID that they have in vCenter as clusterID.")
		}

		return
	}

	for _, login := range v.loginsOf(r, v.csi) {
		if r.sees(login.Disks.Gap()) {
			r.judged()
			v.checkDisksOfPVs(r, login, id.Value)
			v.checkDisksWithoutPV(r, login, id.Value)
		}
	}

	// An install that keeps a live driver's ID makes nothing worse.
	keepsID := v.csi.Runs && v.Cluster.Facts("").CSI.ClusterID == id.Value
	for _, f := range r.findings {
		f.harmless = keepsID
	}
}

func (v *view) checkDisksOfPVs(r *recorder, login *evidence.Login, id string) {
	pvs := v.Cluster.PVsByDisk()

	for _, disk := range login.Disks.Value {
		if pv := pvs[disk.ID]; pv != nil && !slices.Contains(disk.ClusterIDs, id) {
			r.fail(pvSubject(pv.Name), "it is registered under the cluster ID %s, not %q", Some(disk.ClusterIDs), id).
				advise("If all volumes have that ID, write it as clusterID.")
		}
	}
}

func (v *view) checkDisksWithoutPV(r *recorder, login *evidence.Login, id string) {
	pvs := v.Cluster.PVsByDisk()

	// A disk that is being made has no PV yet. Before an install, the PVCs are not read.
	isBeingMade := map[string]bool{}
	for _, pvc := range v.PVCs.Value {
		isBeingMade["pvc-"+string(pvc.UID)] = true
	}

	var strangers []string

	for _, disk := range login.Disks.Value {
		if pvs[disk.ID] == nil && slices.Contains(disk.ClusterIDs, id) && !isBeingMade[disk.Name] {
			strangers = append(strangers, disk.Name)
		}
	}

	slices.Sort(strangers)

	switch {
	case len(strangers) == 0:
	case len(strangers) <= v.countInTreePVs():
		r.cannotTell("the volumes under the cluster ID that have no CSI PV " +
			"may be this cluster's migrated in-tree ones").
			advise("compare them in vCenter")
	case v.Preflight || r.sees(v.PVCs.Gap()):
		r.fail(topic("cluster ID "+id),
			"%s has volumes under it that this cluster lacks (%s), so another cluster uses it",
			login.VCenter.Server, Some(strangers)).
			advise("Write another clusterID in the newer cluster. If the volumes are left from a deleted cluster, "+
				"pass --skip-checks %s.", ClusterIDCheck)
	}
}

func (v *view) countInTreePVs() int {
	count := 0

	for _, pv := range v.Cluster.PVs.Value {
		if pv.Spec.VsphereVolume != nil {
			count++
		}
	}

	return count
}
