package importer

import (
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/externalsecret"
)

const featureStatesConfigMap = "internal-feature-states.csi.vsphere.vmware.com"

// store is a Secret or a ConfigMap, with its data decoded.
type store struct {
	at         origin
	kind, name string
	data       map[string][]byte
}

// entry is a file, or a key of a store, that has no meaning by itself. A release may take it as its values. If none
// does, it is read as a chart's values or skipped.
type entry struct {
	at origin
	// kind and name are those of the store. A file has none.
	kind, name string
	// key is the store's key, or the file's name.
	key string
	// text is what a store holds, and values is what a file holds.
	text   string
	values *yaml.Node
	used   bool
}

var (
	// holdsObjects matches a manifest in YAML or JSON.
	holdsObjects = regexp.MustCompile(`(?m)^[-{ \t]*kind:[ \t]+["']?[A-Z]|"kind"\s*:\s*"[A-Z]`)
	// loginKey matches the keys of the CPI's Secret, and userKey those of them that show that it is one.
	loginKey = regexp.MustCompile(`\.(username|password)$|^(server|username|password)_`)
	userKey  = regexp.MustCompile(`\.username$|^username_`)
)

// addStore adds a Secret or a ConfigMap.
func (im *importer) addStore(at origin, object *tree) {
	s := store{at: at, kind: object.text("kind"), name: object.text("metadata.name")}
	im.stores = append(im.stores, s.kind+" "+s.name)

	if object.has("sops") {
		im.skipBecause(at, "it is encrypted; decrypt it first: sops --decrypt FILE | vsphere-install import -")

		return
	}

	s.data = textsOf(object.node("data"))

	if !object.has("data", "stringData") {
		im.skipUnknown(at)
	}

	if s.kind == "Secret" {
		im.decodeSecretData(s)
	}

	maps.Copy(s.data, textsOf(object.node("stringData")))
	im.addData(s)
}

// addExternalSecret reads the template of the Secret, in which all but the login is usually written out.
func (im *importer) addExternalSecret(at origin, object *tree) {
	name := object.text("spec.target.name", "metadata.name")
	data := textsOf(object.node("spec.target.template.data"))

	if len(data) == 0 {
		im.skipBecause(at, "its data is in a secret manager; give the Secret that it makes, or use --from-cluster")

		return
	}

	for key, template := range data {
		data[key] = []byte(externalsecret.Plain(string(template)))
	}

	im.stores = append(im.stores, "Secret "+name)
	im.addData(store{at: at, kind: "Secret", name: name, data: data})
}

func textsOf(mapping *yaml.Node) map[string][]byte {
	texts := map[string][]byte{}
	for _, pair := range yamlfile.Pairs(mapping) {
		texts[pair.Key.Value] = []byte(pair.Value.Value)
	}

	return texts
}

// decodeSecretData decodes each value in place, and removes one that is not base64.
func (im *importer) decodeSecretData(s store) {
	for _, key := range slices.Sorted(maps.Keys(s.data)) {
		decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(string(s.data[key])))
		if err != nil {
			im.skipBecause(s.at, "the value of %s is not base64; if it is encrypted or a placeholder, replace it", key)
			delete(s.data, key)

			continue
		}

		s.data[key] = decoded
	}
}

func (im *importer) addData(s store) {
	switch s.name {
	case driver.ClusterIDConfigMap:
		im.generatedID = string(s.data["clusterID"])

		return
	case featureStatesConfigMap:
		im.addFeatureStates(s)

		return
	}

	keys := slices.Sorted(maps.Keys(s.data))

	if slices.ContainsFunc(keys, userKey.MatchString) {
		im.logins = append(im.logins, &loginSecret{at: s.at, data: s.data})
		keys = slices.DeleteFunc(keys, loginKey.MatchString)
	}

	for _, key := range keys {
		im.addKey(s, key)
	}
}

// addKey adds one key of a store: a config, a CA, a manifest, or an entry.
func (im *importer) addKey(s store, key string) {
	text := string(s.data[key])

	switch {
	case key == driver.CSIConfigKey:
		im.addConfText(s.at.String(), driver.CSI, text)
	case isINI(text):
		im.addINI(s.at.String(), key, text)
	case key == "vsphere.conf", key == "vsphere.yaml":
		im.addConfText(s.at.String(), driver.CPI, text)
	case isCertificate(text):
		im.addCertificate(s.at.inside(key), key, text)
	case holdsObjects.MatchString(text):
		im.addEmbedded(s.at.inside(key), key, text)
	default:
		im.entries = append(im.entries, &entry{at: s.at.inside(key), kind: s.kind, name: s.name, key: key, text: text})
	}
}

// addUnusedEntries reads the files and keys that no release has taken.
func (im *importer) addUnusedEntries() {
	for _, e := range im.entries {
		if e.used {
			continue
		}

		// A key may hold anything, so one that is not YAML has no fault.
		values, _ := im.valuesOf(e)

		im.addValues(e.at, newTree(values), "")
	}
}

// valuesOf returns an entry as YAML.
func (im *importer) valuesOf(e *entry) (*yaml.Node, error) {
	if e.values != nil {
		return e.values, nil
	}

	return im.parseValues(e.at, e.text)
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
