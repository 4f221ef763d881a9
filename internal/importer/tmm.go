package importer

import (
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// tmmConfig starts the paths of the driver's config in the values of vsphere-tmm's charts.
const tmmConfig = "global.config."

// withTMMConfigMoved returns the values of the charts' first versions with their config where it is today. It returns
// any other values as they are.
func withTMMConfigMoved(values *tree) *tree {
	if !holdsVCenterSections(values, "config.vcenter") {
		return values
	}

	key := func(name string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: name} }
	moved := mappingOf(key("global"), mappingOf(key("config"), values.node("config")))

	return newTree(mergeValues(yamlfile.Without(values.root, "config"), moved))
}

func isTMMValues(values *tree, chart chartName) bool {
	hasOwnKeys := values.has("vSphereCPI") ||
		values.section("global.config").has("storageclass", "existingSecret", "existingConfig", "global.cluster-id")
	isNamedSo := chart.isOf(driver.CSI) && values.has("controller", "node")

	return hasOwnKeys || isNamedSo || holdsVCenterSections(values, tmmConfig+"vcenter")
}

// addTMM reads vsphere-tmm's charts, whose values are the drivers' config files as YAML.
func (im *importer) addTMM(name string, values *tree, chart chartName) {
	cfg := &config.Config{
		ClusterID: values.takeText(tmmConfig + "global.cluster-id"),
		Topology: config.Topology{
			Region:     values.takeText(tmmConfig + "labels.region"),
			Zone:       values.takeText(tmmConfig + "labels.zone"),
			Categories: driverconf.SplitList(values.takeText(tmmConfig + "labels.topology-categories")),
		},
		Images: config.Images{
			Registry:    unlessPublic(values.takeText("global.imageRegistry")),
			PullSecrets: takePullSecrets(values, "global.imagePullSecrets"),
		},
	}
	s := source{name: name, driver: cmp.Or(chart.driver(), driverOfTMMValues(values)), cfg: cfg}

	im.readTMMVCenters(s, values)

	if s.driver == driver.CPI {
		im.readTMMCPI(name, values, values.section("vSphereCPI"), cfg)
		s.ownConfig = readTMMExistingConfig(values)
	} else {
		im.readTMMCSI(name, values, cfg)
		s.ownConfig = describeOwn("Secret", cfg.CSI.ExistingSecret)
	}

	im.add(s, "values for vsphere-tmm's chart")
}

func driverOfTMMValues(values *tree) driver.Name {
	hasCSIKeys := values.has(
		tmmConfig+"global.cluster-id",
		tmmConfig+"global.insecure-flag",
		tmmConfig+"storageclass",
		tmmConfig+"netconfig",
		tmmConfig+"existingSecret",
		"controller",
		"node",
		"vsphere-cpi",
	)
	if hasCSIKeys {
		return driver.CSI
	}

	return driver.CPI
}

// readTMMVCenters adds the vCenters to a source. The CSI chart takes a section's name for its host, and only that
// chart is insecure by default.
func (im *importer) readTMMVCenters(s source, values *tree) {
	if !holdsVCenterSections(values, tmmConfig+"vcenter") {
		return
	}

	trust := verifiedByDefault
	if s.driver == driver.CSI {
		trust = insecureByDefault
	}

	global := values.section(tmmConfig + "global")

	for _, entry := range yamlfile.Pairs(values.node(tmmConfig + "vcenter")) {
		section := vcenterSection{name: entry.Key.Value, own: values.subtree(entry.Value), global: global}
		s.cfg.VCenters = append(s.cfg.VCenters, section.read(trust))

		if s.driver == driver.CPI && !section.own.has("server") {
			im.refuseKeyAsHost(s.name, s.cfg, section.name)
		}

		families := driverconf.IPFamilies(section.takeText("ipFamily"))
		if families != nil {
			s.cfg.CPI.IPFamilies = families
		}
	}
}

// readTMMExistingConfig names the object from which the CPI chart takes its config, or is "" if it writes one.
func readTMMExistingConfig(values *tree) string {
	existing := values.section(tmmConfig + "existingConfig")
	kind, name := cmp.Or(existing.takeText("type"), "Secret"), cmp.Or(existing.takeText("name"), "vsphere-cpi")

	isEnabled := existing.takeSwitch("enabled", false)
	if !isEnabled {
		return ""
	}

	return describeOwn(kind, name)
}

// readTMMCPI adds the settings of the CPI chart, which may be a subchart. workload is its section vSphereCPI.
func (im *importer) readTMMCPI(name string, values, workload *tree, cfg *config.Config) {
	cfg.CPI.Nodes = im.readNodes(name, values, tmmConfig+"nodes")
	cfg.CPI.Pod = takeControlPlanePod(workload)

	im.readTMMImage(cpiImage, workload, cfg)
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

	if len(cfg.StorageClasses) == 0 {
		cfg.CSI.BuiltinClass.Enabled = new(false)
	}

	hasCPISubchart := values.takeSwitch("vsphere-cpi.enabled", false)
	if hasCPISubchart {
		im.readTMMCPI(name, values, values.section("vsphere-cpi.vSphereCPI"), cfg)
	}

	im.readTMMWorkloads(name, values, cfg)
	readTMMFeatures(values, &cfg.CSI)
}

// readTMMStorageClass returns the chart's one StorageClass, or none if it is not enabled.
func (im *importer) readTMMStorageClass(name string, values *tree) []config.StorageClass {
	section := values.section(tmmConfig + "storageclass")

	storageClass := config.StorageClass{
		Name:                 cmp.Or(section.takeText("name"), "vsphere-csi"),
		Default:              section.takeSwitch("default", false),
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

	isEnabled := section.takeSwitch("enabled", false)
	if !isEnabled {
		return nil
	}

	if storageClass.ReclaimPolicy == "Retain" && !section.has("reclaimpolicy") {
		im.fault(name, "the chart ignores reclaimPolicy, so the volumes made so far have the policy Delete; "+
			"vsphere-install applies Retain to new ones")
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
			RootSquash:  section.takeSwitch("rootsquash", false),
		})
	}

	return permissions
}
