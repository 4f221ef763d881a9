package importer

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// addYAML reports whether any document was known. hint is the driver, if something outside the text tells.
func (im *importer) addYAML(name, text string, hint driver.Name) (known bool, err error) {
	documents, err := yamlfile.Parse(name, []byte(text))
	if err != nil {
		return false, err
	}

	return im.addDocuments(name, documents, hint)
}

func (im *importer) addDocuments(name string, documents []*yaml.Node, hint driver.Name) (anyKnown bool, err error) {
	for _, document := range documents {
		known, err := im.addDocument(name, newTree(yamlfile.Resolve(document)), hint)
		if err != nil {
			return false, err
		}

		anyKnown = anyKnown || known
	}

	return anyKnown, nil
}

// addDocument adds a Kubernetes object that holds a driver's settings or, if the document has no kind, its values.
func (im *importer) addDocument(name string, document *tree, hint driver.Name) (known bool, err error) {
	kind, objectName := document.takeText("kind"), document.takeText("metadata.name")
	nameWithObject := fmt.Sprintf("%s (%s %s)", name, kind, objectName)

	switch kind {
	case "":
		return im.addValues(name, document, hint), nil
	case "List":
		items := document.node("items")
		if items == nil {
			return false, nil
		}

		return im.addDocuments(name, items.Content, hint)
	case "HelmChartConfig", "HelmChart":
		values := document.takeText("spec.valuesContent")

		return im.addYAML(nameWithObject, values, cmp.Or(driverOfChart(objectName), hint))
	case "Secret", "ConfigMap":
		data, err := dataOf(nameWithObject, kind, document)
		if err != nil {
			return false, err
		}

		return im.addData(nameWithObject, objectName, data), nil
	default:
		return false, nil
	}
}

// driverOfChart returns the driver that a name such as "rancher-vsphere-csi" ends in, or "".
func driverOfChart(name string) driver.Name {
	for _, d := range driver.All() {
		if strings.HasSuffix(name, string(d)) {
			return d
		}
	}

	return ""
}

// dataOf returns the entries of a Secret or a ConfigMap, decoded.
func dataOf(name, kind string, object *tree) (map[string][]byte, error) {
	data := map[string][]byte{}

	for _, pair := range yamlfile.Pairs(object.node("data")) {
		key, value := pair.Key.Value, pair.Value.Value
		if kind != "Secret" {
			data[key] = []byte(value)

			continue
		}

		decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(value))
		if err != nil {
			return nil, problem.New("the value of %s is not base64", key).
				WithFix("if it is encrypted, decrypt it first").
				At(problem.Place{Source: name}, "")
		}

		data[key] = decoded
	}

	for _, pair := range yamlfile.Pairs(object.node("stringData")) {
		data[pair.Key.Value] = []byte(pair.Value.Value)
	}

	return data, nil
}

// addData adds the config files, logins and CAs of a Secret or a ConfigMap, and reports whether there were any.
func (im *importer) addData(name, objectName string, data map[string][]byte) (known bool) {
	if objectName == driver.ClusterIDConfigMap {
		im.generatedID = string(data["clusterID"])

		return true
	}

	for _, key := range slices.Sorted(maps.Keys(data)) {
		text := string(data[key])

		switch {
		case key == driver.CSIConfigKey:
			im.addConfText(name, driver.CSI, text)
		case key == "vsphere.conf", key == "vsphere.yaml":
			im.addConfText(name, driver.CPI, text)
		case driverconf.IsINI(text):
			im.addConfText(name, driverOfINI(key, text), text)
		case strings.HasSuffix(key, ".username"), strings.HasPrefix(key, "username_"):
			im.logins = append(im.logins, data)
		case strings.HasPrefix(text, "-----BEGIN CERTIFICATE-----"):
			im.cas = appendNew(im.cas, text)
		default:
			continue
		}

		known = true
	}

	return known
}
