package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
)

// This file turns the objects of each tool that drives Helm into releases.

// addHelmChart reads a HelmChart or a HelmChartConfig of RKE2 or K3s. Those of one name make one release, in which the
// HelmChartConfig wins.
func (im *importer) addHelmChart(at origin, object *tree) {
	r := release{
		at:        at,
		chart:     object.takeText("spec.chart"),
		name:      object.takeText("metadata.name"),
		namespace: object.takeText("spec.targetNamespace"),
		layers:    im.helmChartLayers(at, object),
		helmKind:  object.takeText("kind"),
	}

	i := slices.IndexFunc(im.releases, r.completes)
	if i < 0 {
		im.addRelease(r)

		return
	}

	chart, chartConfig := im.releases[i], r
	if chart.helmKind == "HelmChartConfig" {
		chart, chartConfig = chartConfig, chart
	}

	chart.at, chart.layers = chartConfig.at, slices.Concat(chart.layers, chartConfig.layers)
	im.releases[i] = chart
}

// completes reports whether two releases are a HelmChart and its HelmChartConfig.
func (r release) completes(other release) bool {
	return r.name == other.name && other.helmKind != "" && other.helmKind != r.helmKind
}

func (im *importer) helmChartLayers(at origin, object *tree) []layer {
	layers := []layer{im.inlineLayer(at, object, "spec.valuesContent")}

	for _, secret := range object.items("spec.valuesSecrets") {
		for _, key := range secret.items("keys") {
			from := reference{kind: "Secret", name: secret.takeText("name"), key: key.root.Value}
			layers = append(layers, layer{from: &from})
		}
	}

	var settings []config.Setting
	for _, pair := range yamlfile.Pairs(object.node("spec.set")) {
		settings = append(settings, settingOf(pair.Key.Value, pair.Value.Value))
	}

	return append(layers, layer{values: im.assign(at, settings)})
}

// settingOf returns a tool's parameter as a --set flag. A value in single braces is a list, and any other is literal.
func settingOf(key, value string) config.Setting {
	isList := strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") && !strings.HasPrefix(value, "{{")
	if isList {
		return config.Setting{Assignment: key + "=" + value}
	}

	return config.Set("", key, value)
}

// addFluxRelease reads a HelmRelease. Its inline values win over the files of valuesFrom, but not over a targetPath.
func (im *importer) addFluxRelease(at origin, object *tree) {
	var files, singleValues []layer

	for _, item := range object.items("spec.valuesFrom") {
		from := reference{
			kind:       item.takeText("kind"),
			name:       item.takeText("name"),
			key:        cmp.Or(item.takeText("valuesKey"), "values.yaml"),
			targetPath: item.takeText("targetPath"),
		}

		if from.targetPath == "" {
			files = append(files, layer{from: &from})
		} else {
			singleValues = append(singleValues, layer{from: &from})
		}
	}

	r := release{
		at:        at,
		chart:     object.takeText("spec.chart.spec.chart", "spec.chartRef.name", "spec.chart.name"),
		name:      object.takeText("metadata.name"),
		namespace: object.takeText("spec.targetNamespace", "metadata.namespace"),
		layers:    slices.Concat(files, []layer{im.inlineLayer(at, object, "spec.values")}, singleValues),
	}

	if object.has("spec.postRenderers") && r.mayBeOurs() {
		im.drop(at.String(), "spec.postRenderers; write what is still needed under patches")
	}

	im.addRelease(r)
}

// addArgoApplication reads an Application, or the template of an ApplicationSet.
func (im *importer) addArgoApplication(at origin, object *tree) {
	spec := object.section("spec.template.spec", "spec")

	sources := spec.items("sources")
	if len(sources) == 0 {
		sources = []*tree{spec.section("source")}
	}

	// A source that only has a ref lends its files to the others.
	sources = slices.DeleteFunc(sources, func(s *tree) bool { return s.has("ref") && !s.has("chart", "path") })
	if len(sources) == 0 {
		im.skipUnknown(at)
	}

	for _, s := range sources {
		r := release{
			at:        at,
			chart:     s.takeText("chart", "path"),
			name:      cmp.Or(s.takeText("helm.releaseName"), object.takeText("metadata.name")),
			namespace: spec.takeText("destination.namespace"),
		}

		// The Application's name says nothing of one chart among several.
		if len(sources) > 1 {
			r.at, r.name = at.inside(r.chart), s.takeText("helm.releaseName")
		}

		im.addArgoSource(r, s)
	}
}

func (im *importer) addArgoSource(r release, source *tree) {
	if r.mayBeOurs() && !source.has("chart", "helm") {
		im.skipBecause(r.at, "it only points to the directory %q of a repository; give the files in there", r.chart)

		return
	}

	var settings []config.Setting
	for _, parameter := range source.items("helm.parameters") {
		settings = append(settings, settingOf(parameter.takeText("name"), parameter.takeText("value")))
	}

	// Argo CD ignores values where there is a valuesObject.
	inline := im.inlineLayer(r.at, source, "helm.valuesObject", "helm.values")

	r.layers = append(fileLayers(source, "helm.valueFiles"), inline, layer{values: im.assign(r.at, settings)})
	im.addRelease(r)
}

// addHelmChartProxy reads the object of Cluster API's add-on provider for Helm.
func (im *importer) addHelmChartProxy(at origin, object *tree) {
	im.addRelease(release{
		at:        at,
		chart:     object.takeText("spec.chartName"),
		name:      object.takeText("spec.releaseName", "metadata.name"),
		namespace: object.takeText("spec.namespace"),
		layers:    []layer{im.inlineLayer(at, object, "spec.valuesTemplate")},
	})
}

// addKustomization reads the charts that kustomize inflates.
func (im *importer) addKustomization(at origin, object *tree) {
	charts := object.items("helmCharts")
	if len(charts) == 0 {
		im.skipBecause(at, "import does not run kustomize; give what it builds: "+
			"kubectl kustomize DIR | vsphere-install import -")
	}

	for _, chart := range charts {
		r := release{
			at:        at.inside(chart.takeText("name")),
			chart:     chart.takeText("name"),
			namespace: cmp.Or(object.takeText("namespace"), chart.takeText("namespace")),
		}

		if chart.has("valuesFile") {
			r.layers = []layer{{from: &reference{key: chart.takeText("valuesFile")}}}
		}

		r.layers = append(r.layers, im.inlineLayer(r.at, chart, "valuesInline"))
		r.layers = append(r.layers, fileLayers(chart, "additionalValuesFiles")...)
		im.addRelease(r)
	}
}

// addK0sConfig reads the charts that k0s installs.
func (im *importer) addK0sConfig(at origin, object *tree) {
	charts := object.items("spec.extensions.helm.charts")
	if len(charts) == 0 {
		im.skipUnknown(at)
	}

	for _, chart := range charts {
		place := at.inside(chart.takeText("name"))

		im.addRelease(release{
			at:        place,
			chart:     chart.takeText("chartname"),
			name:      chart.takeText("name"),
			namespace: chart.takeText("namespace"),
			layers:    []layer{im.inlineLayer(place, chart, "values")},
		})
	}
}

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
		name := cmp.Or(resource.takeText("name"), fmt.Sprintf("resource %d", i+1))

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
		chart:     bundle.takeText("helm.chart"),
		name:      cmp.Or(bundle.takeText("helm.releaseName"), at.String()),
		namespace: bundle.takeText("namespace", "defaultNamespace"),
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
