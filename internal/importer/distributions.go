package importer

import (
	"encoding/base64"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
)

// This file opens the objects and files that describe a whole cluster.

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
	if id := cluster.takeText("status.clusterName"); id != "" {
		injected = append(injected, config.Set("", rancherCattleID, id))
	}

	for _, chart := range yamlfile.Pairs(rke.node("chartValues")) {
		im.addRelease(release{
			at:     at.inside(chart.Key.Value),
			chart:  chart.Key.Value,
			layers: []layer{{values: chart.Value}, {values: im.assign(at, injected)}},
		})
	}

	im.addEmbedded(at.inside("additionalManifest"), "", rke.takeText("additionalManifest"))
	im.noteRancherSecrets(at, rke)
}

// addRancherNodeConfig reads the settings of RKE2 or K3s that Rancher gives to the nodes.
func (im *importer) addRancherNodeConfig(at origin, nodeConfig *tree) {
	im.addRegistry(at, nodeConfig.takeText("system-default-registry"))

	providerConfig := nodeConfig.takeText("cloud-provider-config")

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
			isManifest := func(item *tree) bool { return strings.Contains(item.takeText("path"), "/manifests/") }

			if slices.ContainsFunc(fileSource.items("secret.items"), isManifest) {
				im.needs = append(im.needs, need{at: at, kind: "Secret", name: fileSource.takeText("secret.name")})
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

// addResourceSet keeps the sources that a ClusterResourceSet lists. They are read wherever they stand.
func (im *importer) addResourceSet(at origin, set *tree) {
	im.noteRead(at.String(), "a list of Secrets and ConfigMaps that hold manifests")

	for _, resource := range set.items("spec.resources") {
		im.needs = append(im.needs, need{at: at, kind: resource.takeText("kind"), name: resource.takeText("name")})
	}
}

// addBootstrapConfig reads the files that Cluster API writes on each machine.
func (im *importer) addBootstrapConfig(at origin, object *tree) {
	files := object.items("spec.kubeadmConfigSpec.files", "spec.template.spec.files", "spec.files")
	if len(files) == 0 {
		im.skipUnknown(at)
	}

	im.addMachineFiles(at, files)
}

// addMachineFiles reads a list of files in the form that Cluster API and cloud-init share.
func (im *importer) addMachineFiles(at origin, files []*tree) {
	for _, file := range files {
		path, content := file.takeText("path"), contentOf(file)

		mentionsVSphere := driverName.MatchString(path+" "+content) || isINI(content)

		switch {
		case mentionsVSphere && file.has("contentFrom.secret.name"):
			im.needs = append(im.needs, need{at: at, kind: "Secret", name: file.takeText("contentFrom.secret.name")})
		case mentionsVSphere && content != "":
			im.addEmbedded(at.inside(path), path, content)
		default:
			im.skipUnknown(at.inside(path))
		}
	}
}

// contentOf returns a machine's file, or "" if it is compressed or wrongly encoded.
func contentOf(file *tree) string {
	content := file.takeText("content")

	switch file.takeText("encoding") {
	case "":
		return content
	case "base64", "b64":
		decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(content))
		if err == nil {
			return string(decoded)
		}
	}

	return ""
}

// addKubeadmConfiguration says where the in-tree provider's config is, since kubeadm's file only points to it.
func (im *importer) addKubeadmConfiguration(at origin, object *tree) {
	flags := object.section("controllerManager.extraArgs")
	if flags.takeText("cloud-provider") != "vsphere" {
		im.skipUnknown(at)

		return
	}

	im.skipBecause(at, "it only turns on the in-tree provider, whose config is %s on the control-plane nodes; "+
		"give that file", flags.takeText("cloud-config"))
}

// addTalos reads the manifests in a machine config of Talos, or in a patch for one.
func (im *importer) addTalos(at origin, machineConfig *tree) {
	for _, manifest := range machineConfig.items("cluster.inlineManifests") {
		im.addEmbedded(at.inside(manifest.takeText("name")), "", manifest.takeText("contents"))
	}
}

// addTalosManifest reads the document that takes the place of inlineManifests from Talos 1.14.
func (im *importer) addTalosManifest(at origin, document *tree) {
	im.addEmbedded(at.inside(document.takeText("name")), "", document.takeText("manifest"))
}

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
	custom := provider.takeText("customCloudProvider", "custom_cloud_provider")

	switch {
	case vsphere.root != nil:
		im.addRKE1Provider(at.String(), vsphere)
	case custom == "" && !cluster.has("addons"):
		im.skipBecause(at, "its cloud provider has no vsphereCloudProvider section")

		return
	}

	im.addEmbedded(at.inside("customCloudProvider"), "", custom)
	im.addEmbedded(at.inside("addons"), "", cluster.takeText("addons"))

	for _, registry := range cluster.items("private_registries") {
		if registry.takeSwitch("is_default", false) {
			im.addRegistry(at, registry.takeText("url"))
		}
	}

	if dir := kubeletDirBelow(cluster.takeText("prefix_path")); dir != "" {
		im.addSettings(at.String(), "the kubelet's directory", &config.Config{CSI: config.CSI{KubeletDir: dir}})
	}
}

// need is a Secret or a ConfigMap that an object refers to, and that may hold a driver's settings.
type need struct {
	at         origin
	kind, name string
}

// noteUnmetNeeds names the objects that are referred to, but were not given.
func (im *importer) noteUnmetNeeds() {
	for _, n := range im.needs {
		if !slices.Contains(im.stores, n.kind+" "+n.name) {
			im.fault(n.at.String(), "its %s %s is not among the files; give it too if it is a vSphere driver's",
				n.kind, n.name)
		}
	}
}
