// Package facts holds what rendering needs to know about vCenter and the cluster, and reads it from a
// file. Facts hold nothing secret and nothing that changes from run to run.
package facts

import (
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/profiles"
)

const (
	// FormatVersion is the version of a facts file's format.
	FormatVersion = 1
	// MaxSize is the size of the largest facts file.
	MaxSize = 64 << 20
	// DefaultClassAnnotation is "true" on a default StorageClass.
	DefaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"
)

// Facts is what detection found, or what the user gave in its place.
type Facts struct {
	FormatVersion int `json:"formatVersion" min:"1"`
	// VSphereVersion is the lowest version among the vCenters.
	VSphereVersion string    `json:"vsphereVersion,omitempty" format:"vsphereVersion"`
	VCenters       []VCenter `json:"vcenters,omitempty"`
	KubeVersion    string    `json:"kubeVersion,omitempty" format:"kubeVersion"`
	Distribution   string    `json:"distribution,omitempty" format:"distribution"`
	// Cluster is nil if the cluster was not asked.
	Cluster *Cluster `json:"cluster,omitempty"`
	CPI     Live     `json:"cpi,omitzero"`
	CSI     Live     `json:"csi,omitzero"`
}

// VCenter is what one vCenter says of itself before a login.
type VCenter struct {
	Server     string `json:"server"`
	Version    string `json:"release" format:"vsphereVersion"`
	APIVersion string `json:"apiVersion,omitempty"`
	Build      string `json:"build,omitempty"`
	// ExtendedMasterSecret is whether its TLS has that extension, or version 1.3. It is nil in older facts.
	ExtendedMasterSecret *bool `json:"extendedMasterSecret,omitempty"`
}

// Cluster is what only the cluster itself can tell.
type Cluster struct {
	ControlPlaneNodes int `json:"controlPlaneNodes" min:"0"`
	// KubeletDir is set where it is not the distribution's.
	KubeletDir string `json:"kubeletDir,omitempty" format:"linuxDir"`
	SELinux    bool   `json:"seLinux,omitempty"`
	CISProfile bool   `json:"cisProfile,omitempty"`
	// SnapshotAPI is whether the snapshot CRDs are installed.
	SnapshotAPI bool `json:"snapshotAPI,omitempty"`
	// SnapshotSupport is nil in older facts.
	SnapshotSupport *SnapshotSupport `json:"snapshotSupport,omitempty"`
	// DefaultClasses are the default StorageClasses, and DriverClasses those of the CSI driver.
	DefaultClasses []string `json:"defaultClasses,omitempty"`
	DriverClasses  []string `json:"driverClasses,omitempty"`
	// ForeignClasses are those, of any provisioner, that our chart did not make.
	ForeignClasses []string `json:"foreignClasses,omitempty"`
}

// SnapshotSupport says whose snapshot controller and CRDs a cluster has.
type SnapshotSupport struct {
	OurController bool `json:"ourController,omitempty"`
	// OurCRDs is the version of the CRDs, if we have installed them.
	OurCRDs string `json:"ourCRDs,omitempty"`
	// OutdatedCRDs is true if the CRDs serve only v1beta1.
	OutdatedCRDs bool `json:"outdatedCRDs,omitempty"`
	// OtherController names one that is not from our chart.
	OtherController string `json:"otherController,omitempty"`
	// Incomplete is true if a read has failed, so that only OurController is known.
	Incomplete bool `json:"incomplete,omitempty"`
}

// SnapshotSupport returns the cluster's, and whether all of it is known.
func (f *Facts) SnapshotSupport() (support SnapshotSupport, isKnown bool) {
	if f.Cluster == nil || f.Cluster.SnapshotSupport == nil {
		return SnapshotSupport{}, false
	}

	return *f.Cluster.SnapshotSupport, !f.Cluster.SnapshotSupport.Incomplete
}

// Live is what a driver that is already there uses. The last four fields are the CSI driver's.
type Live struct {
	Namespace          string `json:"namespace,omitempty" format:"namespace"`
	Version            string `json:"version,omitempty" format:"driverVersion"`
	ClusterID          string `json:"clusterID,omitempty"`
	GeneratedClusterID bool   `json:"generatedClusterID,omitempty"`
	// TopologyKeys are the node labels that its volumes are bound to.
	TopologyKeys []string `json:"topologyKeys,omitempty"`
	// Syncer is recorded only where the version needs Extended Master Secret, and vCenter may lack it.
	Syncer profiles.SyncerState `json:"syncer,omitempty" enum:"refused,running,unknown,older"`
}

// Live returns the facts of one driver.
func (f *Facts) Live(d driver.Name) *Live {
	if d == driver.CPI {
		return &f.CPI
	}

	return &f.CSI
}

// Handshake sums up the vCenters' TLS. One without Extended Master Secret is enough to stop a syncer.
func (f *Facts) Handshake() profiles.Handshake {
	allWereSeen := len(f.VCenters) > 0

	for _, vc := range f.VCenters {
		switch {
		case vc.ExtendedMasterSecret == nil:
			allWereSeen = false
		case !*vc.ExtendedMasterSecret:
			return profiles.HandshakeWithoutEMS
		}
	}

	if !allWereSeen {
		return profiles.HandshakeNotSeen
	}

	return profiles.HandshakeWithEMS
}
