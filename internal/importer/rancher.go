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

func (im *importer) addRancher(name string, t *tree, d driver.Name) {
	if d == "" {
		d = driver.CPI
		if t.has("vCenter.clusterId", "vCenter.configSecret", "storageClass", "csiController", "csiNode") || namedCSI(name) {
			d = driver.CSI
		}
	}
	cfg := &config.Config{VCenters: []config.VCenter{{
		Server: t.text("vCenter.host"), Port: port(t.text("vCenter.port")), Datacenters: driverconf.SplitList(t.text("vCenter.datacenters")),
		Account: config.Account{Username: t.text("vCenter.username"), Password: t.text("vCenter.password")},
		Trust:   config.Trust{Insecure: ptr.Deref(t.flag("vCenter.insecureFlag"), true)}, // the charts' default
	}}}
	secret := "vCenter.credentialsSecret"
	if d == driver.CSI {
		secret = "vCenter.configSecret"
		cfg = im.readRancherCSI(name, t, cfg)
	} else {
		im.readRancherCPI(name, t, cfg)
	}
	if own := t.text(secret + ".name"); !ptr.Deref(t.flag(secret+".generate"), true) {
		cfg.Section(d).ExistingSecret = cmp.Or(own, map[driver.Name]string{driver.CPI: "vsphere-cpi-creds", driver.CSI: d.SecretName()}[d])
	}
	cfg.Images.Registry = t.text("global.cattle.systemDefaultRegistry", "global.systemDefaultRegistry")
	im.add(name, d, "values for Rancher's chart", cfg)
}

func (im *importer) readRancherCPI(name string, t *tree, cfg *config.Config) {
	im.rancherID = cmp.Or(im.rancherID, t.text("global.cattle.clusterId"))
	if region, zone := t.text("vCenter.labels.region"), t.text("vCenter.labels.zone"); ptr.Deref(t.flag("vCenter.labels.generate"), false) {
		cfg.Topology = config.Topology{Region: cmp.Or(region, "k8s-region"), Zone: cmp.Or(zone, "k8s-zone")}
	}
	cfg.CPI.IPFamilies = driverconf.IPFamilies(t.text("global.ipFamily"))
	if ptr.Deref(t.flag("nodesEnable"), false) {
		cfg.CPI.Nodes = im.readNodes(name, t, "nodes")
	}
}

var (
	templateAction = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	templateValue  = regexp.MustCompile(`\.Values\.(vCenter\.\w+)`)
)

func (im *importer) readRancherCSI(name string, t *tree, cfg *config.Config) *config.Config {
	own := t.text("vCenter.clusterId")
	id := cmp.Or(t.text("global.cattle.clusterId"), own)
	cfg.ClusterID, cfg.Topology.Categories = id, driverconf.SplitList(t.text("vCenter.labels.topologyCategories", "labels.topologyCategories"))
	if template := t.text("vCenter.configSecret.configTemplate"); template != "" {
		// The driver reads the template, whatever the other values say. It is filled in as text, never run.
		conf := driverconf.ParseCSI(templateAction.ReplaceAllStringFunc(template, func(action string) string {
			m := templateValue.FindStringSubmatch(action)
			if m == nil || strings.HasPrefix(strings.TrimLeft(action, "{- "), "if ") {
				return ""
			}
			value := t.text(m[1])
			if m[1] == "vCenter.clusterId" && strings.Contains(action, "cattle") {
				value = id
			}
			if value = strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value); strings.Contains(action, "quote") {
				return `"` + value + `"`
			}
			return value
		}))
		if im.noteConf(name, conf); len(conf.Config.VCenters) > 0 {
			cfg = &conf.Config
		}
		cfg.ClusterID = cmp.Or(conf.Config.ClusterID, id)
	}
	if cfg.ClusterID == id && own != "" && own != id {
		im.Conflicts = append(im.Conflicts, name+": global.cattle.clusterId wins over vCenter.clusterId, as it does in Rancher's chart")
	} else if cfg.ClusterID == own && !t.has("global.cattle.clusterId") && own != "" && !t.has("vCenter.configSecret.configTemplate") {
		im.drop(name, "any global.cattle.clusterId that Rancher adds, which would win over clusterId; import --from-cluster reads the live ID")
	}
	cfg.CSI.Resizer.Enabled = onlyIfOff(t.flag("csiController.csiResizer.enabled"))
	cfg.CSI.Windows.Enabled = ptr.Deref(t.flag("csiWindowsSupport.enabled"), false)
	if prefix := t.text("csiNode.prefixPath"); prefix != "" {
		cfg.CSI.KubeletDir = strings.TrimSuffix(prefix, "/") + "/var/lib/kubelet"
	}
	class := config.StorageClass{
		Name: cmp.Or(t.text("storageClass.name"), "vsphere-csi-sc"), Default: ptr.Deref(t.flag("storageClass.isDefault"), true),
		StoragePolicy: t.text("storageClass.storagePolicyName"), DatastoreURL: t.text("storageClass.datastoreURL"),
		ReclaimPolicy: t.text("storageClass.reclaimPolicy"), AllowVolumeExpansion: t.flag("storageClass.allowVolumeExpansion"),
	}
	if ptr.Deref(t.flag("storageClass.enabled"), true) {
		cfg.StorageClasses = []config.StorageClass{class}
	} else {
		cfg.CSI.BuiltinClass.Enabled = new(false)
	}
	return cfg
}
