package evidence

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// Cluster is the first look at a cluster, which every command takes.
type Cluster struct {
	// Context and Server are the kubeconfig's.
	Context string `json:"context,omitempty"`
	Server  string `json:"server,omitempty"`

	API            Part[API]                       `json:"api,omitzero"`
	Distribution   Part[string]                    `json:"distribution,omitzero"`
	Nodes          Part[[]corev1.Node]             `json:"nodes,omitzero"`
	StorageClasses Part[[]storagev1.StorageClass]  `json:"storageClasses,omitzero"`
	PVs            Part[[]corev1.PersistentVolume] `json:"pvs,omitzero"`
	// Installed has an entry for each driver that has a workload.
	Installed Part[[]*Installed] `json:"installed,omitzero"`
	// Hosted are the workloads that run a driver for another cluster. They are seen together with Installed.
	Hosted []*driver.Workload `json:"hosted,omitempty"`
	// Revisions are those of the Helm releases that have our names.
	Revisions Part[[]Revision] `json:"revisions,omitzero"`
	KeptIDs   Part[KeptIDs]    `json:"keptIDs,omitzero"`
	// OurSnapshotController is nil if our chart has installed none. It is seen together with Installed.
	OurSnapshotController *driver.Workload `json:"ourSnapshotController,omitempty"`
	// SnapshotSupport is no part of Gap, since only snapshots need it.
	SnapshotSupport Part[SnapshotSupport] `json:"snapshotSupport,omitzero"`
}

// API is what the API server says of itself.
type API struct {
	Version string `json:"version"`
	// Served lists its groups and versions, such as "snapshot.storage.k8s.io/v1".
	Served []string `json:"served,omitempty"`
}

// Installed is a driver that the cluster has, from any installer.
type Installed struct {
	Driver    driver.Name `json:"driver"`
	Namespace string      `json:"namespace"`
	// Workloads starts with the one that reads the config, if that exists.
	Workloads []*driver.Workload `json:"workloads"`
	Config    Part[ConfigFile]   `json:"config,omitzero"`
}

// Workload returns the workload that has a role, or nil. It may be called on nil.
func (i *Installed) Workload(role driver.Role) *driver.Workload {
	if i == nil {
		return nil
	}

	return driver.WithRole(i.Workloads, role)
}

// Version returns the driver's version, or "". It may be called on nil.
func (i *Installed) Version() string {
	if i == nil || len(i.Workloads) == 0 {
		return ""
	}

	return i.Workloads[0].Version()
}

// Revision is what the labels of a Helm release record say.
type Revision struct {
	Release   string `json:"release"`
	Namespace string `json:"namespace"`
	Number    int    `json:"number"`
	Status    string `json:"status"`
	// Version is the driver's, and EarlierVersion the one that was live before. Only this tool records them.
	Version        string `json:"version,omitempty"`
	EarlierVersion string `json:"earlierVersion,omitempty"`
}

// KeptIDs are the cluster IDs that are kept outside a live driver's config.
type KeptIDs struct {
	// Generated is nil unless the CSI driver has made up an ID.
	Generated *GeneratedID `json:"generated,omitempty"`
	// Left is from a Secret of ours that has outlived the driver.
	Left string `json:"left,omitempty"`
	// Recorded is from the last revision that worked. It is read only if nothing else has an ID.
	Recorded string `json:"recorded,omitempty"`
}

// GeneratedID is the content of the ConfigMap driver.ClusterIDConfigMap.
type GeneratedID struct {
	Namespace string `json:"namespace"`
	ID        string `json:"id"`
}

// Unreachable returns a cluster of which nothing could be read.
func Unreachable(why *Gap) Cluster {
	return Cluster{
		API:            Missed[API](why),
		Distribution:   Missed[string](why),
		Nodes:          Missed[[]corev1.Node](why),
		StorageClasses: Missed[[]storagev1.StorageClass](why),
		PVs:            Missed[[]corev1.PersistentVolume](why),
		Installed:      Missed[[]*Installed](why),
		Revisions:      Missed[[]Revision](why),
		KeptIDs:        Missed[KeptIDs](why),

		SnapshotSupport: Missed[SnapshotSupport](why),
	}
}

// Gap returns why the first part that is missing was not seen, or nil if the look is complete.
func (c *Cluster) Gap() *Gap {
	return cmp.Or(c.API.Gap(), c.Nodes.Gap(), c.Distribution.Gap(), c.ConfigGap(), c.StorageClasses.Gap(), c.PVs.Gap())
}

// ConfigGap is Gap for the parts that say how the drivers are set up.
func (c *Cluster) ConfigGap() *Gap {
	gap := c.Installed.Gap()
	for _, installed := range c.Installed.Value {
		gap = cmp.Or(gap, installed.Config.Gap())
	}

	return cmp.Or(gap, c.Revisions.Gap(), c.KeptIDs.Gap())
}

// Version returns the version of Kubernetes, or "".
func (c *Cluster) Version() string { return c.API.Value.Version }

// Serves reports whether the server has an API, such as "snapshot.storage.k8s.io/v1".
func (c *Cluster) Serves(groupVersion string) bool {
	return slices.Contains(c.API.Value.Served, groupVersion)
}

// Driver returns a driver that has a workload, or nil.
func (c *Cluster) Driver(name driver.Name) *Installed {
	for _, installed := range c.Installed.Value {
		if installed.Driver == name {
			return installed
		}
	}

	return nil
}

// ReleaseWorkloads returns a driver's workloads and, for the CSI driver, the snapshot controller of our chart.
func (c *Cluster) ReleaseWorkloads(name driver.Name) []*driver.Workload {
	var all []*driver.Workload
	if installed := c.Driver(name); installed != nil {
		all = slices.Clone(installed.Workloads)
	}

	if name == driver.CSI && c.OurSnapshotController != nil {
		all = append(all, c.OurSnapshotController)
	}

	return all
}

// HostsIn reports whether a namespace has a driver of another cluster.
func (c *Cluster) HostsIn(namespace string) bool {
	return slices.ContainsFunc(c.Hosted, func(w *driver.Workload) bool { return w.Namespace == namespace })
}

// HasOurRelease reports whether this tool has written a revision of a driver's Helm release. For an account that may
// not list the records, it goes by the workloads' marks, which plain Helm gives them too.
func (c *Cluster) HasOurRelease(name driver.Name) bool {
	if !c.Revisions.Seen {
		return slices.ContainsFunc(c.ReleaseWorkloads(name), func(w *driver.Workload) bool {
			return driver.OwnerOf(w).IsOurs(name.ReleaseName())
		})
	}

	return slices.ContainsFunc(c.Revisions.Value, func(r Revision) bool {
		return r.Release == name.ReleaseName() && r.Version != ""
	})
}
