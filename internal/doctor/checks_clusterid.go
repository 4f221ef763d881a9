package doctor

import (
	"cmp"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

func clusterIDCheck() Check {
	return Check{
		ID:     "cluster-id",
		Title:  "the CSI driver accepts its cluster ID",
		Idle:   "the CSI driver has no config of its own yet",
		Errors: []string{"must not exceed 64 characters", "Cluster ID is present in"},
		Cause: "The ID is longer than 64 bytes, or it is in the config although the ConfigMap " +
			driver.ClusterIDConfigMap + " exists.",
		Fix: remedy("Keep the ID that the volumes have. " +
			"If the ConfigMap holds it, remove cluster-id from the config."),
		Stage:       Blocks,
		needs:       driver.CSI,
		provenByLog: true,
		run:         checkClusterID,
	}
}

func checkClusterID(v *view, r *recorder) {
	file := v.foundConfig(r, v.csi)
	if file == nil || !r.sees(v.Cluster.KeptIDs.Gap()) {
		return
	}

	r.judged()

	source, id := objectSubject(file.Source), file.Settings.ClusterID
	generated, live := v.Cluster.KeptIDs.Value.Generated, v.Cluster.Live(driver.CSI).ClusterID

	switch {
	case len(id) > driver.MaxClusterIDLength:
		r.fail(source, "the cluster ID has %d bytes, and the driver exits on more than %d",
			len(id), driver.MaxClusterIDLength).
			stopping(driver.CSI).
			advise("Shorten it.")
	case id != "" && generated != nil:
		r.fail(source, "it sets cluster-id, but the ConfigMap %s holds the generated ID %s, and the driver exits "+
			"when it has both", driver.ClusterIDConfigMap, generated.ID).
			stopping(driver.CSI).
			advise("Remove cluster-id from the config; in vsphere.yaml, set csi.generatedClusterID to true.").
			forOthers("Remove cluster-id from the config", "Remove cluster-id from vCenter.configSecret.configTemplate")
	case id == "" && !file.Parses():
		r.unknown(configUnparsable(driver.CSI))
	case generated != nil, !r.sees(v.liveClusterIDGap()):
	case live != "" && id != live:
		r.fail(source, "its cluster ID is %q, but this cluster's volumes are registered under %q", id, live).
			advise("Set cluster-id to %q in it.", live)
	}
}

// liveClusterIDGap returns why the ID that the cluster's volumes have is not known, or nil.
func (v *view) liveClusterIDGap() *evidence.Gap {
	gap := v.Cluster.Installed.Gap()

	if live := v.Cluster.Driver(driver.CSI); live != nil {
		gap = cmp.Or(gap, live.Config.Gap())
	}

	if v.Cluster.KeptIDs.Value.Left != "" { // it counts only if there are PVs
		gap = cmp.Or(gap, v.Cluster.PVs.Gap())
	}

	return gap
}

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
				advise("Write the ID that they have in vCenter as clusterID.").
				forOthers("Write the ID that they have in vCenter as cluster-id", "Write their ID as vCenter.clusterId")
		}

		return
	}

	keepsID := v.csi.Runs && v.Cluster.Facts("").CSI.ClusterID == id.Value

	for _, login := range v.loginsOf(r, v.csi) {
		if r.sees(login.Disks.Gap()) {
			r.judged()
			v.checkDisksOfPVs(r, login, id.Value)
			v.checkDisksWithoutPV(r, login, keepsID)
		}
	}

	// An install that keeps a live driver's ID makes nothing worse.
	for _, f := range r.findings {
		f.harmless = keepsID
	}
}

func (v *view) checkDisksOfPVs(r *recorder, login *evidence.Login, id string) {
	pvs := v.Cluster.PVsByDisk()

	for _, disk := range login.Disks.Value {
		if pv := pvs[disk.ID]; pv != nil && !slices.Contains(disk.ClusterIDs, id) {
			r.fail(pvSubject(pv.Name), "it is registered under the cluster ID %s, not %q",
				problem.FirstFew(disk.ClusterIDs), id).
				advise("If all volumes have that ID, write it as clusterID.").
				forOthers("If all volumes have that ID, write it as cluster-id in the config",
					"If all volumes have that ID, write it as vCenter.clusterId")
		}
	}
}

// checkDisksWithoutPV blames another cluster only where it sees one, or where the ID is new to this cluster. A cluster
// leaves such disks itself whenever a PV is deleted without its disk.
func (v *view) checkDisksWithoutPV(r *recorder, login *evidence.Login, keepsID bool) {
	const newID = "Write another clusterID in the newer cluster."

	strangers := v.DisksWithoutPV(login)

	var names []string
	for _, disk := range strangers {
		names = append(names, disk.Name)
	}

	slices.Sort(names)

	about, server := topic("cluster ID "+v.ClusterID().Value), login.VCenter.Server

	switch holders := v.foreignHolders(login, strangers); {
	case len(strangers) == 0:
	case len(holders) == 0 && len(strangers) <= v.countInTreePVs():
		r.cannotTell("the volumes under the cluster ID that have no CSI PV " +
			"may be this cluster's migrated in-tree ones").
			advise("compare them in vCenter")
	case !v.Preflight && !r.sees(v.PVCs.Gap()):
	case len(holders) > 0:
		r.fail(about, "%s has volumes under it that this cluster lacks (%s), on VMs that are not its nodes (%s), "+
			"so another cluster uses it", server, problem.FirstFew(names), problem.FirstFew(holders)).
			advise(newID).
			forOthers("Write another cluster-id in the newer cluster's config",
				"In the newer cluster, set another vCenter.clusterId")
	case keepsID:
		r.warn(about, "%s has volumes under it that have no PV here (%s); they are orphans, unless another cluster "+
			"has the same ID", server, problem.FirstFew(names)).
			advise("This tells what is known of each:").
			run(tool("volumes", "--orphans"))
	default:
		r.fail(about, "%s has volumes under it that this cluster lacks (%s), so another cluster uses it or has used it",
			server, problem.FirstFew(names)).
			advise(newID+" If the volumes are left from a deleted cluster, pass --skip-checks %s.", ClusterIDCheck)
	}
}

// foreignHolders names the running VMs that have one of some disks, and are no node of this cluster. It names none
// while the VM of some node is not known.
func (v *view) foreignHolders(login *evidence.Login, disks []evidence.Disk) []string {
	if !v.Cluster.Nodes.Seen {
		return nil
	}

	isNode := map[evidence.Ref]bool{}

	for _, m := range v.machinesOf[driver.CSI] {
		if m.VM == nil {
			return nil
		}

		isNode[m.VM.Ref] = isNode[m.VM.Ref] || m.Login == login
	}

	var names []string

	holders := login.Holders.Value.ByDisk()

	for _, disk := range disks {
		for _, vm := range holders[disk.ID] {
			if vm.PoweredOn && !isNode[vm.Ref] && !slices.Contains(names, vm.Name) {
				names = append(names, vm.Name)
			}
		}
	}

	return names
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
