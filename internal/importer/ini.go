package importer

import (
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// These patterns match the INI settings that only one of the three readers has.
var (
	onlyCSI = regexp.MustCompile(
		`(?i)cluster-id|cluster-distribution|topology-categories|migration-datastore-url|` +
			`\[(NetPermissions|Snapshot|TopologyCategory)`)
	onlyCPI    = regexp.MustCompile(`(?i)ip-family|\[(Nodes|NSXT|LoadBalancer)`)
	onlyInTree = regexp.MustCompile(`(?i)\[Workspace\]|working-dir|scsicontrollertype`)
	// neverCSI matches what the CPI and the in-tree provider share.
	neverCSI = regexp.MustCompile(`(?i)secret-name|soap-roundtrip`)
)

var (
	iniComment = regexp.MustCompile(`(?m)^\s*[#;].*$`)
	// iniHost matches the head of a vCenter's section, also where a template has made it unreadable for the drivers.
	iniHost = regexp.MustCompile(`(?im)^\s*\[VirtualCenter\s+.*\]`)
)

// isINI reports whether a text is a vSphere config in INI, or a template of one.
func isINI(text string) bool { return driverconf.IsINI(withoutActionLines(text)) }

// addINI adds the config of a driver or of the in-tree provider. A short one may have nothing that tells which, and
// then its name decides.
func (im *importer) addINI(name, fileName, text string) {
	settings := iniComment.ReplaceAllString(text, "")

	switch {
	case onlyCSI.MatchString(settings):
		im.addConfText(name, driver.CSI, text)
	case onlyCPI.MatchString(settings):
		im.addConfText(name, driver.CPI, text)
	case isNamedForCSI(fileName) && !neverCSI.MatchString(settings):
		im.addConfText(name, driver.CSI, text)
	case onlyInTree.MatchString(settings):
		im.addInTreeText(name, text)
	case neverCSI.MatchString(settings), isNamedForCPI(fileName):
		im.addConfText(name, driver.CPI, text)
	default:
		im.addConfText(name, driver.CPI, text)
		im.noteRead(name, "nothing in it tells the drivers apart; if it is the CSI driver's, name it "+
			driver.CSIConfigKey)
	}
}

// addConfText adds the text of a driver's own config file.
func (im *importer) addConfText(name string, d driver.Name, text string) {
	conf := im.parseConf(name, d, im.withoutLogic(name, text))
	if host := templatedHost(text); host != "" && len(conf.Config.VCenters) == 0 {
		im.refusePlaceholderAsHost(name, host)

		return
	}

	im.addConf(name, d, conf)
}

// parseConf reads a config as its driver does, except that placeholders in YAML stay text.
func (im *importer) parseConf(name string, d driver.Name, text string) *driverconf.Conf {
	if d == driver.CSI {
		return driverconf.ParseCSI(text)
	}

	if !driverconf.IsINI(text) && anyExpression.MatchString(text) {
		template, _ := im.parseValues(origin{file: name}, text) // The driver's parser reports any fault below.
		if isKind(template, yaml.MappingNode) {
			return driverconf.ParseCPINode(template)
		}
	}

	return driverconf.ParseCPI(text)
}

// withoutLogic returns a config without the lines that only steer a template.
func (im *importer) withoutLogic(name, text string) string {
	stripped := withoutActionLines(text)
	if stripped != text {
		im.noteTemplateLogic(name)
	}

	return stripped
}

// templatedHost returns the placeholder in the name of a vCenter's section, or "". It needs no parser.
func templatedHost(text string) string {
	return placeholder.FindString(iniHost.FindString(text))
}

func isNamedForCPI(path string) bool {
	name := strings.ToLower(filepath.Base(path))

	return name == "vsphere.conf" || strings.Contains(name, "cpi")
}

func isNamedForCSI(path string) bool {
	name := strings.ToLower(filepath.Base(path))

	return strings.Contains(name, "csi") && !strings.Contains(name, "cpi")
}
