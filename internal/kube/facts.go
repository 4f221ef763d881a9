package kube

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Facts reduces the state to what rendering reads. distribution, if set, replaces the detected one.
func (s *State) Facts(distribution string) facts.Facts {
	f := facts.Facts{
		FormatVersion: facts.FormatVersion, KubeVersion: s.Version, Distribution: cmp.Or(distribution, s.Distribution),
		Cluster: &facts.Cluster{SnapshotAPI: s.Serves(driver.SnapshotAPI)},
		CPI:     s.Live(driver.CPI), CSI: s.Live(driver.CSI),
	}
	dist, _ := profiles.FindDistribution(f.Distribution)
	c := f.Cluster
	for i := range s.Nodes {
		node := &s.Nodes[i]
		if slices.ContainsFunc(dist.ControlPlaneLabels, func(label string) bool { _, ok := node.Labels[label]; return ok }) {
			c.ControlPlaneNodes++
		}
		c.SELinux = c.SELinux || kubeapi.NodeArg(node, "selinux") == "true"
		c.CISProfile = c.CISProfile || strings.HasPrefix(kubeapi.NodeArg(node, "profile"), "cis")
		if !kubeapi.IsWindows(node) {
			c.KubeletDir = cmp.Or(c.KubeletDir, kubeapi.KubeletDirOf(node, dist))
		}
	}
	// A node plugin that runs with another directory knows better than the table.
	if plugin := s.Drivers[driver.CSI].Workload(driver.RoleNode); plugin != nil && plugin.KubeletDir() != "/var/lib/kubelet" {
		c.KubeletDir = cmp.Or(c.KubeletDir, plugin.KubeletDir())
	}
	if c.KubeletDir == dist.KubeletDir {
		c.KubeletDir = ""
	}
	for _, class := range s.Classes {
		if class.Annotations[facts.DefaultClassAnnotation] == "true" || class.Annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true" {
			c.DefaultClasses = append(c.DefaultClasses, class.Name)
		}
		if class.Provisioner == driver.CSIDriverName {
			c.DriverClasses = append(c.DriverClasses, class.Name)
		}
		if !driver.OwnerOf(&class).OurChart {
			c.ForeignClasses = append(c.ForeignClasses, class.Name)
		}
	}
	return f
}

// Live returns what a driver that is already there uses.
func (s *State) Live(d driver.Name) (live facts.Live) {
	in := s.Drivers[d]
	record := s.newestRecord(d)
	recorded := record.Labels[driver.VersionAnnotation]
	if in != nil {
		live = facts.Live{Namespace: in.Namespace, Version: in.Version()}
	} else if recorded != "" { // a run has stopped before it made the workload, or while it replaced it
		live = facts.Live{Namespace: record.Namespace, Version: recorded}
	}
	// A version that never came up, perhaps a mistyped one, is not one to keep.
	cameUp := in != nil && slices.ContainsFunc(in.Workloads, func(w *driver.Workload) bool { return w.RolledOut && w.Ready > 0 && w.Version() == recorded })
	unproven := recorded != "" && live.Version == recorded && record.Labels["status"] != "deployed" && !cameUp
	earlier := record.Labels[driver.EarlierVersionLabel]
	if unproven && !isMoveDown(d, earlier, recorded) {
		live.Version = earlier
	}
	if d == driver.CPI {
		return live
	}
	if in != nil && in.Conf != nil {
		live.ClusterID = in.Conf.Config.ClusterID
	}
	if s.LeftConfig != nil && len(s.DriverVolumes()) > 0 { // without volumes, a removed driver binds nobody
		live.ClusterID = s.LeftConfig.Config.ClusterID
	}
	if id := s.GeneratedID; id != nil {
		live.Namespace, live.ClusterID, live.GeneratedClusterID = id.Namespace, id.Data["clusterID"], true
	}
	for i := range s.Volumes {
		live.TopologyKeys = append(live.TopologyKeys, topologyKeys(&s.Volumes[i])...)
	}
	slices.Sort(live.TopologyKeys)
	live.TopologyKeys = slices.Compact(live.TopologyKeys)
	return live
}

// isMoveDown reports whether a run was leaving a syncer that needs Extended Master Secret. Such a run must be
// finished, not undone: the pods whose logs gave the reason for it may be gone by now.
func isMoveDown(d driver.Name, from, to string) bool {
	return d == driver.CSI && profiles.NeedsEMS(from) && to == profiles.EMS().CSI
}

// newestRecord returns an empty Secret if the driver has no release.
func (s *State) newestRecord(d driver.Name) (newest corev1.Secret) {
	number := func(record corev1.Secret) int { n, _ := strconv.Atoi(record.Labels["version"]); return n }
	for _, record := range s.Records {
		if record.Labels["name"] == d.ReleaseName() && !s.isTenants(record, d) && number(record) > number(newest) {
			newest = record
		}
	}
	return newest
}

// isTenants reports whether a record that has our name is that of a driver which is hosted for another cluster.
func (s *State) isTenants(record corev1.Secret, d driver.Name) bool {
	return slices.ContainsFunc(s.Hosted, func(w *driver.Workload) bool {
		return w.Namespace == record.Namespace && w.Annotations["meta.helm.sh/release-name"] == d.ReleaseName()
	})
}

func topologyKeys(pv *corev1.PersistentVolume) (keys []string) {
	if !driver.IsCSIVolume(pv) || pv.Spec.NodeAffinity == nil || pv.Spec.NodeAffinity.Required == nil {
		return nil
	}
	for _, term := range pv.Spec.NodeAffinity.Required.NodeSelectorTerms {
		for _, requirement := range term.MatchExpressions {
			// A volume made by hand may be bound to any label; only these can be the driver's.
			if strings.HasPrefix(requirement.Key, "topology.") || strings.HasPrefix(requirement.Key, "failure-domain.") {
				keys = append(keys, requirement.Key)
			}
		}
	}
	return keys
}
