package importer

import (
	"cmp"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// addSingleVCenter reads upstream's CPI chart and cormachogan's CSI chart, which differ in a few keys.
func (im *importer) addSingleVCenter(name string, values *tree) {
	setting := func(key string) string { return values.takeText("config."+key, "global.config."+key) }

	// This switch only tells the chart to write a config, so it is not worth listing as left over.
	setting("enabled")

	vc := config.VCenter{
		Server:      setting("vcenter"),
		Datacenters: driverconf.SplitList(setting("datacenter")),
		Account:     config.Account{Username: setting("username"), Password: setting("password")},
	}
	cfg := &config.Config{ClusterID: setting("clusterId")}

	d, format := driver.CSI, "values for cormachogan's chart"
	if cfg.ClusterID == "" {
		d, format = driver.CPI, "values for upstream's chart"

		vc.Trust = config.Trust{Thumbprint: setting("thumbprint"), CAFile: setting("caFile")}
		cfg.Topology = config.Topology{Region: setting("region"), Zone: setting("zone")}

		secretName := setting("secret.name")

		createsSecret := values.takeBool("config.secret.create", "global.config.secret.create")
		if !ptr.Deref(createsSecret, true) {
			cfg.CPI.ExistingSecret = cmp.Or(secretName, d.SecretName())
		}
	}

	vc.Insecure = vc.Trust == config.Trust{}
	cfg.VCenters = []config.VCenter{vc}

	im.add(name, d, format, cfg)
}
