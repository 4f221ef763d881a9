package importer

import (
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// chooseClusterID keeps the ID that the volumes are registered under. It never makes one up.
func (im *importer) chooseClusterID() {
	cfg := im.Config
	csi, hasCSISource := im.firstSource(func(s source) bool { return s.driver == driver.CSI })

	if csi.ofRancher && cfg.ClusterID == "" && cfg.CSI.ExistingSecret == "" {
		cfg.ClusterID = im.rancherClusterID()
	}

	switch {
	case im.generatedID != "":
		if cfg.ClusterID != "" {
			im.fault(csi.name, "it sets the cluster ID %q beside a generated one, which stops the driver; "+
				"kept the generated one", cfg.ClusterID)
		}

		cfg.ClusterID = im.generatedID
		cfg.CSI.GeneratedClusterID = new(true)
	case !hasCSISource:
		im.doWithoutCSISource()
	case csi.lost:
		im.fault(csi.name, "the cluster ID went with it; "+
			"do not make one up, but take it from a volume's details in vCenter")
	case cfg.ClusterID != "", cfg.CSI.ExistingSecret != "", csi.templatedID:
		return
	case csi.ofRancher:
		im.fault(csi.name, "it has no cluster ID, since Rancher adds its own, such as c-m-abcd1234; "+
			"do not make one up, but take status.clusterName of Rancher's Cluster, or use --from-cluster")
	default:
		im.fault(csi.name, "it has no cluster ID, so the driver has probably generated one; "+
			"do not make one up, but use --from-cluster")
	}
}

// doWithoutCSISource turns the CSI driver off, unless something shows that the cluster needs it.
func (im *importer) doWithoutCSISource() {
	im.Config.ClusterID = im.rancherClusterID()

	runsCSI := slices.ContainsFunc(im.workloads, func(w *driver.Workload) bool { return w.Role.Driver() == driver.CSI })

	switch {
	case runsCSI, len(im.storageClasses) > 0, len(im.snapshotClasses) > 0:
		im.step("clusterID: the files show a CSI driver, but not its config; " +
			"do not make an ID up, but give csi-vsphere.conf too, or use --from-cluster")
	case len(im.Migration) > 0:
		im.step("clusterID: the in-tree provider has none; if a CSI driver has ever run here, keep its ID, which " +
			"--from-cluster reads; only if none has, add a name that is unique in this vCenter")
	default:
		im.Config.CSI.Enabled = new(false)

		im.Read = append(im.Read, "no CSI source: csi.enabled is false; if a CSI driver has ever run here, use "+
			"--from-cluster, which keeps its cluster ID; to add a first one, remove that key")
	}
}

// rancherClusterID returns the ID that Rancher has put into the values of a CPI, or "".
func (im *importer) rancherClusterID() string {
	if placeholder.MatchString(im.rancherID) {
		return ""
	}

	return im.rancherID
}

// firstSource returns the first that matches, or else the main one.
func (im *importer) firstSource(matches func(source) bool) (first source, found bool) {
	i := slices.IndexFunc(im.sources, matches)

	return im.sources[max(i, 0)], i >= 0
}
