package importer

import (
	"fmt"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// addInTreeText adds the in-tree provider's vsphere.conf.
func (im *importer) addInTreeText(name, text string) {
	conf := driverconf.ParseInTree(im.withoutLogic(name, text))
	if host := templatedHost(text); host != "" && len(conf.Config.VCenters) == 0 {
		im.refusePlaceholderAsHost(name, host)

		return
	}

	im.noteConf(name, &conf.Conf)
	im.addInTree(name, &conf.Config, conf.DefaultDatastore)
}

// addInTree keeps the in-tree provider's settings for both drivers, and says what that change means.
func (im *importer) addInTree(name string, cfg *config.Config, defaultDatastore string) {
	im.noteRead(name, "the config of the in-tree provider")
	im.sources = append(im.sources, source{name: name, driver: driver.CPI, cfg: cfg, inTree: true})

	im.noteMigration("Kubernetes hands in-tree volumes to the CSI driver from %s, so the file installs both drivers; "+
		"the PVs stay as they are, and no data moves", driver.KubernetesMigrates)
	im.noteMigration("the driver registers their disks as first-class disks, which an uninstall does not undo; " +
		"run vsphere-install doctor first, and drain no node until it finds every PV registered (docs/migration.md)")
	im.noteMigration("the CPI takes over once the kubelets and the controller manager have --cloud-provider=external; "+
		"before Kubernetes %s, turn on the gate CSIMigrationvSphere first", driver.KubernetesMigrates)

	if defaultDatastore != "" {
		im.noteMigration("the driver does not read the default datastore %q; "+
			"to keep new volumes there, set csi.migration.datastoreURL to its URL", defaultDatastore)
	}

	if len(cfg.VCenters) > 1 {
		im.noteMigration("the driver serves in-tree volumes only with a single vCenter, and %s has %d",
			name, len(cfg.VCenters))
	}

	cfg.Topology = migratedTopology(cfg.Topology)
}

// migratedTopology gives the nodes the labels into which Kubernetes translates the zone and the region of an in-tree
// PV. Without them, its pod could not be scheduled.
func migratedTopology(inTree config.Topology) config.Topology {
	if inTree.Region == "" || inTree.Zone == "" {
		return config.Topology{}
	}

	inTree.Labels = map[string]string{
		inTree.Region: "topology.csi.vmware.com/region",
		inTree.Zone:   "topology.csi.vmware.com/zone",
	}

	return inTree
}

func (im *importer) noteMigration(format string, args ...any) {
	im.Migration = appendNew(im.Migration, fmt.Sprintf(format, args...))
}
