package driver

import (
	"cmp"
	"regexp"

	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// The first versions of the drivers that behave in a certain way. Which version to install is in package profiles.
const (
	// CSIElectsLeader: the controller's containers hold Leases.
	CSIElectsLeader = "2.0"
	// CSIReadsFeatureStates: the controller watches a ConfigMap of them.
	CSIReadsFeatureStates = "2.1"
	// CSIUsesNodeTopology: the driver creates the CRD CSINodeTopology, and each node plugin an object of it.
	CSIUsesNodeTopology = "2.4"
	// CSIFindsNodesByUUID: before it, the driver needs each node's providerID.
	CSIFindsNodesByUUID = "2.5"
	// CSIDropsGoCSI: the driver exits on the flag --use-gocsi.
	CSIDropsGoCSI = "2.6"
	// CSIGeneratesClusterID: the driver makes one up if its config has none.
	CSIGeneratesClusterID = "3.0"
	// CSIHasSeveralVCenters: one driver serves the nodes of more than one.
	CSIHasSeveralVCenters = "3.0"
	// CSIFindsHostsByTag: the driver fails on a topology tag whose object can have no hosts.
	CSIFindsHostsByTag = "3.1"
	// CSIValidatesUser: the driver exits on a user name without a domain.
	CSIValidatesUser = "3.1.2"
	// CSIHasFeaturesOn: the driver has snapshots and online expansion on, whatever its feature states say.
	CSIHasFeaturesOn = "3.2"
	// CSIKnowsSHA256: before it, a thumbprint of that kind never matches.
	CSIKnowsSHA256 = "3.3"
	// CSIHasProfileServer: before it, the driver exits on the flag --enable-profile-server.
	CSIHasProfileServer = "3.6"

	// CPIReadsEncodedNetwork: the CPI understands network.encoding in a VM's guestinfo.metadata.
	CPIReadsEncodedNetwork = "1.29"
	// CPIKnowsSHA256: before it, a thumbprint of that kind never matches.
	CPIKnowsSHA256 = "1.30"
	// CPIWatchesOneNamespace: before it, the CPI lists the Secrets of the whole cluster.
	CPIWatchesOneNamespace = "1.32"

	// AttacherPatches: before it, csi-attacher updates whole VolumeAttachments.
	AttacherPatches = "1.2"
	// AttacherUsesV1: csi-attacher uses storage.k8s.io/v1, in which a VolumeAttachment's status is a subresource.
	AttacherUsesV1 = "3.0"
	// ProvisionerNeedsTopologyKeys: before it, csi-provisioner with its Topology gate on does without the nodes'
	// keys, unless a PVC waits for its pod.
	ProvisionerNeedsTopologyKeys = "2.0"
	// ProvisionerDefaultsToTopology: csi-provisioner has its Topology gate on unless it is turned off.
	ProvisionerDefaultsToTopology = "5.0"
)

// KubernetesDropsBetaStorage is the first version without VolumeAttachments and CSINodes in storage.k8s.io/v1beta1.
const KubernetesDropsBetaStorage = "1.22"

// Predates reports whether a version is before another. An unknown version is taken for a current one.
func Predates(v, since string) bool { return v != "" && !version.AtLeast(v, since) }

// LastKubernetesOf returns the newest Kubernetes minor that upstream supports for a CSI driver before 3.1. It is "" for
// later ones, which some vSphere versions leave as the only choice for any newer Kubernetes.
func LastKubernetesOf(csi string) string {
	if !Predates(csi, "3.1") {
		return ""
	}

	supported, _ := profiles.CSIRangeOf(csi)

	return supported.To
}

// ReadsGuestMetadata reports whether a CPI prefers the static addresses in guestinfo.metadata.
// An unknown version is taken for a current one.
func ReadsGuestMetadata(cpi string) bool {
	backports := map[string]string{"1.24": "1.24.6", "1.25": "1.25.3", "1.26": "1.26.2"}
	since := cmp.Or(backports[version.Minor(cpi)], "1.27")

	return cpi == "" || version.AtLeast(cpi, since)
}

// UserPattern matches the names that AcceptsUser accepts.
const UserPattern = `^([a-zA-Z0-9.-]+\\[a-zA-Z0-9._-]+|[a-zA-Z0-9._-]+@[a-zA-Z0-9.-]+)$`

var qualifiedUser = regexp.MustCompile(UserPattern)

// AcceptsUser reports whether a CSI driver from CSIValidatesUser on starts with a user name.
func AcceptsUser(name string) bool { return qualifiedUser.MatchString(name) }
