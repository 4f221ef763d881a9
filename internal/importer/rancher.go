package importer

import (
	"cmp"
	"regexp"
	"strings"

	"k8s.io/utils/ptr"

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

// addRancher reads the values of Rancher's charts. Where a key is not set, it takes the charts' default.
func (im *importer) addRancher(name string, values *tree, hint driver.Name) {
	d := cmp.Or(hint, driverOfRancherValues(name, values))

	var cfg *config.Config
	if d == driver.CSI {
		cfg = im.readRancherCSI(name, values)
	} else {
		cfg = im.readRancherCPI(name, values)
	}

	cfg.Images.Registry = values.takeText("global.cattle.systemDefaultRegistry", "global.systemDefaultRegistry")

	im.add(name, d, "values for Rancher's chart", cfg)
}

func driverOfRancherValues(name string, values *tree) driver.Name {
	hasCSIKeys := values.has(rancherOwnID, "vCenter.configSecret", "storageClass", "csiController", "csiNode")
	if hasCSIKeys || isNamedForCSI(name) {
		return driver.CSI
	}

	return driver.CPI
}

func readRancherVCenter(values *tree) config.VCenter {
	return config.VCenter{
		Server:      values.takeText("vCenter.host"),
		Port:        parsePort(values.takeText("vCenter.port")),
		Datacenters: driverconf.SplitList(values.takeText("vCenter.datacenters")),
		Account: config.Account{
			Username: values.takeText("vCenter.username"),
			Password: values.takeText("vCenter.password"),
		},
		Trust: config.Trust{Insecure: ptr.Deref(values.takeBool("vCenter.insecureFlag"), true)},
	}
}

// readRancherSecret returns the name of a Secret that the user provides, or "" if the chart generates it.
func readRancherSecret(values *tree, section, defaultName string) string {
	name := values.takeText(section + ".name")

	isGenerated := ptr.Deref(values.takeBool(section+".generate"), true)
	if isGenerated {
		return ""
	}

	return cmp.Or(name, defaultName)
}

func (im *importer) readRancherCPI(name string, values *tree) *config.Config {
	im.rancherID = cmp.Or(im.rancherID, values.takeText(rancherCattleID))

	cfg := &config.Config{VCenters: []config.VCenter{readRancherVCenter(values)}}
	cfg.CPI.ExistingSecret = readRancherSecret(values, "vCenter.credentialsSecret", "vsphere-cpi-creds")
	cfg.CPI.IPFamilies = driverconf.IPFamilies(values.takeText("global.ipFamily"))

	topology := config.Topology{
		Region: cmp.Or(values.takeText("vCenter.labels.region"), "k8s-region"),
		Zone:   cmp.Or(values.takeText("vCenter.labels.zone"), "k8s-zone"),
	}

	usesTopology := ptr.Deref(values.takeBool("vCenter.labels.generate"), false)
	if usesTopology {
		cfg.Topology = topology
	}

	usesNodes := ptr.Deref(values.takeBool("nodesEnable"), false)
	if usesNodes {
		cfg.CPI.Nodes = im.readNodes(name, values, "nodes")
	}

	return cfg
}

func (im *importer) readRancherCSI(name string, values *tree) *config.Config {
	cfg := im.readRancherCSIConf(name, values)
	im.noteRancherClusterID(name, values, cfg.ClusterID)

	cfg.CSI.ExistingSecret = readRancherSecret(values, "vCenter.configSecret", driver.CSI.SecretName())
	cfg.CSI.Resizer.Enabled = onlyIfOff(values.takeBool("csiController.csiResizer.enabled"))
	cfg.CSI.Windows.Enabled = ptr.Deref(values.takeBool("csiWindowsSupport.enabled"), false)

	prefix := values.takeText("csiNode.prefixPath")
	if prefix != "" {
		cfg.CSI.KubeletDir = strings.TrimSuffix(prefix, "/") + "/var/lib/kubelet"
	}

	storageClass := readRancherStorageClass(values)

	hasStorageClass := ptr.Deref(values.takeBool("storageClass.enabled"), true)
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
		VCenters:  []config.VCenter{readRancherVCenter(values)},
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
		Default:              ptr.Deref(values.takeBool("storageClass.isDefault"), true),
		StoragePolicy:        values.takeText("storageClass.storagePolicyName"),
		DatastoreURL:         values.takeText("storageClass.datastoreURL"),
		ReclaimPolicy:        values.takeText("storageClass.reclaimPolicy"),
		AllowVolumeExpansion: values.takeBool("storageClass.allowVolumeExpansion"),
	}
}

var (
	templateAction = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	templateValue  = regexp.MustCompile(`\.Values\.(vCenter\.\w+)`)
)

// fillInTemplate replaces each action by the value that it names, or by nothing. It never runs the template.
func fillInTemplate(template string, values *tree, clusterID string) string {
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`)

	return templateAction.ReplaceAllStringFunc(template, func(action string) string {
		match := templateValue.FindStringSubmatch(action)

		isCondition := strings.HasPrefix(strings.TrimLeft(action, "{- "), "if ")
		if match == nil || isCondition {
			return ""
		}

		key := match[1]

		value := values.takeText(key)
		if key == rancherOwnID && strings.Contains(action, "cattle") {
			value = clusterID
		}

		if strings.Contains(action, "quote") {
			return `"` + escaper.Replace(value) + `"`
		}

		return escaper.Replace(value)
	})
}
