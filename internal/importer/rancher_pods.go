package importer

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
)

// takeRancherPod also adds the toleration that the charts put before the user's, for the Linux nodes of a cluster that
// has Windows.
func takeRancherPod(section *tree) config.Pod {
	pod := takePod(section)

	if len(pod.Tolerations) > 0 {
		linux := corev1.Toleration{Key: "cattle.io/os", Value: "linux", Effect: corev1.TaintEffectNoSchedule}
		pod.Tolerations = append(pod.Tolerations, linux)
	}

	return pod
}

func (im *importer) readRancherController(name string, section *tree) config.Controller {
	image := section.section("image")
	args := func(container string) []string { return takeAs[[]string](image, container+".additionalArgs") }

	controller := config.Controller{SidecarArgs: config.SidecarArgs{
		Syncer:      args("vsphereSyncer"),
		Provisioner: args("csiProvisioner"),
		Attacher:    args("csiAttacher"),
		Resizer:     args("csiResizer"),
		Snapshotter: args("csiSnapshotter"),
	}}

	controller.Pod = takeRancherPod(section)
	controller.ExtraArgs = takeAs[[]string](image, "additionalArgs")
	controller.Resources = im.takeResources(name, image, "resources", "vsphereSyncer.resources")
	controller.SidecarResources = im.takeResources(name, image, "csiProvisioner.resources", "csiAttacher.resources",
		"csiResizer.resources", "csiSnapshotter.resources", "livenessProbe.resources")

	// The chart ignores an affinity beside a selector.
	if len(controller.NodeSelector) > 0 {
		controller.Affinity = nil
	}

	return controller
}

func (im *importer) readRancherNode(name string, section *tree) config.Node {
	image := section.section("image")

	var node config.Node

	node.Pod = takeRancherPod(section)
	node.ExtraArgs = takeAs[[]string](image, "additionalArgs")
	node.Resources = takeAs[config.Resources](image, "resources")
	node.SidecarResources = im.takeResources(name, image, "nodeDriverRegistrar.resources", "livenessProbe.resources")

	return node
}

// readRancherFeatures reads the chart's switches for the driver's features.
func readRancherFeatures(values *tree, csi *config.CSI) {
	csi.Snapshots.Enabled = onlyIfOff(values.takeBool("blockVolumeSnapshot.enabled"))
	csi.FeatureStates = ownFeatureStates(map[string]bool{
		"trigger-csi-fullsync":              values.takeSwitch("triggerCsiFullsync.enabled", false),
		"pv-to-backingdiskobjectid-mapping": values.takeSwitch("pvToBackingdiskobjectidMapping.enabled", false),
	})

	csi.Windows.Enabled = values.takeSwitch("csiWindowsSupport.enabled", false)

	prefix := values.takeText("csiNode.prefixPathWindows")
	if prefix != "" {
		csi.Windows.KubeletDir = strings.TrimRight(prefix, `\`) + `\var\lib\kubelet`
	}

	volumes := unless(defaultVolumesPerNode, values.takeNumber("csiNode.maxVolumesPerNode"))

	allowsMoreVolumes := values.takeSwitch("maxPvscsiTargetsPerVm.enabled", false)
	if allowsMoreVolumes {
		csi.MaxVolumesPerNode = volumes
	}

	// Our chart has these on wherever the driver has them, so only one that is off is left over.
	for _, feature := range []string{
		"csiMigration", "csiAuthCheck", "onlineVolumeExtend", "asyncQueryVolume", "improvedCsiIdempotency",
		"improvedVolumeTopology", "useCsinodeId", "listVolumes", "cnsmgrSuspendCreateVolume", "topology",
		"topologyPreferentialDatastores", "multiVcenterCsiTopology", "csiInternalGeneratedClusterId",
	} {
		if values.isOn(feature + ".enabled") {
			values.take(feature + ".enabled")
		}
	}
}
