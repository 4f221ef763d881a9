package importer

import (
	"cmp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// addValues reads a chart's values, or the CPI's config in YAML.
func (im *importer) addValues(name string, t *tree, hint driver.Name) bool {
	vcenter := t.node("config.vcenter", "global.config.vcenter")
	switch {
	case t.has("vCenter"):
		im.addRancher(name, t, hint)
	case vcenter != nil && vcenter.Kind == yaml.MappingNode:
		im.addTMM(name, t, vcenter)
	case vcenter != nil:
		im.addSingleVCenter(name, t)
	case t.has("vcenter", "global.server"):
		im.addConf(name, driver.CPI, "config", driverconf.ParseCPINode(t.root))
		return true
	default:
		return false
	}
	for _, path := range t.rest(t.root, "") {
		im.drop(name, path)
	}
	return true
}

func (im *importer) readNodes(name string, t *tree, path string) config.NodeAddresses {
	conf := &driverconf.Conf{}
	defer im.noteConf(name, conf)
	return conf.ReadNodes(path, t.take(path))
}

func port(text string) int {
	if n, _ := strconv.Atoi(strings.TrimSpace(text)); n != 443 {
		return n
	}
	return 0
}

// The profile turns on what the versions can do, so only a "no" is worth keeping.
func onlyIfOff(setting *bool) *bool {
	if ptr.Deref(setting, true) {
		return nil
	}
	return setting
}

// addSingleVCenter reads upstream's CPI chart and cormachogan's CSI chart, which differ in a few keys.
func (im *importer) addSingleVCenter(name string, t *tree) {
	setting := func(key string) string { return t.text("config."+key, "global.config."+key) }
	vc := config.VCenter{
		Server: setting("vcenter"), Datacenters: driverconf.SplitList(setting("datacenter")),
		Account: config.Account{Username: setting("username"), Password: setting("password")},
	}
	cfg := &config.Config{ClusterID: setting("clusterId")}
	d, format := driver.CSI, "values for cormachogan's chart"
	if setting("enabled"); cfg.ClusterID == "" {
		d, format = driver.CPI, "values for upstream's chart"
		vc.Thumbprint, vc.CAFile = setting("thumbprint"), setting("caFile")
		cfg.Topology = config.Topology{Region: setting("region"), Zone: setting("zone")}
		if own := setting("secret.name"); !ptr.Deref(t.flag("config.secret.create", "global.config.secret.create"), true) {
			cfg.CPI.ExistingSecret = cmp.Or(own, d.SecretName())
		}
	}
	vc.Insecure = vc.Trust == config.Trust{}
	cfg.VCenters = []config.VCenter{vc}
	im.add(name, d, format, cfg)
}
