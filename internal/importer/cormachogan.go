package importer

import (
	"cmp"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// cormachoganClusterID is the ID that the chart gives to every cluster that sets none.
const cormachoganClusterID = "cluster"

func isCormachoganValues(values *tree, chart chartName) bool {
	hasCSIKeys := values.has("config.clusterId", "global.config.clusterId", "netconfig", "csiResizer", "csideployment")
	isCSI := hasCSIKeys || chart.isOf(driver.CSI)

	return isCSI && hasSingleVCenter(values)
}

// addCormachogan reads the values of cormachogan's CSI chart, in which config wins over global.config.
func (im *importer) addCormachogan(name string, values *tree) {
	setting := func(key string) string { return values.takeText("config."+key, "global.config."+key) }

	// This switch only tells the chart to write a config, so it is not worth listing as left over.
	setting("enabled")

	cfg := &config.Config{
		ClusterID: cmp.Or(setting("clusterId"), cormachoganClusterID),
		VCenters:  singleVCenter(setting),
	}
	im.noteDefaultClusterID(name, cfg.ClusterID, cormachoganClusterID)

	cfg.CSI.Resizer.Enabled = onlyIfOff(values.takeBool("csiResizer.enabled"))
	cfg.Images.PullSecrets = takePullSecrets(values, "imagePullSecrets")

	hasNetPermissions := values.takeSwitch("netconfig.enabled", false)
	if hasNetPermissions {
		cfg.CSI.FileVolumes.NetPermissions = []config.NetPermission{{
			IPs:         cmp.Or(values.takeText("netconfig.ips"), "*"),
			Permissions: values.takeText("netconfig.permissions"),
			RootSquash:  values.takeSwitch("netconfig.rootsquash", true),
		}}
	}

	// The chart has keys for tolerations, affinity and resources too, but its templates do not read them.
	controller, node := &cfg.CSI.Controller, &cfg.CSI.Node
	controller.Replicas = values.takeNumber("replicaCount")
	controller.PodAnnotations = takeAs[map[string]string](values, "podAnnotations")
	controller.NodeSelector = takeAs[map[string]string](values, "csideployment.nodeSelector", "nodeSelector")
	node.NodeSelector = takeAs[map[string]string](values, "csidaemonset.nodeSelector", "nodeSelector")

	im.readCormachoganImages(values)
	im.add(source{name: name, driver: driver.CSI, cfg: cfg}, "values for cormachogan's chart")

	// The chart can bring upstream's CPI chart, which reads the same global.config. These keys are only for that.
	if values.section("global.config").has("thumbprint", "caFile", "region", "zone") {
		im.addUpstream(name+" (the CPI subchart)", values)
	}
}

func (im *importer) readCormachoganImages(values *tree) {
	sections := map[imageKey]string{
		driverImage:        "csiController",
		syncerImage:        "vsphereSyncer",
		provisionerImage:   "csiProvisioner",
		attacherImage:      "csiAttacher",
		resizerImage:       "csiResizer",
		registrarImage:     "nodeDriverRegistrar",
		livenessProbeImage: "livenessProbe",
	}

	for key, section := range sections {
		im.addImage(key, values.takeText(section+".image.repository"))
	}
}
