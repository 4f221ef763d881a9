package importer

import (
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
)

// addClusterObject tells apart the kinds that are called Cluster.
func (im *importer) addClusterObject(at origin, object *tree) {
	switch {
	case object.has("spec.rkeConfig"):
		im.addRancherCluster(at, object)
	case isRKE1(object):
		im.addRKE1(at, object)
	default:
		im.skipUnknown(at)
	}
}

// addRancherCluster reads a provisioning Cluster of Rancher, or the part of one.
func (im *importer) addRancherCluster(at origin, cluster *tree) {
	rke := cluster.section("spec.rkeConfig", "rkeConfig")

	nodeConfigs := []*tree{rke.section("machineGlobalConfig")}
	for _, selected := range rke.items("machineSelectorConfig") {
		nodeConfigs = append(nodeConfigs, selected.section("config"))
	}

	hasInTreeConfig := false

	for _, nodeConfig := range nodeConfigs {
		im.addRancherNodeConfig(at, nodeConfig)
		hasInTreeConfig = hasInTreeConfig || nodeConfig.has("cloud-provider-config")
	}

	if !hasInTreeConfig && !rke.has("chartValues", "additionalManifest") {
		im.skipBecause(at, "it has neither chartValues nor an additionalManifest")
	}

	// Rancher adds its own name for the cluster to the values of every chart.
	var injected []config.Setting
	if id := cluster.text("status.clusterName"); id != "" {
		injected = append(injected, config.Set("", rancherCattleID, id))
	}

	for _, chart := range yamlfile.Pairs(rke.node("chartValues")) {
		im.addRelease(release{
			at:     at.inside(chart.Key.Value),
			chart:  chart.Key.Value,
			layers: []layer{{values: chart.Value}, {values: im.assign(at, injected)}},
		})
	}

	im.addEmbedded(at.inside("additionalManifest"), "", rke.text("additionalManifest"))
	im.noteRancherSecrets(at, rke)
}

// addRancherNodeConfig reads the settings of RKE2 or K3s that Rancher gives to the nodes.
func (im *importer) addRancherNodeConfig(at origin, nodeConfig *tree) {
	im.addRegistry(at, nodeConfig.text("system-default-registry"))

	providerConfig := nodeConfig.text("cloud-provider-config")

	secret, isReference := strings.CutPrefix(providerConfig, "secret://")
	if isReference {
		_, name, _ := strings.Cut(secret, ":")
		im.needs = append(im.needs, need{at: at, kind: "Secret", name: name})

		return
	}

	im.addEmbedded(at.inside("cloud-provider-config"), "", providerConfig)
}

// noteRancherSecrets keeps the Secrets that Rancher puts on the nodes as files, which may be our manifests.
func (im *importer) noteRancherSecrets(at origin, rke *tree) {
	for _, files := range rke.items("machineSelectorFiles") {
		for _, fileSource := range files.items("fileSources") {
			isManifest := func(item *tree) bool { return strings.Contains(item.text("path"), "/manifests/") }

			if slices.ContainsFunc(fileSource.items("secret.items"), isManifest) {
				im.needs = append(im.needs, need{at: at, kind: "Secret", name: fileSource.text("secret.name")})
			}
		}
	}
}

// addRegistry keeps the registry from which a distribution pulls all its images, if it names one.
func (im *importer) addRegistry(at origin, registry string) {
	if registry != "" {
		im.addSettings(at.String(), "the cluster's registry", &config.Config{Images: config.Images{Registry: registry}})
	}
}
