package importer

import (
	"cmp"

	"github.com/vsphere-install/vsphere-install/internal/config"
)

// debugLogLevel is the lowest at which our chart has the CSI driver log for development.
const debugLogLevel = 5

// readTMMWorkloads adds the settings of the CSI chart's pods and images.
func (im *importer) readTMMWorkloads(name string, values *tree, cfg *config.Config) {
	controller, node := values.section("controller"), values.section("node")

	cfg.CSI.Controller.Pod = takeControlPlanePod(controller)
	cfg.CSI.Controller.Replicas = controller.takeNumber("replicaCount")
	cfg.CSI.Controller.Resources = im.takeResources(name, controller, "resources", "syncer.resources")
	cfg.CSI.Controller.SidecarResources = im.takeResources(name, controller, "provisioner.resources",
		"attacher.resources", "resizer.resources", "snapshotter.resources", "livenessprobe.resources")

	cfg.CSI.Node.Pod = takePod(node)
	cfg.CSI.Node.SidecarResources = im.takeResources(name, node, "registrar.resources", "livenessprobe.resources")

	logLevel := values.takeText("global.logLevel")
	if logLevel == "DEVELOPMENT" {
		cfg.CSI.Controller.LogLevel, cfg.CSI.Node.LogLevel = new(debugLogLevel), new(debugLogLevel)
	}

	im.readTMMImage(driverImage, controller, cfg)
	im.readTMMImage(driverImage, node, cfg)
	im.readTMMImage(syncerImage, controller.section("syncer"), cfg)
	im.readTMMImage(provisionerImage, controller.section("provisioner"), cfg)
	im.readTMMImage(attacherImage, controller.section("attacher"), cfg)
	im.readTMMImage(resizerImage, controller.section("resizer"), cfg)
	im.readTMMImage(snapshotterImage, controller.section("snapshotter"), cfg)
	im.readTMMImage(livenessProbeImage, controller.section("livenessprobe"), cfg)
	im.readTMMImage(registrarImage, node.section("registrar"), cfg)
}

// readTMMImage takes a container's section "image". The charts' global registry, which cfg has by now, wins.
func (im *importer) readTMMImage(key imageKey, container *tree, cfg *config.Config) {
	registry := cmp.Or(cfg.Images.Registry, container.takeText("image.registry"), upstreamRegistry)
	im.addImage(key, registry+"/"+cmp.Or(container.takeText("image.repository"), key.upstreamPath()))

	cfg.Images.PullPolicy = cmp.Or(cfg.Images.PullPolicy, container.takeText("image.pullPolicy"))
	cfg.Images.PullSecrets = append(cfg.Images.PullSecrets, takePullSecrets(container, "image.pullSecrets")...)
}

// readTMMFeatures adds the CSI chart's switches.
func readTMMFeatures(values *tree, csi *config.CSI) {
	states := takeAs[map[string]bool](values, "controller.config")
	csi.FeatureStates = ownFeatureStates(states)

	if isOn, isSet := states["block-volume-snapshot"]; isSet {
		csi.Snapshots.Enabled = onlyIfOff(&isOn)
	}

	hasSnapshotController := values.takeSwitch("snapshot.controller.enabled", false)
	if hasSnapshotController {
		csi.Snapshots.Controller.Enabled = new(true)
	}

	csi.KubeletDir = unless(defaultKubeletDir, values.takeText("linuxnode.kubelet.linuxPath"))
	csi.MaxVolumesPerNode = unless(defaultVolumesPerNode, values.takeNumber("node.maxVolumesPerNode"))

	monitor := values.section("metrics.serviceMonitor")

	hasMonitor := values.takeSwitch("metrics.enabled", false) && monitor.takeSwitch("enabled", false)
	if hasMonitor {
		csi.ServiceMonitor = config.ServiceMonitor{
			Enabled:  true,
			Interval: cmp.Or(monitor.takeText("interval"), "60s"),
			Labels:   takeAs[map[string]string](monitor, "labels", "additionalLabels"),
		}
	}
}
