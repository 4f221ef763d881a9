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

// tmmConfig starts the paths of the driver's config in the values of vsphere-tmm's charts.
const tmmConfig = "global.config."

// addTMM reads vsphere-tmm's charts, whose values are the drivers' config files as YAML.
func (im *importer) addTMM(name string, values *tree, vcenters *yaml.Node) {
	global := values.subtree(values.node(tmmConfig + "global"))

	cfg := &config.Config{
		ClusterID: global.takeText("cluster-id"),
		Topology: config.Topology{
			Region:     values.takeText(tmmConfig + "labels.region"),
			Zone:       values.takeText(tmmConfig + "labels.zone"),
			Categories: driverconf.SplitList(values.takeText(tmmConfig + "labels.topology-categories")),
		},
	}

	for _, entry := range yamlfile.Pairs(vcenters) {
		section := tmmVCenter{name: entry.Key.Value, own: values.subtree(entry.Value), global: global}
		cfg.VCenters = append(cfg.VCenters, section.read())

		families := driverconf.IPFamilies(section.takeText("ipFamily"))
		if families != nil {
			cfg.CPI.IPFamilies = families
		}
	}

	d := driverOfTMMValues(values)
	if d == driver.CSI {
		im.readTMMCSI(name, values, cfg)
	} else {
		cfg.CPI.Nodes = im.readNodes(name, values, tmmConfig+"nodes")
	}

	im.add(name, d, "values for vsphere-tmm's chart", cfg)
}

func driverOfTMMValues(values *tree) driver.Name {
	hasCSIKeys := values.has(
		tmmConfig+"global.cluster-id",
		tmmConfig+"global.insecure-flag",
		tmmConfig+"storageclass",
		tmmConfig+"netconfig",
		"controller",
		"node",
	)
	if hasCSIKeys {
		return driver.CSI
	}

	return driver.CPI
}

// tmmVCenter is one vCenter's section, and the global one that holds its defaults.
type tmmVCenter struct {
	name        string
	own, global *tree
}

func (v tmmVCenter) takeText(keys ...string) string {
	return cmp.Or(v.own.takeText(keys...), v.global.takeText(keys...))
}

func (v tmmVCenter) takeBool(keys ...string) *bool {
	return cmp.Or(v.own.takeBool(keys...), v.global.takeBool(keys...))
}

func (v tmmVCenter) read() config.VCenter {
	trust := config.Trust{Thumbprint: v.takeText("thumbprint"), CAFile: v.takeText("ca-file", "caFile")}

	// The charts' default is insecure, which beats a thumbprint. But one that is given was meant to count.
	insecureByDefault := trust == config.Trust{}

	isInsecure := ptr.Deref(v.takeBool("insecure-flag", "insecureFlag"), insecureByDefault)
	if isInsecure {
		trust = config.Trust{Insecure: true}
	}

	return config.VCenter{
		Server:      cmp.Or(v.own.takeText("server"), v.name),
		Port:        parsePort(v.takeText("port")),
		Datacenters: driverconf.SplitList(v.takeText("datacenters")),
		Account:     config.Account{Username: v.takeText("user"), Password: v.takeText("password")},
		Trust:       trust,
	}
}

// readTMMCSI adds the settings that only the CSI chart has.
func (im *importer) readTMMCSI(name string, values *tree, cfg *config.Config) {
	topology := &cfg.Topology
	if topology.Region != "" && topology.Zone != "" && topology.Categories == nil {
		topology.Labels = driverconf.OldTopologyKeys(topology.Region, topology.Zone)
	}

	cfg.StorageClasses = im.readTMMStorageClass(name, values)
	cfg.CSI.ExistingSecret = values.takeText(tmmConfig + "existingSecret")
	cfg.CSI.FileVolumes.NetPermissions = readTMMNetPermissions(values)
}

// readTMMStorageClass returns the chart's one StorageClass, or none if it is not enabled.
func (im *importer) readTMMStorageClass(name string, values *tree) []config.StorageClass {
	section := values.subtree(values.node(tmmConfig + "storageclass"))

	storageClass := config.StorageClass{
		Name:                 cmp.Or(section.takeText("name"), "vsphere-csi"),
		Default:              ptr.Deref(section.takeBool("default"), false),
		StoragePolicy:        section.takeText("storagepolicyname"),
		DatastoreURL:         section.takeText("datastoreurl"),
		ReclaimPolicy:        section.takeText("reclaimpolicy", "reclaimPolicy"),
		AllowVolumeExpansion: section.takeBool("expansion"),
		VolumeBindingMode:    section.takeText("volumebindingmode"),
	}

	// This is the chart's default, and its only choice beside a topology.
	if storageClass.VolumeBindingMode == "" || values.has(tmmConfig+"labels") {
		storageClass.VolumeBindingMode = "WaitForFirstConsumer"
	}

	isEnabled := ptr.Deref(section.takeBool("enabled"), false)
	if !isEnabled {
		return nil
	}

	if storageClass.ReclaimPolicy == "Retain" && !section.has("reclaimpolicy") {
		im.fault(name, "the chart ignores reclaimPolicy, so the volumes made so far have the policy Delete; "+
			"ours applies Retain to new ones")
	}

	return []config.StorageClass{storageClass}
}

func readTMMNetPermissions(values *tree) []config.NetPermission {
	var permissions []config.NetPermission

	for _, entry := range yamlfile.Pairs(values.node(tmmConfig + "netconfig")) {
		if entry.Value.Kind != yaml.MappingNode {
			continue
		}

		section := values.subtree(entry.Value)
		permissions = append(permissions, config.NetPermission{
			IPs:         cmp.Or(section.takeText("ips"), "*"),
			Permissions: section.takeText("permissions"),
			RootSquash:  ptr.Deref(section.takeBool("rootsquash"), false),
		})
	}

	return permissions
}
