package importer

import (
	"cmp"

	"go.yaml.in/yaml/v3"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// addTMM reads vsphere-tmm's charts, whose values are the drivers' config files as YAML.
func (im *importer) addTMM(name string, t *tree, vcenters *yaml.Node) {
	const prefix = "global.config."
	d := driver.CPI
	if t.has(prefix+"global.cluster-id", prefix+"global.insecure-flag", prefix+"storageclass", prefix+"netconfig", "controller", "node") {
		d = driver.CSI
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
		vc.Insecure = ptr.Deref(cmp.Or(own.flag("insecure-flag", "insecureFlag"), t.flag(prefix+"global.insecure-flag", prefix+"global.insecureFlag")), vc.Trust == config.Trust{})
		if vc.Insecure {
			vc.Trust = config.Trust{Insecure: true}
		}
		if families := driverconf.IPFamilies(setting("ipFamily")); families != nil {
			cfg.CPI.IPFamilies = families
		}
		cfg.VCenters = append(cfg.VCenters, vc)
	}
	cfg.Topology = config.Topology{
		Region: t.text(prefix + "labels.region"), Zone: t.text(prefix + "labels.zone"),
		Categories: driverconf.SplitList(t.text(prefix + "labels.topology-categories")),
	}
	if d == driver.CSI {
		if zones := &cfg.Topology; zones.Zone != "" && zones.Region != "" && zones.Categories == nil {
			zones.Labels = driverconf.OldTopologyKeys(zones.Region, zones.Zone)
		}
		cfg.CSI.ExistingSecret = t.text(prefix + "existingSecret")
		im.readTMMClass(name, t, cfg)
		for _, entry := range yamlfile.Pairs(t.node(prefix + "netconfig")) {
			if rule := (&tree{entry.Value, t.taken}); entry.Value.Kind == yaml.MappingNode {
				cfg.CSI.FileVolumes.NetPermissions = append(cfg.CSI.FileVolumes.NetPermissions,
					config.NetPermission{IPs: cmp.Or(rule.text("ips"), "*"), Permissions: rule.text("permissions"), RootSquash: ptr.Deref(rule.flag("rootsquash"), false)})
			}
		}
	} else {
		cfg.CPI.Nodes = im.readNodes(name, t, prefix+"nodes")
	}
	im.add(name, d, "values for vsphere-tmm's chart", cfg)
}

func (im *importer) readTMMClass(name string, t *tree, cfg *config.Config) {
	const prefix = "global.config.storageclass."
	class := config.StorageClass{
		Name: cmp.Or(t.text(prefix+"name"), "vsphere-csi"), Default: ptr.Deref(t.flag(prefix+"default"), false),
		StoragePolicy: t.text(prefix + "storagepolicyname"), DatastoreURL: t.text(prefix + "datastoreurl"),
		ReclaimPolicy: t.text(prefix+"reclaimpolicy", prefix+"reclaimPolicy"), AllowVolumeExpansion: t.flag(prefix + "expansion"),
		VolumeBindingMode: t.text(prefix + "volumebindingmode"),
	}
	if class.VolumeBindingMode == "" || t.has("global.config.labels") { // as the chart has it
		class.VolumeBindingMode = "WaitForFirstConsumer"
	}
	if !ptr.Deref(t.flag(prefix+"enabled"), false) {
		return
	}
	if class.ReclaimPolicy == "Retain" && !t.has(prefix+"reclaimpolicy") {
		im.fault(name, "the chart ignores reclaimPolicy, so the volumes made so far have the policy Delete; ours applies Retain to new ones")
	}
	cfg.StorageClasses = []config.StorageClass{class}
}
