package importer

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// hasSingleVCenter reports whether values have the form that upstream's CPI chart and cormachogan's CSI chart share.
func hasSingleVCenter(values *tree) bool {
	return slices.ContainsFunc([]string{"config", "global.config"}, func(path string) bool {
		section := values.section(path)

		return isKind(section.node("vcenter"), yaml.ScalarNode) &&
			section.has("enabled", "username", "datacenter", "clusterId", "secret")
	})
}

// singleVCenter reads the vCenter of those two charts. setting takes a key from config or global.config.
func singleVCenter(setting func(key string) string) []config.VCenter {
	server := setting("vcenter")
	if server == "" {
		return nil
	}

	return []config.VCenter{{
		Server:      server,
		Datacenters: driverconf.SplitList(setting("datacenter")),
		Account:     config.Account{Username: setting("username"), Password: setting("password")},
		Trust:       config.Trust{Insecure: true},
	}}
}

func isUpstreamValues(values *tree, chart chartName) bool {
	isNamedSo := chart.isOf(driver.CPI) && values.has("config", "global.config", "daemonset")

	return isNamedSo || hasSingleVCenter(values)
}

// addUpstream reads the values of upstream's CPI chart, in which global.config wins over config.
func (im *importer) addUpstream(name string, values *tree) {
	paths := func(key string) []string { return []string{"global.config." + key, "config." + key} }
	setting := func(key string) string { return values.takeText(paths(key)...) }

	cfg := &config.Config{VCenters: singleVCenter(setting)}
	s := source{name: name, driver: driver.CPI, cfg: cfg}

	trust := config.Trust{Thumbprint: setting("thumbprint"), CAFile: setting("caFile")}
	if len(cfg.VCenters) > 0 && trust != (config.Trust{}) {
		cfg.VCenters[0].Trust = trust
	}

	secretName := cmp.Or(setting("secret.name"), driver.CPI.SecretName())

	createsSecret := ptr.Deref(values.takeBool(paths("secret.create")...), true)
	if !createsSecret {
		cfg.CPI.ExistingSecret = secretName
	}

	writesConfig := ptr.Deref(values.takeBool(paths("enabled")...), false)
	if writesConfig {
		cfg.Topology = im.readUpstreamTopology(name, values)
	} else {
		cfg.Topology = config.Topology{Region: setting("region"), Zone: setting("zone")}
		s.ownConfig = "the ConfigMap cloud-config"
	}

	cfg.CPI.Nodes = im.readNodes(name, values, "config.nodes")
	fillUnset(&cfg.CPI.Nodes, im.readNodes(name, values, "global.config.nodes"))

	im.readUpstreamDaemonSet(values.section("daemonset"), cfg)
	im.add(s, "values for upstream's chart")
}

// readUpstreamTopology applies the chart's tag categories, which only an empty value turns off.
func (im *importer) readUpstreamTopology(name string, values *tree) config.Topology {
	category := func(key string) string {
		if values.written("config."+key) == nil && !values.has("global.config."+key) {
			im.fault(name, "the chart uses the tag categories k8s-region and k8s-zone unless they are set to \"\"; "+
				"remove topology if vCenter has no such tags")

			return "k8s-" + key
		}

		return values.takeText("global.config."+key, "config."+key)
	}

	topology := config.Topology{Region: category("region"), Zone: category("zone")}

	// The CPI uses a region and a zone only together.
	if topology.Region == "" || topology.Zone == "" {
		return config.Topology{}
	}

	return topology
}

func (im *importer) readUpstreamDaemonSet(daemonSet *tree, cfg *config.Config) {
	cfg.CPI.Pod = takeControlPlanePod(daemonSet)
	cfg.CPI.LogLevel = takeAs[*int](daemonSet, "cmdline.logging")
	cfg.CPI.ExtraArgs = takeFlags(daemonSet, "cmdline.additionalParams")
	cfg.Images.PullPolicy = daemonSet.takeText("pullPolicy")

	im.addImage(cpiImage, daemonSet.takeText("image"))
}
