package importer

import (
	"path"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
)

// release is a chart with its values, as one of the tools that drive Helm describes it.
type release struct {
	at origin
	// chart is the chart's name, path or URL, and name is the release's. Either may be empty.
	chart, name string
	namespace   string
	// layers are merged in order, so the last wins.
	layers []layer
	// helmKind is HelmChart or HelmChartConfig for those of RKE2 and K3s, which come in pairs.
	helmKind string
}

// driverName matches the names of the charts and releases that can be a vSphere driver's.
var driverName = regexp.MustCompile(`(?i)vsphere|vmware|\b(cpi|csi)\b`)

func (r release) mayBeOurs() bool { return driverName.MatchString(r.chart + " " + r.name) }

// layer is one part of a release's values. It holds them itself, or refers to an entry.
type layer struct {
	values *yaml.Node
	from   *reference
}

// reference names a key of a Secret or a ConfigMap or, if it has no kind, a file.
type reference struct {
	kind, name, key string
	// targetPath is the one value that the entry sets, if it is not a values file.
	targetPath string
}

func (r reference) String() string {
	if r.kind == "" {
		return "the file " + r.key
	}

	return "the key " + r.key + " of the " + r.kind + " " + r.name
}

func (r reference) matches(e *entry) bool {
	if r.kind == "" {
		return e.kind == "" && path.Base(e.key) == path.Base(r.key)
	}

	return e.kind == r.kind && e.name == r.name && e.key == r.key
}

// addRelease keeps a release until all files are open, unless it is of some other chart.
func (im *importer) addRelease(r release) {
	if !r.mayBeOurs() {
		im.skipUnknown(r.at)

		return
	}

	im.releases = append(im.releases, r)
}

// addReleases merges the layers of each release, and reads the outcome as its chart's values.
func (im *importer) addReleases() {
	for _, r := range im.releases {
		var merged *yaml.Node
		for _, l := range r.layers {
			merged = mergeValues(merged, im.resolve(r, l))
		}

		before := len(im.sources)
		im.addValues(r.at, newTree(merged), chartOf(r.chart, r.name))

		for _, s := range im.sources[before:] {
			if s.driver != "" {
				setNamespace(s.cfg, s.driver, r.namespace)
			}
		}
	}
}

// resolve returns a layer's values, or nil if they are in an entry that was not given.
func (im *importer) resolve(r release, l layer) *yaml.Node {
	if l.from == nil {
		return l.values
	}

	i := slices.IndexFunc(im.entries, l.from.matches)
	if i < 0 {
		im.fault(r.at.String(), "it takes values from %s, which is not among the files; give that too", l.from)

		return nil
	}

	found := im.entries[i]
	found.used = true

	if l.from.targetPath != "" {
		return im.assign(r.at, []config.Setting{config.Set("", l.from.targetPath, found.text)})
	}

	values, err := im.valuesOf(found)
	if err != nil {
		im.skipFor(found.at, err)
	}

	return values
}

// inlineLayer returns the values that an object holds under a path, as a section or as text.
func (im *importer) inlineLayer(at origin, object *tree, paths ...string) layer {
	node := object.take(paths...)
	if !isKind(node, yaml.ScalarNode) {
		return layer{values: node}
	}

	values, err := im.parseValues(at, node.Value)
	if err != nil {
		im.skipFor(at, err)
	}

	return layer{values: values}
}

// fileLayers returns a layer for each file that a list names.
func fileLayers(object *tree, path string) []layer {
	var layers []layer
	for _, file := range object.items(path) {
		layers = append(layers, layer{from: &reference{key: file.root.Value}})
	}

	return layers
}

// parseValues reads a values file. As for Helm, its documents add up.
func (im *importer) parseValues(at origin, text string) (*yaml.Node, error) {
	documents, err := im.parseYAML(at, text)

	var merged *yaml.Node
	for _, document := range documents {
		merged = mergeValues(merged, yamlfile.Resolve(document))
	}

	return merged, err
}

// assign returns the values that some of Helm's --set flags make.
func (im *importer) assign(at origin, settings []config.Setting) *yaml.Node {
	if len(settings) == 0 {
		return nil
	}

	assigned := map[string]any{}

	for i, setting := range settings {
		err := strvals.ParseIntoString(setting.Assignment, assigned)
		if err != nil {
			// Helm's error is left out, since it quotes the value.
			im.fault(at.String(), "Helm cannot read its parameter number %d", i+1)
		}
	}

	var values yaml.Node
	if err := values.Encode(assigned); err != nil {
		return nil
	}

	return &values
}

// mappingOf returns a mapping of keys and their values, in turn.
func mappingOf(keysAndValues ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Content: keysAndValues}
}

// mergeValues lays over on top of base as Helm does: sections merge, and all else replaces. It changes neither.
func mergeValues(base, over *yaml.Node) *yaml.Node {
	if over == nil {
		return base
	}

	if !isKind(base, yaml.MappingNode) || over.Kind != yaml.MappingNode {
		return over
	}

	overriding := map[string]*yaml.Node{}
	for _, pair := range yamlfile.Pairs(over) {
		overriding[pair.Key.Value] = pair.Value
	}

	merged := mappingOf()

	for _, pair := range yamlfile.Pairs(base) {
		merged.Content = append(merged.Content, pair.Key, mergeValues(pair.Value, overriding[pair.Key.Value]))
		delete(overriding, pair.Key.Value)
	}

	for _, pair := range yamlfile.Pairs(over) {
		if overriding[pair.Key.Value] == pair.Value {
			merged.Content = append(merged.Content, pair.Key, pair.Value)
		}
	}

	return merged
}
