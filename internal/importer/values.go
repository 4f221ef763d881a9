package importer

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/yamlfile"
)

// addValues reads a chart's values, or the CPI's config in YAML.
func (im *importer) addValues(name string, t *tree, hint config.Driver) bool {
	vcenter := t.node("config.vcenter", "global.config.vcenter")
	switch {
	case t.has("vCenter"):
		im.addRancher(name, t, hint)
	case vcenter != nil && vcenter.Kind == yaml.MappingNode:
		im.addTMM(name, t, vcenter)
	case vcenter != nil:
		im.addSingleVCenter(name, t)
	case t.has("vcenter", "global.server"):
		im.addConf(name, config.DriverCPI, "config", driverconf.ParseCPINode(t.root))
		return true
	default:
		return false
	}
	for _, path := range t.rest(t.root, "") {
		im.drop(name, path)
	}
	return true
}

func port(text string) int {
	if n, _ := strconv.Atoi(strings.TrimSpace(text)); n != 443 {
		return n
	}
	return 0
}

func (im *importer) addRancher(name string, t *tree, d config.Driver) {
	if d == "" {
		d = config.DriverCPI
		if t.has("vCenter.clusterId", "vCenter.configSecret", "storageClass", "csiController", "csiNode") {
			d = config.DriverCSI
		}
	}
	cfg := &config.Config{VCenters: []config.VCenter{{
		Server: t.text("vCenter.host"), Port: port(t.text("vCenter.port")), Datacenters: driverconf.SplitList(t.text("vCenter.datacenters")),
		Account: config.Account{Username: t.text("vCenter.username"), Password: t.text("vCenter.password")},
		Trust:   config.Trust{Insecure: config.Or(t.flag("vCenter.insecureFlag"), true)}, // the charts' default
	}}}
	secret := "vCenter.credentialsSecret"
	if d == config.DriverCSI {
		secret = "vCenter.configSecret"
		cfg = im.readRancherCSI(name, t, cfg)
	} else if region, zone := t.text("vCenter.labels.region"), t.text("vCenter.labels.zone"); config.Or(t.flag("vCenter.labels.generate"), false) {
		cfg.Topology = config.Topology{Region: cmp.Or(region, "k8s-region"), Zone: cmp.Or(zone, "k8s-zone")}
	}
	if own := t.text(secret + ".name"); !config.Or(t.flag(secret+".generate"), true) {
		cfg.Section(d).ExistingSecret = cmp.Or(own, map[config.Driver]string{config.DriverCPI: "vsphere-cpi-creds", config.DriverCSI: d.Secret()}[d])
	}
	cfg.Images.Registry = t.text("global.cattle.systemDefaultRegistry", "global.systemDefaultRegistry")
	im.add(name, d, "values for Rancher's chart", cfg)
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
	cfg.CSI.Windows.Enabled = config.Or(t.flag("csiWindowsSupport.enabled"), false)
	if prefix := t.text("csiNode.prefixPath"); prefix != "" {
		cfg.CSI.KubeletDir = strings.TrimSuffix(prefix, "/") + "/var/lib/kubelet"
	}
	class := config.StorageClass{
		Name: cmp.Or(t.text("storageClass.name"), "vsphere-csi-sc"), Default: config.Or(t.flag("storageClass.isDefault"), true),
		StoragePolicy: t.text("storageClass.storagePolicyName"), DatastoreURL: t.text("storageClass.datastoreURL"),
		ReclaimPolicy: t.text("storageClass.reclaimPolicy"), AllowVolumeExpansion: t.flag("storageClass.allowVolumeExpansion"),
	}
	if config.Or(t.flag("storageClass.enabled"), true) {
		cfg.StorageClasses = []config.StorageClass{class}
	} else {
		cfg.CSI.BuiltinClass.Enabled = new(false)
	}
	return cfg
}

// The profile turns on what the versions can do, so only a "no" is worth keeping.
func onlyIfOff(setting *bool) *bool {
	if config.Or(setting, true) {
		return nil
	}
	return setting
}

// addTMM reads vsphere-tmm's charts, whose values are the drivers' config files as YAML.
func (im *importer) addTMM(name string, t *tree, vcenters *yaml.Node) {
	const prefix = "global.config."
	d := config.DriverCPI
	if t.has(prefix+"global.cluster-id", prefix+"global.insecure-flag", prefix+"storageclass", "controller", "node") {
		d = config.DriverCSI
	}
	cfg := &config.Config{ClusterID: t.text(prefix + "global.cluster-id")}
	for _, entry := range yamlfile.Pairs(vcenters) {
		own := &tree{entry.Value, t.taken}
		setting := func(keys ...string) string {
			var global []string
			for _, key := range keys {
				global = append(global, prefix+"global."+key)
			}
			return cmp.Or(own.text(keys...), t.text(global...))
		}
		vc := config.VCenter{
			Server: cmp.Or(own.text("server"), entry.Key.Value), Port: port(setting("port")), Datacenters: driverconf.SplitList(setting("datacenters")),
			Account: config.Account{Username: setting("user"), Password: setting("password")},
			Trust:   config.Trust{Thumbprint: setting("thumbprint"), CAFile: setting("ca-file", "caFile")},
		}
		// The charts' default is insecure, which beats a thumbprint; one that is given was meant to count.
		vc.Insecure = config.Or(cmp.Or(own.flag("insecure-flag", "insecureFlag"), t.flag(prefix+"global.insecure-flag", prefix+"global.insecureFlag")), vc.Trust == config.Trust{})
		if vc.Insecure {
			vc.Trust = config.Trust{Insecure: true}
		}
		cfg.VCenters = append(cfg.VCenters, vc)
	}
	cfg.Topology = config.Topology{
		Region: t.text(prefix + "labels.region"), Zone: t.text(prefix + "labels.zone"),
		Categories: driverconf.SplitList(t.text(prefix + "labels.topology-categories")),
	}
	if d == config.DriverCSI {
		if zones := &cfg.Topology; zones.Zone != "" && zones.Region != "" && zones.Categories == nil {
			zones.Labels = driverconf.OldTopologyKeys(zones.Region, zones.Zone)
		}
		cfg.CSI.ExistingSecret = t.text(prefix + "existingSecret")
		im.readTMMClass(name, t, cfg)
	}
	im.add(name, d, "values for vsphere-tmm's chart", cfg)
}

func (im *importer) readTMMClass(name string, t *tree, cfg *config.Config) {
	const prefix = "global.config.storageclass."
	class := config.StorageClass{
		Name: cmp.Or(t.text(prefix+"name"), "vsphere-csi"), Default: config.Or(t.flag(prefix+"default"), false),
		StoragePolicy: t.text(prefix + "storagepolicyname"), DatastoreURL: t.text(prefix + "datastoreurl"),
		ReclaimPolicy: t.text(prefix+"reclaimpolicy", prefix+"reclaimPolicy"), AllowVolumeExpansion: t.flag(prefix + "expansion"),
		VolumeBindingMode: t.text(prefix + "volumebindingmode"),
	}
	if !config.Or(t.flag(prefix+"enabled"), false) {
		return
	}
	if class.ReclaimPolicy == "Retain" && !t.has(prefix+"reclaimpolicy") {
		im.fault(name, "the chart ignores reclaimPolicy, so the volumes made so far have the policy Delete; ours applies Retain to new ones")
	}
	cfg.StorageClasses = []config.StorageClass{class}
}

// addSingleVCenter reads upstream's CPI chart and cormachogan's CSI chart, which differ in a few keys.
func (im *importer) addSingleVCenter(name string, t *tree) {
	setting := func(key string) string { return t.text("config."+key, "global.config."+key) }
	vc := config.VCenter{
		Server: setting("vcenter"), Datacenters: driverconf.SplitList(setting("datacenter")),
		Account: config.Account{Username: setting("username"), Password: setting("password")},
	}
	cfg := &config.Config{ClusterID: setting("clusterId")}
	d, format := config.DriverCSI, "values for cormachogan's chart"
	if setting("enabled"); cfg.ClusterID == "" {
		d, format = config.DriverCPI, "values for upstream's chart"
		vc.Thumbprint, vc.CAFile = setting("thumbprint"), setting("caFile")
		cfg.Topology = config.Topology{Region: setting("region"), Zone: setting("zone")}
		if own := setting("secret.name"); !config.Or(t.flag("config.secret.create", "global.config.secret.create"), true) {
			cfg.CPI.ExistingSecret = cmp.Or(own, d.Secret())
		}
	}
	vc.Insecure = vc.Trust == config.Trust{}
	cfg.VCenters = []config.VCenter{vc}
	im.add(name, d, format, cfg)
}
