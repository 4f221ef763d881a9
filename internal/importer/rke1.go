package importer

import (
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// rke1Config returns RKE1's cluster.yml, which may lie in a cluster template or a Cluster of Rancher.
func rke1Config(document *tree) *tree {
	wrapped := document.section("rancher_kubernetes_engine_config", "spec.rancherKubernetesEngineConfig")
	if wrapped.root != nil {
		return wrapped
	}

	return document
}

func isRKE1(document *tree) bool {
	cluster := rke1Config(document)
	provider := cluster.node("cloud_provider", "cloudProvider")

	hasAddons := isKind(cluster.node("addons"), yaml.ScalarNode) && cluster.has("nodes", "services")

	return isKind(provider, yaml.MappingNode) || hasAddons
}

// addRKE1 reads the in-tree provider's settings and the manifests in a cluster.yml.
func (im *importer) addRKE1(at origin, document *tree) {
	cluster := rke1Config(document)
	provider := cluster.section("cloud_provider", "cloudProvider")
	vsphere := provider.section("vsphereCloudProvider", "vsphere_cloud_provider")
	custom := provider.text("customCloudProvider", "custom_cloud_provider")

	switch {
	case vsphere.root != nil:
		im.addRKE1Provider(at.String(), vsphere)
	case custom == "" && !cluster.has("addons"):
		im.skipBecause(at, "its cloud provider has no vsphereCloudProvider section")

		return
	}

	im.addEmbedded(at.inside("customCloudProvider"), "", custom)
	im.addEmbedded(at.inside("addons"), "", cluster.text("addons"))

	for _, registry := range cluster.items("private_registries") {
		if registry.isOn("is_default") {
			im.addRegistry(at, registry.text("url"))
		}
	}

	if dir := kubeletDirBelow(cluster.text("prefix_path")); dir != "" {
		im.addSettings(at.String(), "the kubelet's directory", &config.Config{CSI: config.CSI{KubeletDir: dir}})
	}
}

// addRKE1Provider adds RKE1's vsphereCloudProvider, which is vsphere.conf as YAML.
func (im *importer) addRKE1Provider(name string, provider *tree) {
	global, workspace := provider.section("global"), provider.section("workspace")

	var sections []vcenterSection
	for _, entry := range yamlfile.Pairs(provider.node("virtual_center", "virtualCenter")) {
		sections = append(sections, vcenterSection{name: entry.Key.Value, own: provider.subtree(entry.Value)})
	}

	server := cmp.Or(global.takeText("server"), workspace.takeText("server"))
	if len(sections) == 0 {
		sections = append(sections, vcenterSection{name: server, own: provider.subtree(nil)})
	}

	cfg := &config.Config{}
	datacenter := cmp.Or(global.takeText("datacenter"), workspace.takeText("datacenter"))

	for _, section := range sections {
		section.global = global

		vc := section.read(verifiedByDefault)
		if len(vc.Datacenters) == 0 {
			vc.Datacenters = driverconf.SplitList(datacenter)
		}

		cfg.VCenters = append(cfg.VCenters, vc)
	}

	datastore := provider.takeText("workspace.default-datastore", "workspace.default_datastore", "global.datastore")

	im.addInTree(name, cfg, datastore)
	im.dropLeftovers(name, provider)
}
