package doctor

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

func topologyChangeCheck() Check {
	return Check{
		ID:    "topology-change",
		Title: "topology is not turned on over volumes that were made without it",
		Idle:  "the CSI driver has no topology",
		Cause: "A PV that was made without topology has no node affinity, and never gets one. Its pod can be " +
			"scheduled into a zone that does not reach its datastore. VMware does not support this change.",
		Fix: remedy("Remove topology from vsphere.yaml. If every node reaches the datastores of these PVs, " +
			"pass --skip-checks topology-change."),
		Stage: Blocks,
		needs: driver.CSI,
		run:   checkTopologyChange,
	}
}

func checkTopologyChange(v *view, r *recorder) {
	if !r.sees(v.csi.Settings.Gap()) || len(v.csi.Categories()) == 0 {
		return
	}

	if !r.sees(v.Cluster.PVs.Gap(), v.Cluster.ConfigGap()) {
		return
	}

	r.judged()

	pvs := len(v.Cluster.PVsByDisk())
	if pvs > 0 && !hasTopology(&v.Cluster) {
		r.fail(topic("topology"), "this would turn it on, but the cluster has PVs (%d) that were made without it and "+
			"are bound to no zone", pvs).
			of(driver.CSI)
	}
}

// hasTopology reports whether the cluster's volumes are made with topology, or were before the driver was removed.
func hasTopology(cluster *evidence.Cluster) bool {
	if len(cluster.Live(driver.CSI).TopologyKeys) > 0 {
		return true
	}

	live := cluster.Driver(driver.CSI)

	provisioner, runs := live.Workload(driver.RoleController).Container("provisioner")
	if !runs {
		return false
	}

	// The config alone proves nothing, since the user's own Secret changes before the install.
	file := live.Config.Value
	mayBeConfigured := !file.Found || len(file.Settings.CategoriesOf(driver.CSI)) > 0

	return mayBeConfigured && usesTopology(provisioner)
}

func topologyKeysCheck() Check {
	return Check{
		ID:     "topology-keys",
		Title:  "each CSINode has the topology keys of the config",
		Idle:   "no node plugin has registered",
		Errors: []string{"no topology key found on CSINode"},
		Cause: "A node plugin asks the controller for its topology only when it starts. If the old " +
			"controller was still running then, the node got the topology keys of the old config.",
		Fix:   remedy("Restart the node plugin, once the controller has rolled out."),
		needs: driver.CSI,
		run:   checkTopologyKeys,
	}
}

func checkTopologyKeys(v *view, r *recorder) {
	if !r.sees(v.Cluster.Installed.Gap()) || !v.csi.Runs {
		return
	}

	plugin, registered := v.workload(driver.RoleNode), v.Registrations.Value
	if !r.sees(v.Cluster.Nodes.Gap(), v.csi.Workloads.Gap(), v.Registrations.Gap()) {
		return
	}

	if plugin == nil || len(registered) == 0 {
		return
	}

	file := v.parsedConfig(r, v.csi)
	if file == nil {
		return
	}

	r.judged()

	keys := file.Settings.Topology.Keys()

	for _, node := range driver.WithOtherKeys(v.nodes(), registered, keys) {
		r.fail(nodeSubject(node), "the topology keys in its CSINode are %s, but the config's are %s",
			problem.FirstFew(registered[node].TopologyKeys), problem.FirstFew(keys)).
			of(driver.CSI).
			advise("Restart the node plugin, once the controller has rolled out:").
			run(restart(plugin))
	}
}

func zoneLabelsCheck() Check {
	return Check{
		ID:    "zone-labels",
		Title: "every node has the CPI's region and zone labels",
		Idle:  "the CPI has no topology, or has initialized no node",
		Cause: "The CPI labels a node only as it initializes it, so a node from before topology was set never gets " +
			"the labels.",
		Fix:   remedy("Label the node with its tags, or replace it."),
		Stage: Advises,
		needs: driver.CPI,
		run:   checkZoneLabels,
	}
}

func checkZoneLabels(v *view, r *recorder) {
	if !r.sees(v.cpi.Settings.Gap()) || len(v.cpi.Categories()) == 0 || !r.sees(v.Cluster.Nodes.Gap()) {
		return
	}

	for _, m := range v.machinesOf[driver.CPI] {
		node := m.Node
		if !strings.HasPrefix(node.Spec.ProviderID, "vsphere://") || kubeapi.IsUninitialized(node) {
			continue
		}

		r.judged()

		if label := missingTopologyLabel(node); label != "" {
			r.warn(nodeSubject(node.Name), "it has no label %s, and the CPI labels only nodes that are joining", label).
				of(driver.CPI).
				use(v.labelFix(m))
		}
	}
}

// missingTopologyLabel returns "" if a node has a zone and a region, under today's labels or the beta ones.
func missingTopologyLabel(node *corev1.Node) string {
	switch labels := node.Labels; {
	case cmp.Or(labels[corev1.LabelTopologyZone], labels[corev1.LabelFailureDomainBetaZone]) == "":
		return corev1.LabelTopologyZone
	case cmp.Or(labels[corev1.LabelTopologyRegion], labels[corev1.LabelFailureDomainBetaRegion]) == "":
		return corev1.LabelTopologyRegion
	default:
		return ""
	}
}

// labelFix has a command only if the node's tags were seen.
func (v *view) labelFix(m evidence.Machine) Remedy {
	const region, zone = corev1.LabelTopologyRegion, corev1.LabelTopologyZone

	if m.Listed {
		if tags, found := m.Tags(v.cpi); found {
			return remedy("Give it the labels for its tags:",
				kubectl("label", "node", m.Node.Name, region+"="+tags[0], zone+"="+tags[1], "--overwrite"))
		}
	}

	return remedy("Label it with the names of its tags, as " + region + " and " + zone + ".")
}
