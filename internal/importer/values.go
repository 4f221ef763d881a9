package importer

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// addValues reads a chart's values, or the CPI's config in YAML, and reports whether it was one of those.
func (im *importer) addValues(name string, values *tree, hint driver.Name) (known bool) {
	vcenter := values.node("config.vcenter", "global.config.vcenter")

	switch {
	case values.has("vCenter"):
		im.addRancher(name, values, hint)
	case vcenter != nil && vcenter.Kind == yaml.MappingNode:
		im.addTMM(name, values, vcenter)
	case vcenter != nil:
		im.addSingleVCenter(name, values)
	case values.has("vcenter", "global.server"):
		// This parser lists by itself what it has left over.
		im.addConf(name, driver.CPI, "config", driverconf.ParseCPINode(values.root))

		return true
	default:
		return false
	}

	for _, path := range values.leftovers() {
		im.drop(name, path)
	}

	return true
}

// readNodes takes the CPI's section "nodes" from a chart's values.
func (im *importer) readNodes(name string, values *tree, path string) config.NodeAddresses {
	conf := &driverconf.Conf{}

	nodes := conf.ReadNodes(path, values.take(path))
	im.noteConf(name, conf)

	return nodes
}

// parsePort returns 0 for the default port, and for a text that is no number.
func parsePort(text string) int {
	port, _ := strconv.Atoi(strings.TrimSpace(text))

	return omitDefaultPort(port)
}

func omitDefaultPort(port int) int {
	if port == config.DefaultPort {
		return 0
	}

	return port
}

// onlyIfOff drops a setting that is on. The profile turns on what the versions can do, so only a "no" is worth keeping.
func onlyIfOff(setting *bool) *bool {
	if ptr.Deref(setting, true) {
		return nil
	}

	return setting
}
