// Package importer makes a vsphere.yaml from other installers' values and from the drivers' own config
// files. It tells formats apart by their content.
package importer

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// Result is an imported configuration, and all that the user must know about it.
type Result struct {
	Config *config.Config
	// Read says what each source was taken for.
	Read []string
	// Faults are mistakes in the sources, and Conflicts where they disagree.
	Faults, Conflicts []string
	// Dropped lists the settings that were not carried over.
	Dropped []string
	// Variables are those that must hold the passwords.
	Variables []string
}

// Notes returns all but the configuration, as text.
func (r *Result) Notes() string {
	var b strings.Builder
	for _, section := range []struct {
		title string
		lines []string
	}{
		{"Read", r.Read}, {"Faults", r.Faults}, {"Disagreements", r.Conflicts}, {"Not carried over", r.Dropped}, {"Export the passwords as", r.Variables},
	} {
		if len(section.lines) > 0 {
			fmt.Fprintf(&b, "%s:\n  %s\n", section.title, strings.Join(section.lines, "\n  "))
		}
	}
	return b.String()
}

// source is one driver's settings from one place.
type source struct {
	name   string
	driver driver.Name
	cfg    *config.Config
	// lost is true if the driver runs, but its config is gone.
	lost bool
}

type importer struct {
	Result
	sources []source
	// logins are the data of the CPI's Secrets, and generatedID the content of the driver's ConfigMap.
	logins      []map[string][]byte
	generatedID string
	// rancherID is what Rancher has put into the values of a CPI. It gives the CSI driver the same.
	rancherID string
	// cas are the PEM files that came with a config.
	cas []string
}

func (im *importer) fault(name, format string, args ...any) {
	im.Faults = appendNew(im.Faults, name+": "+fmt.Sprintf(format, args...))
}

func (im *importer) drop(name, setting string) { im.Dropped = appendNew(im.Dropped, name+": "+setting) }

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Files imports files of any known format.
func Files(files []config.File) (*Result, error) {
	im := &importer{}
	for _, file := range files {
		text, err := yamlfile.Text(file.Name, file.Data)
		if err != nil {
			return nil, err
		}
		known := true
		if driverconf.IsINI(string(text)) {
			im.addConfig(file.Name, driverOfINI(file.Name, string(text)), string(text))
		} else if known, err = im.addYAML(file.Name, text, ""); err != nil {
			return nil, err
		}
		if !known {
			return nil, fmt.Errorf("%s is in no format that import knows; give a chart's values, a HelmChartConfig, csi-vsphere.conf, vsphere.conf, or the Secret or ConfigMap that holds one", file.Name)
		}
	}
	return im.merge()
}

var (
	onlyCSI = regexp.MustCompile(`(?i)cluster-id|cluster-distribution|topology-categories|\[(NetPermissions|Snapshot|TopologyCategory)`)
	onlyCPI = regexp.MustCompile(`(?i)secret-name|ip-family|soap-roundtrip|\[(Nodes|NSXT|LoadBalancer)`)
)

// A short file may have nothing that only one driver reads. Then its name decides.
func driverOfINI(name, text string) driver.Name {
	if !onlyCSI.MatchString(text) && (onlyCPI.MatchString(text) || !namedCSI(name)) {
		return driver.CPI
	}
	return driver.CSI
}

func namedCSI(name string) bool {
	name = strings.ToLower(filepath.Base(name))
	return strings.Contains(name, "csi") && !strings.Contains(name, "cpi")
}

func (im *importer) addConfig(name string, d driver.Name, text string) {
	parse := driverconf.ParseCSI
	if d == driver.CPI {
		parse = driverconf.ParseCPI
	}
	im.addConf(name, d, "config", parse(text))
}

func (im *importer) addConf(name string, d driver.Name, format string, conf *driverconf.Conf) {
	im.noteConf(name, conf)
	im.add(name, d, format, &conf.Config)
}

func (im *importer) noteConf(name string, conf *driverconf.Conf) {
	if conf.Folded {
		im.fault(name, `the config is folded into one line, as "configTemplate: >" does, so the driver cannot read it`)
	} else if conf.Fault != nil {
		im.fault(name, "the driver cannot read it (%v); check what was made of it", conf.Fault)
	}
	for _, misread := range conf.Misread {
		im.fault(name, "%s", misread)
	}
	for _, key := range conf.Ignored {
		im.fault(name, "the CPI ignores %s, because its YAML keys are in camel case", key)
	}
	for _, setting := range conf.Unsupported {
		im.drop(name, setting)
	}
}

func (im *importer) add(name string, d driver.Name, format string, cfg *config.Config) {
	im.Read = append(im.Read, fmt.Sprintf("%s: %s %s", name, d.Title(), format))
	im.sources = append(im.sources, source{name: name, driver: d, cfg: cfg})
}

// addYAML reports whether any document was known. hint is the driver, if something outside the text tells.
func (im *importer) addYAML(name string, text []byte, hint driver.Name) (known bool, err error) {
	docs, err := yamlfile.Parse(name, text)
	for _, doc := range docs {
		found, err := im.addDocument(name, doc, hint)
		if err != nil {
			return false, err
		}
		known = known || found
	}
	return known, err
}

func (im *importer) addDocument(name string, doc *yaml.Node, hint driver.Name) (known bool, err error) {
	t := newTree(doc)
	object := t.text("kind") + " " + t.text("metadata.name")
	switch t.text("kind") {
	case "":
		return im.addValues(name, t, hint), nil
	case "List":
		for _, item := range cmp.Or(t.node("items"), &yaml.Node{}).Content {
			found, err := im.addDocument(name, yamlfile.Resolve(item), hint)
			if err != nil {
				return false, err
			}
			known = known || found
		}
		return known, nil
	case "HelmChartConfig", "HelmChart":
		for _, d := range driver.All() {
			if strings.HasSuffix(t.text("metadata.name"), string(d)) {
				hint = d
			}
		}
		return im.addYAML(name+" ("+object+")", []byte(t.text("spec.valuesContent")), hint)
	case "Secret", "ConfigMap":
		return im.addData(name+" ("+object+")", t)
	}
	return false, nil
}

func (im *importer) addData(name string, t *tree) (known bool, err error) {
	data := map[string][]byte{}
	for _, pair := range yamlfile.Pairs(t.node("data")) {
		if data[pair.Key.Value] = []byte(pair.Value.Value); t.text("kind") == "Secret" {
			if data[pair.Key.Value], err = base64.StdEncoding.DecodeString(strings.TrimSpace(pair.Value.Value)); err != nil {
				return false, fmt.Errorf("%s: the value of %s is not base64; if it is encrypted, decrypt it first", name, pair.Key.Value)
			}
		}
	}
	for _, pair := range yamlfile.Pairs(t.node("stringData")) {
		data[pair.Key.Value] = []byte(pair.Value.Value)
	}
	if t.text("metadata.name") == driver.ClusterIDConfigMap {
		im.generatedID = string(data["clusterID"])
		return true, nil
	}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		switch text := string(data[key]); {
		case key == driver.CSIConfigKey:
			im.addConfig(name, driver.CSI, text)
		case key == "vsphere.conf" || key == "vsphere.yaml":
			im.addConfig(name, driver.CPI, text)
		case driverconf.IsINI(text):
			im.addConfig(name, driverOfINI(key, text), text)
		case strings.HasSuffix(key, ".username") || strings.HasPrefix(key, "username_"):
			im.logins = append(im.logins, data)
		case strings.HasPrefix(text, "-----BEGIN CERTIFICATE-----"):
			im.cas = appendNew(im.cas, text)
		default:
			continue
		}
		known = true
	}
	return known, nil
}
