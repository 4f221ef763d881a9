package doctor

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func TestTopologyChecks(t *testing.T) { topologyTable().run(t) }

func workerHasNoLabels(s site) {
	delete(s.worker().Labels, corev1.LabelTopologyZone)
	delete(s.worker().Labels, corev1.LabelTopologyRegion)
}

func topologyTable() table {
	return table{
		"topology-change": topologyChangeScenarios(),
		"topology-keys":   topologyKeyScenarios(),
		"zone-labels":     zoneLabelScenarios(),
	}
}

func topologyChangeScenarios() []scenario {
	const turnsOn = "this would turn it on, but the cluster has PVs (1) that were made without it"

	liveWithout := together(
		topologyGateOff,
		liveConfig(driver.CSI, func(file *evidence.ConfigFile) { noTopology(&file.Settings) }),
	)
	boundToZone := func(s site) {
		zone := corev1.NodeSelectorTerm{
			MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "topology.csi.vmware.com/zone"}},
		}
		s.pv().Spec.NodeAffinity = &corev1.VolumeNodeAffinity{
			Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{zone}},
		}
	}

	return []scenario{
		given("a healthy site").passes(),
		given("over a driver without it", liveWithout, beforeInstall).fails(onTopic("topology"), turnsOn),
		given("over a Secret that already has it", topologyGateOff).fails(onTopic("topology"), turnsOn),
		given("over the PVs of a removed driver", notInstalled).fails(onTopic("topology"), turnsOn),
		given("over PVs that have zones", notInstalled, boundToZone).passes(),
		given("over no PVs", liveWithout, noVolumes).passes(),
		given("no PVs seen", pvsUnseen).isBlind(),
		given("no topology", allSettings(noTopology)).isIdle(),
	}
}

func topologyKeyScenarios() []scenario {
	noKeys := func(s site) { s.Registrations.Value["worker-1"] = storagev1.CSINodeDriver{} }

	return []scenario{
		given("a healthy site").passes(),
		given("a plugin from before topology", noKeys).
			fails(onWorker(),
				"the topology keys in its CSINode are none, but the config's are topology.csi.vmware.com/",
				"kubectl -n vmware-system-csi rollout restart daemonset vsphere-csi-node"),
		given("the same on a dead node", noKeys, workerNotReady).passes(),
		given("no config seen", configUnseen(driver.CSI)).isBlind(),
		given("no registration", func(s site) { s.Registrations.Value = nil }).isIdle(),
	}
}

func zoneLabelScenarios() []scenario {
	const noLabel = "it has no label topology.kubernetes.io/zone"

	const label = "kubectl label node worker-1 topology.kubernetes.io/region=r " +
		"topology.kubernetes.io/zone=a --overwrite"

	betaZone := func(s site) { s.worker().Labels[corev1.LabelFailureDomainBetaZone] = "a" }
	betaRegion := func(s site) { s.worker().Labels[corev1.LabelFailureDomainBetaRegion] = "r" }

	return []scenario{
		given("a healthy site").passes(),
		given("no label", workerHasNoLabels).warns(onWorker(), noLabel, label),
		given("only a zone", workerHasNoLabels, betaZone).warns(onWorker(), "topology.kubernetes.io/region", label),
		given("no label, and no tags seen", workerHasNoLabels, noSession).
			warns(onWorker(), noLabel).advising("Label it with the names of its tags"),
		given("the beta labels", workerHasNoLabels, betaZone, betaRegion).passes(),
		given("a waiting node", workerHasNoLabels, workerWaits).passes(),
		given("no nodes seen", nodesUnseen).isBlind(),
		given("no topology", allSettings(noTopology)).isIdle(),
	}
}
