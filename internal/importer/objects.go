package importer

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// addObject adds a Kubernetes object by its kind, or names it as skipped.
func (im *importer) addObject(around origin, object *tree) {
	kind, name := object.text("kind"), object.text("metadata.name")
	at := around.inside(strings.TrimSpace(kind + " " + name))

	if strings.HasSuffix(kind, "List") && object.has("items") {
		for _, item := range object.items("items") {
			im.addObject(around, item)
		}

		return
	}

	read, isKnown := im.objectReaders()[kind]
	if !isKnown {
		im.skipUnknown(at)

		return
	}

	read(at, object)
}

// objectReaders has a reader for each kind that can hold our settings. Each one names what it skips.
func (im *importer) objectReaders() map[string]func(origin, *tree) {
	return map[string]func(origin, *tree){
		"Secret":         im.addStore,
		"ConfigMap":      im.addStore,
		"ExternalSecret": im.addExternalSecret,
		"SealedSecret":   im.skipEncrypted,

		"Deployment":          im.addWorkloadObject,
		"DaemonSet":           im.addWorkloadObject,
		"StatefulSet":         im.addWorkloadObject,
		"CSIDriver":           im.addCSIDriver,
		"StorageClass":        im.addStorageClassObject,
		"VolumeSnapshotClass": im.addSnapshotClassObject,

		"HelmChart":       im.addHelmChart,
		"HelmChartConfig": im.addHelmChart,
		"HelmRelease":     im.addFluxRelease,
		"Application":     im.addArgoApplication,
		"ApplicationSet":  im.addArgoApplication,
		"HelmChartProxy":  im.addHelmChartProxy,
		"Kustomization":   im.addKustomization,
		"HelmOp":          im.addFleetObject,
		"Bundle":          im.addFleetObject,
		"ClusterConfig":   im.addK0sConfig,

		"Cluster":                  im.addClusterObject,
		"ClusterResourceSet":       im.addResourceSet,
		"ClusterConfiguration":     im.addKubeadmConfiguration,
		"KubeadmConfig":            im.addBootstrapConfig,
		"KubeadmConfigTemplate":    im.addBootstrapConfig,
		"KubeadmControlPlane":      im.addBootstrapConfig,
		"RKE2ControlPlane":         im.addBootstrapConfig,
		"KubeInlineManifestConfig": im.addTalosManifest,
	}
}

func (im *importer) skipEncrypted(at origin, _ *tree) {
	im.skipBecause(at, "it is encrypted; give the Secret in plain text, or use --from-cluster")
}

// decodeObject reads an object into its type of Kubernetes' API, and reports whether it could.
func (im *importer) decodeObject(at origin, object *tree, into any) bool {
	// Decoding first resolves the aliases, whose anchors may lie outside this object.
	var plain any

	decodeErr := object.root.Decode(&plain)
	text, encodeErr := yaml.Marshal(plain)

	err := errors.Join(decodeErr, encodeErr, kubeyaml.Unmarshal(text, into))
	if err != nil {
		// The error is left out, since it may quote a value.
		im.skipBecause(at, "Kubernetes would not accept it; check it with: kubectl apply --dry-run=server")

		return false
	}

	return true
}

// addCSIDriver carries over the one setting of that object for which there is a key.
func (im *importer) addCSIDriver(at origin, object *tree) {
	policy := object.text("spec.fsGroupPolicy")

	isDefault := policy == "" || policy == "ReadWriteOnceWithFSType"
	if isDefault || object.text("metadata.name") != driver.CSIDriverName {
		im.skipUnknown(at)

		return
	}

	cfg := &config.Config{CSI: config.CSI{FSGroupPolicy: policy}}
	im.addSettings(at.String(), "the CSI driver's fsGroupPolicy", cfg)
}
