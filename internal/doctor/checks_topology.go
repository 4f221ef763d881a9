package doctor

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

func topologyChecks() []Check {
	return []Check{{
		ID: "topology-change", Title: "topology is not turned on over volumes that were made without it",
		Stage: Blocks, needs: driver.CSI, run: checkTopologyChange,
		Cause: "A PV that was made without topology has no node affinity, and never gets one. " +
			"Its pod can be scheduled into a zone that does not reach its datastore. VMware does not support this change.",
		Fix: "Remove topology from vsphere.yaml. If every node reaches the datastores of these PVs, pass --skip-checks topology-change.",
	}, {
		ID: "topology-keys", Title: "each CSINode has the topology keys of the config",
		needs: driver.CSI, run: checkTopologyKeys,
		Errors: []string{"no topology key found on CSINode"},
		Cause:  "A node plugin asks for its topology only when it starts. If the previous controller still runs then, it answers from the previous config.",
		Fix:    "Restart the node plugin, once the controller has rolled out.",
	}, {
		ID: "zone-labels", Title: "every node has the CPI's region and zone labels",
		Stage: Advises, needs: driver.CPI, run: checkZoneLabels,
		Cause: "The CPI labels a node only as it initializes it, so a node from before topology was set never gets the labels.",
		Fix:   "Label the node with its tags, or replace it.",
	}}
}

func checkTopologyChange(e *Evidence, r *report) {
	if len(e.csi().categories()) == 0 {
		return
	}
	if !r.sees(e.unseen(kube.PartVolumes), e.unseen(kube.PartConfig)) {
		return
	}

	volumes := len(e.volumesByHandle())
	if volumes > 0 && !hasTopology(e.Cluster) {
		r.fail("topology", "this would turn it on, but the cluster has PVs (%d) that were made without it and are bound to no zone", volumes).
			of(driver.CSI)
	}
}

// hasTopology reports whether the cluster's volumes are made with topology, or were before the driver was removed.
func hasTopology(state *kube.State) bool {
	if len(state.Live(driver.CSI).TopologyKeys) > 0 {
		return true
	}
	live := state.Drivers[driver.CSI]
	controller := live.Workload(driver.RoleController)
	if controller == nil {
		return false
	}

	// The config alone proves nothing, since the user's own Secret changes before the install.
	provisioner, _ := controller.Container("provisioner")
	configured := live.Conf == nil || len(live.Conf.Config.Topology.AllCategories()) > 0
	return configured && usesTopology(provisioner)
}

func checkTopologyKeys(e *Evidence, r *report) {
	csi, plugin := e.csi(), e.workload(driver.RoleNode)
	if !r.sees(e.unseen(kube.PartNodes), e.unseen(kube.PartWorkloads), e.Registered.Err, csi.Mounted.Err) {
		return
	}
	if !csi.Runs || plugin == nil || csi.Mounted.Value.Conf == nil || csi.Mounted.Value.Conf.Fault != nil {
		return
	}

	keys := csi.conf().Topology.Keys()
	for _, node := range driver.WithOtherKeys(e.Cluster.Nodes, e.Registered.Value, keys) {
		r.fail("node "+node, "the topology keys in its CSINode are %s, but the config's are %s", Some(e.Registered.Value[node].TopologyKeys), Some(keys)).
			of(driver.CSI).
			fix("kubectl -n %s rollout restart daemonset %s", plugin.Namespace, plugin.Name)
	}
}

func checkZoneLabels(e *Evidence, r *report) {
	if len(e.cpi().categories()) == 0 || !r.sees(e.unseen(kube.PartNodes)) {
		return
	}
	for _, node := range e.Cluster.Nodes {
		initialized := strings.HasPrefix(node.Spec.ProviderID, "vsphere://") && !kubeapi.IsUninitialized(&node)
		zone := cmp.Or(node.Labels[corev1.LabelTopologyZone], node.Labels[corev1.LabelFailureDomainBetaZone])
		if initialized && zone == "" {
			r.warn("node "+node.Name, "it has no label %s, and the CPI labels only nodes that are joining", corev1.LabelTopologyZone).
				of(driver.CPI).
				fix("Replace REGION and ZONE with its tags, and run:\nkubectl label node %s %s=REGION %s=ZONE",
					node.Name, corev1.LabelTopologyRegion, corev1.LabelTopologyZone)
		}
	}
}
