package bootstrap

import (
	"cmp"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/verbatim"
	"github.com/vsphere-install/vsphere-install/render"
)

// The names of the patches for Talos.
const (
	controlPlanePatch = "controlplane"
	secretsPatch      = "secrets"
	workerPatch       = "worker"
)

// talosPatch is a strategic merge patch of a machine config.
type talosPatch struct {
	Cluster talosCluster `json:"cluster"`
}

type talosCluster struct {
	ExternalCloudProvider talosSwitch      `json:"externalCloudProvider,omitzero"`
	InlineManifests       []inlineManifest `json:"inlineManifests,omitempty"`
}

type talosSwitch struct {
	Enabled bool `json:"enabled"`
}

type inlineManifest struct {
	Name     string `json:"name"`
	Contents string `json:"contents"`
}

func talos() system {
	return system{distributions: []string{"talos"}, pruning: PrunesAll, wrap: wrapForTalos, contents: InlineManifestsOf}
}

// InlineManifestsOf returns the contents of those in a patch for Talos.
func InlineManifestsOf(patch render.Object) []string {
	// This leaves out the switch, which sops may have turned into text.
	type manifests struct {
		Cluster struct {
			InlineManifests []inlineManifest `json:"inlineManifests"`
		} `json:"cluster"`
	}

	var all []string
	for _, manifest := range decode[manifests](patch).Cluster.InlineManifests {
		all = append(all, manifest.Contents)
	}

	return all
}

// wrapForTalos gives the workers a patch of their own, so that the password is on no machine that does not need it.
func wrapForTalos(t Target, objects render.Objects) ([]Document, error) {
	secrets, rest := objects.Split(secretKind)

	patches := []struct {
		name        string
		objects     render.Objects
		waitsForCPI bool
	}{
		{name: controlPlanePatch, objects: rest, waitsForCPI: t.HasCPI},
		{name: secretsPatch, objects: secrets},
		{name: workerPatch, waitsForCPI: t.HasCPI},
	}

	var documents []Document

	for _, patch := range patches {
		if len(patch.objects) == 0 && !patch.waitsForCPI {
			continue
		}

		document, err := newTalosPatch(patch.name, patch.objects, patch.waitsForCPI)
		if err != nil {
			return nil, err
		}

		documents = append(documents, document)
	}

	return documents, nil
}

func newTalosPatch(name string, objects render.Objects, waitsForCPI bool) (Document, error) {
	cluster := talosCluster{ExternalCloudProvider: talosSwitch{Enabled: waitsForCPI}}

	if len(objects) > 0 {
		contents, err := verbatim.YAML(objects)
		if err != nil {
			return Document{}, err
		}

		cluster.InlineManifests = []inlineManifest{{Name: manifestName(name), Contents: contents}}
	}

	document, err := wrapping(objects, &talosPatch{Cluster: cluster})
	document.Patch = name

	return document, err
}

func manifestName(patch string) string {
	if patch == secretsPatch {
		return "vsphere-secrets"
	}

	return "vsphere-drivers"
}

// ForOneFile returns the documents as they go into one file. Talos takes one patch from a file, so it gets that of the
// control plane, with the Secrets in it.
func ForOneFile(name driver.Bootstrap, documents []Document) ([]Document, error) {
	if name != driver.Talos {
		return documents, nil
	}

	var (
		joined  talosCluster
		objects render.Objects
	)

	for _, document := range documents {
		part := decode[talosPatch](document.Object).Cluster

		joined.ExternalCloudProvider = cmp.Or(joined.ExternalCloudProvider, part.ExternalCloudProvider)
		joined.InlineManifests = append(joined.InlineManifests, part.InlineManifests...)
		objects = append(objects, document.Wrapped...)
	}

	document, err := wrapping(objects, &talosPatch{Cluster: joined})
	document.Patch = controlPlanePatch

	return []Document{document}, err
}
