package importer

import (
	"cmp"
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
		chart:     object.text("spec.chart"),
		name:      object.text("metadata.name"),
		namespace: object.text("spec.targetNamespace"),
		layers:    im.helmChartLayers(at, object),
		helmKind:  object.text("kind"),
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
			from := reference{kind: "Secret", name: secret.text("name"), key: key.root.Value}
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
			kind:       item.text("kind"),
			name:       item.text("name"),
			key:        cmp.Or(item.text("valuesKey"), "values.yaml"),
			targetPath: item.text("targetPath"),
		}

		if from.targetPath == "" {
			files = append(files, layer{from: &from})
		} else {
			singleValues = append(singleValues, layer{from: &from})
		}
	}

	r := release{
		at:        at,
		chart:     object.text("spec.chart.spec.chart", "spec.chartRef.name", "spec.chart.name"),
		name:      object.text("metadata.name"),
		namespace: object.text("spec.targetNamespace", "metadata.namespace"),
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
			chart:     s.text("chart", "path"),
			name:      cmp.Or(s.text("helm.releaseName"), object.text("metadata.name")),
			namespace: spec.text("destination.namespace"),
		}

		// The Application's name says nothing of one chart among several.
		if len(sources) > 1 {
			r.at, r.name = at.inside(r.chart), s.text("helm.releaseName")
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
		settings = append(settings, settingOf(parameter.text("name"), parameter.text("value")))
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
		chart:     object.text("spec.chartName"),
		name:      object.text("spec.releaseName", "metadata.name"),
		namespace: object.text("spec.namespace"),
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
			at:        at.inside(chart.text("name")),
			chart:     chart.text("name"),
			namespace: cmp.Or(object.text("namespace"), chart.text("namespace")),
		}

		if chart.has("valuesFile") {
			r.layers = []layer{{from: &reference{key: chart.text("valuesFile")}}}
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
		place := at.inside(chart.text("name"))

		im.addRelease(release{
			at:        place,
			chart:     chart.text("chartname"),
			name:      chart.text("name"),
			namespace: chart.text("namespace"),
			layers:    []layer{im.inlineLayer(place, chart, "values")},
		})
	}
}
