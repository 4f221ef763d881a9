// Package importer makes a vsphere.yaml from other installers' values, manifests and variables, and from the drivers'
// own config files. It tells formats apart by their content.
//
// An import has three steps. It opens the files and all that they wrap, and keeps each driver's settings as a source.
// It merges the sources. Then it adds what the workloads and the classes show, and checks the result.
package importer

import (
	"fmt"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// source is one driver's settings from one place.
type source struct {
	name   string
	driver driver.Name
	cfg    *config.Config
	// lost is true if the driver runs, but its config is gone.
	lost bool
	// inTree is true for the config of Kubernetes' own provider, which counts as the CPI's.
	inTree bool
	// ofRancher is true for the values of Rancher's charts, to which Rancher adds a cluster ID.
	ofRancher bool
	// templatedID is true if its cluster ID was left out, and a note says why.
	templatedID bool
	// ownConfig names the object from which a chart takes the driver's config, if it does not write one itself.
	ownConfig string
}

// importer collects the sources, and then merges them into its Result.
type importer struct {
	Result
	inputs

	sources []source
	// generatedID is the content of the CSI driver's ConfigMap.
	generatedID string
	// rancherID is what Rancher has put into the values of a CPI. It gives the CSI driver the same.
	rancherID string
	// images has the repository of each image that the sources show.
	images map[imageKey]string
	// passwords knows those of all sources, so that no other setting can carry one into the output.
	passwords redact.Filter
	// skips are what becomes Result.Skipped.
	skips []skip
}

// inputs are the parts of the files that can be read only once all files are open, since they refer to one another.
type inputs struct {
	releases        []release
	entries         []*entry
	logins          []*loginSecret
	cas             []*certificate
	kubespray       []*entry
	workloads       []*driver.Workload
	storageClasses  []storagev1.StorageClass
	snapshotClasses []snapshotv1.VolumeSnapshotClass
	needs           []need
	// stores has the kind and the name of each Secret and ConfigMap.
	stores []string
	// opened has the embedded texts that were read already.
	opened map[string]bool
}

func newImporter() *importer {
	return &importer{images: map[imageKey]string{}, inputs: inputs{opened: map[string]bool{}}}
}

// add keeps a driver's settings for the merge. format says what the source was taken for.
func (im *importer) add(s source, format string) {
	im.noteRead(s.name, fmt.Sprintf("%s %s", s.driver.Title(), format))
	im.sources = append(im.sources, s)
}

// addSettings keeps settings that are not a driver's config, such as a registry, and that say nothing of which
// drivers there are.
func (im *importer) addSettings(name, what string, cfg *config.Config) {
	im.noteRead(name, what)
	im.sources = append(im.sources, source{name: name, cfg: cfg})
}

// addConf is add for a driver's own config file.
func (im *importer) addConf(name string, d driver.Name, conf *driverconf.Conf) {
	im.noteConf(name, conf)

	for _, section := range conf.WithoutServer {
		im.refuseKeyAsHost(name, &conf.Config, section)
	}

	im.add(source{name: name, driver: d, cfg: &conf.Config}, "config")
}

// noteConf notes what is wrong with a driver's config file, and what vsphere.yaml cannot say of it.
func (im *importer) noteConf(name string, conf *driverconf.Conf) {
	switch {
	case conf.Folded:
		im.fault(name, `the config is folded into one line, as "configTemplate: >" does, so the driver cannot read it`)
	case conf.Fault != nil:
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
