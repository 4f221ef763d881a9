package driverconf

import (
	"cmp"
	"slices"

	"gopkg.in/gcfg.v1"
)

// InTreeConf is the config of Kubernetes' own vSphere provider, which the CPI and the CSI driver replace.
type InTreeConf struct {
	Conf
	// DefaultDatastore is the name of the datastore for a StorageClass that names none.
	DefaultDatastore string
}

// inTreeFile holds the settings that only the in-tree provider has. Those in Global are from before Kubernetes 1.9.
type inTreeFile struct {
	Global    struct{ Datacenter, Datastore string }
	Workspace struct {
		Server, Datacenter string
		DefaultDatastore   string `gcfg:"default-datastore"`
	}
}

// ParseInTree reads the in-tree provider's vsphere.conf.
func ParseInTree(text string) *InTreeConf {
	shared, file := parseINI(text)
	own := readInTreeFile(text)

	if len(shared.Config.VCenters) == 0 && own.Workspace.Server != "" {
		shared.addVCenters(file.Global.Login, map[string]Login{own.Workspace.Server: {}})
	}

	for i := range shared.Config.VCenters {
		vc := &shared.Config.VCenters[i]
		if len(vc.Datacenters) == 0 {
			vc.Datacenters = SplitList(cmp.Or(own.Global.Datacenter, own.Workspace.Datacenter))
		}
	}

	shared.Unsupported = slices.DeleteFunc(shared.Unsupported, func(setting string) bool {
		return setting == "[Global] datacenter"
	})

	return &InTreeConf{Conf: *shared, DefaultDatastore: cmp.Or(own.Workspace.DefaultDatastore, own.Global.Datastore)}
}

// readInTreeFile reads the text, or else the first repair of it that can be parsed.
func readInTreeFile(text string) inTreeFile {
	for _, candidate := range append([]repair{{text: text}}, repairsOf(text)...) {
		file, err := readINI[inTreeFile](candidate.text)
		if gcfg.FatalOnly(err) == nil {
			return file
		}
	}

	return inTreeFile{}
}
