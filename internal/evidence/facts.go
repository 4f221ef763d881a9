package evidence

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// BetaDefaultClassAnnotation is the earlier name of facts.DefaultClassAnnotation, which Kubernetes still honours.
const BetaDefaultClassAnnotation = "storageclass.beta.kubernetes.io/is-default-class"

// Facts reduces the look to what rendering reads. They are incomplete if the look has a Gap. distribution, if set,
// replaces the detected one.
func (c *Cluster) Facts(distribution string) facts.Facts {
	f := facts.Facts{
		FormatVersion: facts.FormatVersion,
		KubeVersion:   c.Version(),
		Distribution:  cmp.Or(distribution, c.Distribution.Value),
		Cluster:       &facts.Cluster{SnapshotAPI: c.Serves(driver.SnapshotAPI), SnapshotSupport: c.snapshotFacts()},
		CPI:           c.Live(driver.CPI),
		CSI:           c.Live(driver.CSI),
	}
	f.CSI.ClusterID = cmp.Or(f.CSI.ClusterID, c.KeptIDs.Value.Recorded)

	traits, _ := profiles.FindDistribution(f.Distribution) // the planner refuses an unknown name
	addNodes(f.Cluster, c.Nodes.Value, traits)
	addStorageClasses(f.Cluster, c.StorageClasses.Value)
	f.Cluster.KubeletDir = c.unusualKubeletDir(traits)

	return f
}

// IsDefaultClass reports whether a StorageClass is a default one.
func IsDefaultClass(class storagev1.StorageClass) bool {
	marks := []string{class.Annotations[facts.DefaultClassAnnotation], class.Annotations[BetaDefaultClassAnnotation]}

	return slices.Contains(marks, "true")
}

func addNodes(to *facts.Cluster, nodes []corev1.Node, distribution profiles.Distribution) {
	for i := range nodes {
		node := &nodes[i]
		hasLabel := func(label string) bool { return metav1.HasLabel(node.ObjectMeta, label) }

		if slices.ContainsFunc(distribution.ControlPlaneLabels, hasLabel) {
			to.ControlPlaneNodes++
		}

		to.SELinux = to.SELinux || kubeapi.NodeArg(node, "selinux") == "true"
		to.CISProfile = to.CISProfile || strings.HasPrefix(kubeapi.NodeArg(node, "profile"), "cis")
	}
}

func addStorageClasses(to *facts.Cluster, classes []storagev1.StorageClass) {
	for _, class := range classes {
		if driver.IsOfVerify(&class) {
			continue
		}

		if IsDefaultClass(class) {
			to.DefaultClasses = append(to.DefaultClasses, class.Name)
		}

		if class.Provisioner == driver.CSIDriverName {
			to.DriverClasses = append(to.DriverClasses, class.Name)
		}

		if !driver.OwnerOf(&class).OurChart {
			to.ForeignClasses = append(to.ForeignClasses, class.Name)
		}
	}
}

// unusualKubeletDir returns the kubelet's directory, or "" if it is the distribution's.
func (c *Cluster) unusualKubeletDir(distribution profiles.Distribution) string {
	dir := ""

	for i := range c.Nodes.Value {
		if node := &c.Nodes.Value[i]; !kubeapi.IsWindows(node) {
			dir = cmp.Or(dir, kubeapi.KubeletDirOf(node, distribution))
		}
	}

	// A node plugin that runs with another directory knows better than the table.
	plugin := c.Driver(driver.CSI).Workload(driver.RoleNode)
	if plugin != nil && plugin.KubeletDir() != kubeapi.UsualKubeletDir {
		dir = cmp.Or(dir, plugin.KubeletDir())
	}

	if dir == distribution.KubeletDir {
		return ""
	}

	return dir
}

// Live returns what a driver that is already there uses.
func (c *Cluster) Live(name driver.Name) facts.Live {
	live := c.liveVersion(name)
	if name != driver.CSI {
		return live
	}

	if installed := c.Driver(name); installed != nil {
		live.ClusterID = installed.Config.Value.Settings.ClusterID
	}

	// Without volumes, a removed driver binds nobody.
	kept := c.KeptIDs.Value
	if kept.Left != "" && len(c.DriverPVs()) > 0 {
		live.ClusterID = kept.Left
	}

	if kept.Generated != nil {
		live.Namespace, live.ClusterID, live.GeneratedClusterID = kept.Generated.Namespace, kept.Generated.ID, true
	}

	live.TopologyKeys = c.topologyKeys()

	return live
}

// liveVersion returns a driver's namespace, and the version that is worth keeping.
func (c *Cluster) liveVersion(name driver.Name) facts.Live {
	installed, newest := c.Driver(name), c.newestRevision(name)

	var live facts.Live

	switch {
	case installed != nil:
		live = facts.Live{Namespace: installed.Namespace, Version: installed.Version()}
	case newest.Version != "": // a run has stopped before it made the workload, or while it replaced it
		live = facts.Live{Namespace: newest.Namespace, Version: newest.Version}
	}

	// A version that never came up, perhaps a mistyped one, is not one to keep.
	isFromUnfinishedRun := newest.Version != "" && live.Version == newest.Version && newest.Status != "deployed"
	if isFromUnfinishedRun && !installed.hasComeUpWith(newest.Version) && !isMoveDown(name, newest) {
		live.Version = newest.EarlierVersion
	}

	return live
}

func (i *Installed) hasComeUpWith(version string) bool {
	return i != nil && slices.ContainsFunc(i.Workloads, func(w *driver.Workload) bool {
		return w.RolledOut && w.Ready > 0 && w.Version() == version
	})
}

// isMoveDown reports whether a run was leaving a syncer that needs Extended Master Secret. Such a run must be
// finished, not undone: the pods whose logs gave the reason for it may be gone by now.
func isMoveDown(name driver.Name, r Revision) bool {
	return name == driver.CSI && profiles.NeedsEMS(r.EarlierVersion) && r.Version == profiles.EMS().CSI
}

// newestRevision returns the zero revision if the driver has no release.
func (c *Cluster) newestRevision(name driver.Name) Revision {
	var newest Revision

	for _, r := range c.Revisions.Value {
		if r.Release == name.ReleaseName() && r.Number > newest.Number && !c.isHosted(r) {
			newest = r
		}
	}

	return newest
}

// isHosted reports whether a revision that has our name is that of another cluster's driver.
func (c *Cluster) isHosted(r Revision) bool {
	return slices.ContainsFunc(c.Hosted, func(w *driver.Workload) bool {
		return w.Namespace == r.Namespace && driver.OwnerOf(w).ReleaseName == r.Release
	})
}
