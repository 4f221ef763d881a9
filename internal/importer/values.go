package importer

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// chartName is what a chart or its release is called, such as "rancher-vsphere-csi". It is empty if nothing outside
// the values tells.
type chartName string

// subchartKey matches the keys under which a map of charts holds a driver's values.
var subchartKey = regexp.MustCompile(`^(rancher-)?vsphere-(cpi|csi)$`)

// chartOf returns the first of a chart's and a release's names that tells the driver.
func chartOf(chart, release string) chartName {
	own := chartName(path.Base(chart))
	if own.driver() != "" {
		return own
	}

	return chartName(cmp.Or(release, chart))
}

// driver returns the one that the name tells, or "".
func (c chartName) driver() driver.Name {
	name := strings.ToLower(string(c))
	namesCSI := strings.Contains(name, "csi")
	namesCPI := strings.Contains(name, "cpi") || strings.Contains(name, "cloud-provider")

	switch {
	case namesCSI == namesCPI:
		return ""
	case namesCSI:
		return driver.CSI
	default:
		return driver.CPI
	}
}

// isOf reports whether the name is surely that of a vSphere driver. Other drivers' charts have "csi" in theirs too.
func (c chartName) isOf(d driver.Name) bool {
	return strings.Contains(string(c), "vsphere") && c.driver() == d
}

func (c chartName) isRanchers() bool { return strings.HasPrefix(string(c), "rancher-vsphere-") }

// addValues reads a chart's values, or the CPI's config in YAML. It takes a document for one of them only if that has
// keys which no other has, or if the chart's name says so.
func (im *importer) addValues(at origin, values *tree, chart chartName) {
	name := at.String()
	values = withTMMConfigMoved(values)

	switch {
	case isOurOwn(values):
		im.skipBecause(at, "it is a vsphere.yaml already; give it to the other commands with -f")

		return
	case isRancherValues(values, chart):
		im.addRancher(name, values, chart)
	case isTMMValues(values, chart):
		im.addTMM(name, values, chart)
	case isCormachoganValues(values, chart):
		im.addCormachogan(name, values)
	case isUpstreamValues(values, chart):
		im.addUpstream(name, values)
	case isCPIConfig(values):
		// This parser lists by itself what it has left over.
		im.addConf(name, driver.CPI, driverconf.ParseCPINode(values.root))

		return
	case isMapOfCharts(values):
		im.addMapOfCharts(at, values)

		return
	default:
		im.skipValues(at, values, chart)

		return
	}

	im.dropLeftovers(name, values)
}

func (im *importer) dropLeftovers(name string, values *tree) {
	for _, path := range values.leftovers() {
		im.drop(name, path)
	}
}

// skipValues names a document that is no driver's values, with the reason if there is more to say.
func (im *importer) skipValues(at origin, values *tree, chart chartName) {
	switch {
	case values.has("vcenter", "vCenter"):
		im.skipBecause(at, "it has the key vcenter, but not in the form of a driver's config or of a chart that "+
			"import knows")
	case chart != "" && values.root == nil:
		im.skipBecause(at, "it has no values")
	case chart != "":
		im.skipBecause(at, "its values are not those of a chart that import knows; give what the chart renders")
	default:
		im.skipUnknown(at)
	}
}

func isOurOwn(values *tree) bool {
	vcenters := values.items("vcenters")

	return len(vcenters) > 0 && vcenters[0].has("server") && values.has("formatVersion", "clusterID")
}

// isCPIConfig reports whether a document is vsphere.conf in YAML.
func isCPIConfig(document *tree) bool {
	if document.has("vcenter") {
		return holdsVCenterSections(document, "vcenter")
	}

	global := document.section("global")

	return global.has("server") && global.has("user", "datacenters", "insecureFlag", "secretName", "thumbprint")
}

// holdsVCenterSections reports whether each entry under a path is a section, as it is for a vCenter. One may be empty,
// if all its settings are global.
func holdsVCenterSections(document *tree, paths ...string) bool {
	entries := yamlfile.Pairs(document.node(paths...))

	isSetting := func(entry yamlfile.Pair) bool {
		return entry.Value.Kind != yaml.MappingNode && !yamlfile.IsNull(entry.Value)
	}

	return len(entries) > 0 && !slices.ContainsFunc(entries, isSetting)
}

// isMapOfCharts reports whether a document has the drivers' values under their charts' names, as Terraform's
// chart_values and a chart with subcharts do.
func isMapOfCharts(values *tree) bool {
	hasSubchart := slices.ContainsFunc(yamlfile.Pairs(values.root), func(pair yamlfile.Pair) bool {
		return subchartKey.MatchString(pair.Key.Value)
	})

	return hasSubchart || values.has("chart_values", "chartValues")
}

func (im *importer) addMapOfCharts(at origin, values *tree) {
	charts := values.root
	if values.has("chart_values", "chartValues") {
		charts = im.inlineLayer(at, values, "chart_values", "chartValues").values
	}

	// Helm gives the globals to every subchart.
	globals := mappingOf()

	for _, pair := range yamlfile.Pairs(charts) {
		if pair.Key.Value == "global" {
			globals = mappingOf(pair.Key, pair.Value)
		}
	}

	for _, pair := range yamlfile.Pairs(yamlfile.Without(cmp.Or(charts, globals), "global")) {
		place := at.inside(pair.Key.Value)

		if subchartKey.MatchString(pair.Key.Value) && len(place.path) <= maxNesting {
			im.addValues(place, newTree(mergeValues(pair.Value, globals)), chartName(pair.Key.Value))
		} else {
			im.skipUnknown(place)
		}
	}
}
