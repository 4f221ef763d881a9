package importer

import (
	"cmp"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// These are keys in the values of Rancher's charts.
const (
	// rancherCattleID is the cluster ID that Rancher adds to the values, and rancherOwnID the one that the user writes.
	rancherCattleID = "global.cattle.clusterId"
	rancherOwnID    = "vCenter.clusterId"
	// rancherTemplate is the template of csi-vsphere.conf.
	rancherTemplate = "vCenter.configSecret.configTemplate"
)

func isRancherValues(values *tree, chart chartName) bool {
	hasVCenter := values.section("vCenter").has(
		"host", "datacenters", "clusterId", "insecureFlag", "configSecret", "credentialsSecret", "cloudConfig")
	hasOwnKeys := values.has("csiController.csiResizer", "csiNode.prefixPath", "cloudControllerManager.repository")

	return hasVCenter || hasOwnKeys || chart.isRanchers()
}

// addRancher reads the values of Rancher's charts. Where a key is not set, it takes the charts' default.
func (im *importer) addRancher(name string, values *tree, chart chartName) {
	s := source{name: name, driver: cmp.Or(chart.driver(), driverOfRancherValues(name, values)), ofRancher: true}

	if s.driver == driver.CSI {
		s.cfg = im.readRancherCSI(name, values)
		s.ownConfig = describeOwn("Secret", s.cfg.CSI.ExistingSecret)
	} else {
		s.cfg = im.readRancherCPI(name, values)
		s.ownConfig = describeOwn("ConfigMap", readRancherObject(values, "vCenter.cloudConfig", "vsphere-cloud-config"))
	}

	s.cfg.Images.Registry = values.takeText("global.cattle.systemDefaultRegistry", "global.systemDefaultRegistry")
	s.cfg.Images.PullSecrets = takePullSecrets(values, "global.imagePullSecrets")

	im.add(s, "values for Rancher's chart")
}

// describeOwn names the user's own object, or is "" if there is none.
func describeOwn(kind, name string) string {
	if name == "" {
		return ""
	}

	return "the " + kind + " " + name
}

func driverOfRancherValues(name string, values *tree) driver.Name {
	hasCSIKeys := values.has(rancherOwnID, "vCenter.configSecret", "storageClass", "csiController", "csiNode")
	if hasCSIKeys || isNamedForCSI(name) {
		return driver.CSI
	}

	return driver.CPI
}

// readRancherVCenters returns the chart's one vCenter, or none for values that leave it to another file.
func readRancherVCenters(values *tree) []config.VCenter {
	vc := config.VCenter{
		Server:      values.takeText("vCenter.host"),
		Port:        parsePort(values.takeText("vCenter.port")),
		Datacenters: driverconf.SplitList(values.takeText("vCenter.datacenters")),
		Account: config.Account{
			Username: values.takeText("vCenter.username"),
			Password: values.takeText("vCenter.password"),
		},
		Trust: config.Trust{Insecure: values.takeSwitch("vCenter.insecureFlag", true)},
	}

	if !values.has("vCenter.host", "vCenter.datacenters", "vCenter.username") {
		return nil
	}

	return []config.VCenter{vc}
}

// readRancherObject returns the name of an object that the user provides, or "" if the chart generates it.
func readRancherObject(values *tree, section, defaultName string) string {
	name := values.takeText(section + ".name")

	isGenerated := values.takeSwitch(section+".generate", true)
	if isGenerated {
		return ""
	}

	return cmp.Or(name, defaultName)
}

func (im *importer) readRancherCPI(name string, values *tree) *config.Config {
	im.rancherID = cmp.Or(im.rancherID, values.takeText(rancherCattleID))

	cfg := &config.Config{VCenters: readRancherVCenters(values)}
	cfg.CPI.ExistingSecret = readRancherObject(values, "vCenter.credentialsSecret", "vsphere-cpi-creds")
	cfg.CPI.IPFamilies = driverconf.IPFamilies(values.takeText("global.ipFamily"))
	cfg.CPI.Pod = takeRancherPod(values.section("cloudControllerManager"))

	topology := config.Topology{
		Region: cmp.Or(values.takeText("vCenter.labels.region"), "k8s-region"),
		Zone:   cmp.Or(values.takeText("vCenter.labels.zone"), "k8s-zone"),
	}

	usesTopology := values.takeSwitch("vCenter.labels.generate", false)
	if usesTopology {
		cfg.Topology = topology
	}

	usesNodes := values.takeSwitch("nodesEnable", false)
	if usesNodes {
		cfg.CPI.Nodes = im.readNodes(name, values, "nodes")
	}

	return cfg
}

func (im *importer) readRancherCSI(name string, values *tree) *config.Config {
	cfg := im.readRancherCSIConf(name, values)
	im.noteRancherClusterID(name, values, cfg.ClusterID)

	cfg.CSI.ExistingSecret = readRancherObject(values, "vCenter.configSecret", driver.CSI.SecretName())
	cfg.CSI.Resizer.Enabled = onlyIfOff(values.takeBool("csiController.csiResizer.enabled"))
	cfg.CSI.Controller = im.readRancherController(name, values.section("csiController"))
	cfg.CSI.Node = im.readRancherNode(name, values.section("csiNode"))
	cfg.CSI.KubeletDir = kubeletDirBelow(values.takeText("csiNode.prefixPath"))
	cfg.Images.PullPolicy = values.takeText("csiController.image.imagePullPolicy", "csiNode.image.imagePullPolicy")

	readRancherFeatures(values, &cfg.CSI)

	storageClass := readRancherStorageClass(values)

	hasStorageClass := values.takeSwitch("storageClass.enabled", true)
	if hasStorageClass {
		cfg.StorageClasses = []config.StorageClass{storageClass}
	} else {
		cfg.CSI.BuiltinClass.Enabled = new(false)
	}

	return cfg
}

// readRancherCSIConf returns the settings that the chart puts into csi-vsphere.conf.
func (im *importer) readRancherCSIConf(name string, values *tree) *config.Config {
	clusterID := values.takeText(rancherCattleID, rancherOwnID)
	categories := values.takeText("vCenter.labels.topologyCategories", "labels.topologyCategories")

	cfg := &config.Config{
		ClusterID: clusterID,
		VCenters:  readRancherVCenters(values),
		Topology:  config.Topology{Categories: driverconf.SplitList(categories)},
	}

	template := values.takeText(rancherTemplate)
	if template == "" {
		return cfg
	}

	// The driver reads the template, whatever the other values say.
	conf := driverconf.ParseCSI(fillInTemplate(template, values, clusterID))
	im.noteConf(name, conf)

	if len(conf.Config.VCenters) > 0 {
		cfg = &conf.Config
	}

	cfg.ClusterID = cmp.Or(conf.Config.ClusterID, clusterID)

	return cfg
}

// noteRancherClusterID speaks up where Rancher's ID wins over the user's, or may do so in the cluster.
func (im *importer) noteRancherClusterID(name string, values *tree, chosen string) {
	own, cattle := values.takeText(rancherOwnID), values.takeText(rancherCattleID)
	if own == "" {
		return
	}

	switch {
	case cattle != "" && cattle != own && chosen == cattle:
		im.conflict("%s: global.cattle.clusterId wins over vCenter.clusterId, as it does in Rancher's chart", name)
	case !values.has(rancherCattleID, rancherTemplate):
		im.drop(name, "any global.cattle.clusterId that Rancher adds, which would win over clusterId; "+
			"import --from-cluster reads the live ID")
	}
}

func readRancherStorageClass(values *tree) config.StorageClass {
	return config.StorageClass{
		Name:                 cmp.Or(values.takeText("storageClass.name"), "vsphere-csi-sc"),
		Default:              values.takeSwitch("storageClass.isDefault", true),
		StoragePolicy:        values.takeText("storageClass.storagePolicyName"),
		DatastoreURL:         values.takeText("storageClass.datastoreURL"),
		ReclaimPolicy:        values.takeText("storageClass.reclaimPolicy"),
		AllowVolumeExpansion: values.takeBool("storageClass.allowVolumeExpansion"),
	}
}
