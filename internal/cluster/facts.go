package cluster

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// SnapshotAPI is the API that the snapshot CRDs bring.
const SnapshotAPI = "snapshot.storage.k8s.io/v1"

// Facts reduces the state to what rendering reads. distribution, if set, replaces the detected one.
func (s *State) Facts(distribution string) facts.Facts {
	f := facts.Facts{
		FormatVersion: facts.FormatVersion, KubeVersion: s.Version, Distribution: cmp.Or(distribution, s.Distribution),
		Cluster: &facts.Cluster{SnapshotAPI: s.Serves(SnapshotAPI)},
		CPI:     s.live(config.DriverCPI), CSI: s.live(config.DriverCSI),
	}
	dist, _ := profiles.FindDistribution(f.Distribution)
	c := f.Cluster
	for i := range s.Nodes {
		node := &s.Nodes[i]
		if slices.ContainsFunc(dist.ControlPlaneLabels, func(label string) bool { _, ok := node.Labels[label]; return ok }) {
			c.ControlPlaneNodes++
		}
		c.SELinux = c.SELinux || NodeArg(node, "selinux") == "true"
		c.CISProfile = c.CISProfile || strings.HasPrefix(NodeArg(node, "profile"), "cis")
		if !IsWindows(node) {
			c.KubeletDir = cmp.Or(c.KubeletDir, KubeletDirOf(node, dist))
		}
	}
	// A node plugin that runs with another directory knows better than the table.
	if plugin := s.Drivers[config.DriverCSI].Workload(RoleNode); plugin != nil && plugin.KubeletDir() != "/var/lib/kubelet" {
		c.KubeletDir = cmp.Or(c.KubeletDir, plugin.KubeletDir())
	}
	if c.KubeletDir == dist.KubeletDir {
		c.KubeletDir = ""
	}
	for _, class := range s.Classes {
		if class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" || class.Annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true" {
			c.DefaultClasses = append(c.DefaultClasses, class.Name)
		}
		if class.Provisioner == CSIDriverName {
			c.DriverClasses = append(c.DriverClasses, class.Name)
		}
	}
	return f
}

func (s *State) live(d config.Driver) (live facts.Live) {
	in := s.Drivers[d]
	if in != nil {
		live = facts.Live{Namespace: in.Namespace, Version: in.Version()}
	} else {
		// A run may have stopped before it made the workload, or while it replaced it.
		for _, record := range s.Records {
			if v := record.Labels[VersionAnnotation]; record.Labels["name"] == d.Release() && v != "" && record.Labels["status"] != "superseded" {
				live.Namespace = record.Namespace
				if record.Labels["status"] != "failed" && version.Compare(v, live.Version) > 0 {
					live.Version = v
				}
			}
		}
	}
	if d == config.DriverCPI {
		return live
	}
	if in != nil && in.Conf != nil {
		live.ClusterID = in.Conf.Config.ClusterID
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

func topologyKeys(pv *corev1.PersistentVolume) (keys []string) {
	if !IsOurs(pv) || pv.Spec.NodeAffinity == nil || pv.Spec.NodeAffinity.Required == nil {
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
