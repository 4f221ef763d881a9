package importer

import (
	"encoding/base64"
	"strings"
)

// This file opens what Cluster API, cloud-init, kubeadm and Talos put on a machine.

// addResourceSet keeps the sources that a ClusterResourceSet lists. They are read wherever they stand.
func (im *importer) addResourceSet(at origin, set *tree) {
	im.noteRead(at.String(), "a list of Secrets and ConfigMaps that hold manifests")

	for _, resource := range set.items("spec.resources") {
		im.needs = append(im.needs, need{at: at, kind: resource.text("kind"), name: resource.text("name")})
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
		path, content := file.text("path"), contentOf(file)

		mentionsVSphere := driverName.MatchString(path+" "+content) || isINI(content)

		switch {
		case mentionsVSphere && file.has("contentFrom.secret.name"):
			im.needs = append(im.needs, need{at: at, kind: "Secret", name: file.text("contentFrom.secret.name")})
		case mentionsVSphere && content != "":
			im.addEmbedded(at.inside(path), path, content)
		default:
			im.skipUnknown(at.inside(path))
		}
	}
}

// contentOf returns a machine's file, or "" if it is compressed or wrongly encoded.
func contentOf(file *tree) string {
	content := file.text("content")

	switch file.text("encoding") {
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
	if flags.text("cloud-provider") != "vsphere" {
		im.skipUnknown(at)

		return
	}

	im.skipBecause(at, "it only turns on the in-tree provider, whose config is %s on the control-plane nodes; "+
		"give that file", flags.text("cloud-config"))
}

// addTalos reads the manifests in a machine config of Talos, or in a patch for one.
func (im *importer) addTalos(at origin, machineConfig *tree) {
	for _, manifest := range machineConfig.items("cluster.inlineManifests") {
		im.addEmbedded(at.inside(manifest.text("name")), "", manifest.text("contents"))
	}
}

// addTalosManifest reads the document that takes the place of inlineManifests from Talos 1.14.
func (im *importer) addTalosManifest(at origin, document *tree) {
	im.addEmbedded(at.inside(document.text("name")), "", document.text("manifest"))
}
