package importer

import (
	"cmp"
	"fmt"

	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
)

// addFleetObject reads a HelmOp or a Bundle of Rancher Fleet, whose spec has the keys of a fleet.yaml.
func (im *importer) addFleetObject(at origin, object *tree) {
	spec := object.section("spec")
	resources := spec.items("resources")

	if spec.has("helm.chart", "helm.values") {
		im.addFleetBundle(at, spec)
	} else if len(resources) == 0 {
		im.skipUnknown(at)
	}

	for i, resource := range resources {
		name := cmp.Or(resource.text("name"), fmt.Sprintf("resource %d", i+1))

		if content := contentOf(resource); content != "" {
			im.addEmbedded(at.inside(name), name, content)
		} else {
			im.skipUnknown(at.inside(name))
		}
	}
}

// addFleetBundle reads the fleet.yaml of Rancher Fleet.
func (im *importer) addFleetBundle(at origin, bundle *tree) {
	r := release{
		at:        at,
		chart:     bundle.text("helm.chart"),
		name:      cmp.Or(bundle.text("helm.releaseName"), at.String()),
		namespace: bundle.text("namespace", "defaultNamespace"),
	}

	r.layers = append([]layer{im.inlineLayer(at, bundle, "helm.values")}, fileLayers(bundle, "helm.valuesFiles")...)

	// Each of these is the template of one top-level key's value.
	for _, template := range yamlfile.Pairs(bundle.node("helm.templateValues")) {
		values, err := im.parseValues(at, template.Value.Value)
		if err != nil {
			im.skipFor(at.inside(template.Key.Value), err)
		}

		if values != nil {
			r.layers = append(r.layers, layer{values: mappingOf(template.Key, values)})
		}
	}

	if bundle.has("targetCustomizations") && r.mayBeOurs() {
		im.drop(at.String(), "targetCustomizations, which hold the values of single clusters")
	}

	im.addRelease(r)
}
