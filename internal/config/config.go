// Package config reads vsphere.yaml, the values file of both charts.
//
// The types here are the schema: the charts' values.schema.json is generated from them. Each key is
// described, with its default, in the charts' values.yaml.
package config

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
)

// FormatVersion is the version of the file's format.
const FormatVersion = 1

// Config is the merged input. An unset field leaves the choice to detection, the profile or the chart.
type Config struct {
	FormatVersion    int            `json:"formatVersion,omitempty" min:"1"`
	ClusterID        string         `json:"clusterID,omitempty" format:"line"`
	VCenters         []VCenter      `json:"vcenters,omitempty"`
	Proxy            Proxy          `json:"proxy,omitzero"`
	VSphereVersion   string         `json:"vsphereVersion,omitempty" format:"vsphereVersion"`
	KubeVersion      string         `json:"kubeVersion,omitempty" format:"kubeVersion"`
	KubeContext      string         `json:"kubeContext,omitempty" format:"line"`
	Distribution     string         `json:"distribution,omitempty" format:"distribution"`
	ControlPlaneOnly *bool          `json:"controlPlaneOnly,omitempty"`
	Topology         Topology       `json:"topology,omitzero"`
	StorageClasses   []StorageClass `json:"storageClasses,omitempty"`
	Images           Images         `json:"images,omitzero"`
	CPI              CPI            `json:"cpi,omitzero"`
	CSI              CSI            `json:"csi,omitzero"`
	Patches          []Patch        `json:"patches,omitempty"`

	Delivery

	origin *schema.Value
}

// VCenter is one vCenter, and how to reach and trust it.
type VCenter struct {
	Server      string   `json:"server" format:"server"`
	Port        int      `json:"port,omitempty" min:"1" max:"65535"`
	Datacenters []string `json:"datacenters" format:"listed"`
	Account
	CPI *Account `json:"cpi,omitempty"`
	CSI *Account `json:"csi,omitempty"`
	Trust
}

// Account is a vCenter user, with one source for its password.
type Account struct {
	Username     string `json:"username,omitempty" format:"line"`
	Password     string `json:"password,omitempty" format:"password"`
	PasswordEnv  string `json:"passwordEnv,omitempty" format:"env"`
	PasswordFile string `json:"passwordFile,omitempty" format:"path"`
}

// Trust says how to verify a vCenter's certificate. Load replaces CAFile by CA.
type Trust struct {
	CA         string `json:"ca,omitempty" format:"pem"`
	CAFile     string `json:"caFile,omitempty" format:"path"`
	Thumbprint string `json:"thumbprint,omitempty" format:"thumbprint"`
	Insecure   bool   `json:"insecure,omitempty"`
}

// Topology names vCenter's tag categories.
type Topology struct {
	Region     string            `json:"region,omitempty" format:"listed"`
	Zone       string            `json:"zone,omitempty" format:"listed"`
	Categories []string          `json:"categories,omitempty" format:"listed"`
	Labels     map[string]string `json:"labels,omitempty" format:"topologyKey"`
}

// StorageClass is a StorageClass of the CSI driver.
type StorageClass struct {
	Name          string `json:"name" format:"name"`
	Default       bool   `json:"default,omitempty"`
	StoragePolicy string `json:"storagePolicy,omitempty" format:"line"`
	DatastoreURL  string `json:"datastoreURL,omitempty" format:"datastoreURL"`
	FSType        string `json:"fsType,omitempty" enum:"ext4,ext3,xfs,ntfs,nfs4,nfs"`

	ReclaimPolicy        string `json:"reclaimPolicy,omitempty" enum:"Delete,Retain"`
	VolumeBindingMode    string `json:"volumeBindingMode,omitempty" enum:"Immediate,WaitForFirstConsumer"`
	AllowVolumeExpansion *bool  `json:"allowVolumeExpansion,omitempty"`

	AllowedTopologies []corev1.TopologySelectorTerm `json:"allowedTopologies,omitempty"`
	MountOptions      []string                      `json:"mountOptions,omitempty"`
	Annotations       map[string]string             `json:"annotations,omitempty"`
}

// Images overrides where images come from.
type Images struct {
	Registry      string   `json:"registry,omitempty" format:"repository"`
	PullSecrets   []string `json:"pullSecrets,omitempty" format:"name"`
	PullPolicy    string   `json:"pullPolicy,omitempty" enum:"IfNotPresent,Always,Never"`
	CPI           Image    `json:"cpi,omitzero"`
	Driver        Image    `json:"driver,omitzero"`
	Syncer        Image    `json:"syncer,omitzero"`
	Provisioner   Image    `json:"provisioner,omitzero"`
	Attacher      Image    `json:"attacher,omitzero"`
	Resizer       Image    `json:"resizer,omitzero"`
	Snapshotter   Image    `json:"snapshotter,omitzero"`
	Registrar     Image    `json:"registrar,omitzero"`
	LivenessProbe Image    `json:"livenessProbe,omitzero"`

	SnapshotController Image `json:"snapshotController,omitzero"`
}

// Image overrides one image.
type Image struct {
	Repository string `json:"repository,omitempty" format:"repository"`
	Tag        string `json:"tag,omitempty" format:"tag"`
	Digest     string `json:"digest,omitempty" format:"digest"`
}

// Common holds the keys that both drivers have.
type Common struct {
	Enabled        *bool  `json:"enabled,omitempty"`
	Namespace      string `json:"namespace,omitempty" format:"namespace"`
	Version        string `json:"version,omitempty" format:"driverVersion"`
	ExistingSecret string `json:"existingSecret,omitempty" format:"name"`
}

// CPI configures the cloud provider.
type CPI struct {
	Common
	NodeDeletion *bool         `json:"nodeDeletion,omitempty"`
	IPFamilies   []string      `json:"ipFamilies,omitempty" enum:"ipv4,ipv6"`
	Nodes        NodeAddresses `json:"nodes,omitzero"`
	Pod
}

// NodeAddresses steers the CPI's choice among a VM's addresses.
type NodeAddresses struct {
	InternalSubnets        []string `json:"internalSubnets,omitempty" format:"subnet"`
	ExternalSubnets        []string `json:"externalSubnets,omitempty" format:"subnet"`
	ExcludeInternalSubnets []string `json:"excludeInternalSubnets,omitempty" format:"subnet"`
	ExcludeExternalSubnets []string `json:"excludeExternalSubnets,omitempty" format:"subnet"`
	InternalNetwork        string   `json:"internalNetwork,omitempty" format:"line"`
	ExternalNetwork        string   `json:"externalNetwork,omitempty" format:"line"`
}

// CSI configures the storage driver.
type CSI struct {
	Common
	GeneratedClusterID *bool           `json:"generatedClusterID,omitempty"`
	KubeletDir         string          `json:"kubeletDir,omitempty" format:"linuxDir"`
	SELinux            *bool           `json:"seLinux,omitempty"`
	FSGroupPolicy      string          `json:"fsGroupPolicy,omitempty" enum:"ReadWriteOnceWithFSType,File,None"`
	MaxVolumesPerNode  int             `json:"maxVolumesPerNode,omitempty" min:"1" max:"255"`
	FeatureStates      map[string]bool `json:"featureStates,omitempty"`
	BuiltinClass       BuiltinClass    `json:"builtinClass,omitzero"`
	Resizer            Resizer         `json:"resizer,omitzero"`
	Snapshots          Snapshots       `json:"snapshots,omitzero"`
	FileVolumes        FileVolumes     `json:"fileVolumes,omitzero"`
	Migration          Migration       `json:"migration,omitzero"`
	ServiceMonitor     ServiceMonitor  `json:"serviceMonitor,omitzero"`
	PrometheusRule     PrometheusRule  `json:"prometheusRule,omitzero"`
	Controller         Controller      `json:"controller,omitzero"`
	Node               Node            `json:"node,omitzero"`
	Windows            Windows         `json:"windows,omitzero"`
}

// BuiltinClass is the StorageClass that exists when none is configured.
type BuiltinClass struct {
	Enabled *bool  `json:"enabled,omitempty"`
	Name    string `json:"name,omitempty" format:"name"`
	Default *bool  `json:"default,omitempty"`
}

// Resizer switches csi-resizer.
type Resizer struct {
	Enabled *bool `json:"enabled,omitempty"`
}

// Snapshots configures volume snapshots.
type Snapshots struct {
	Enabled          *bool         `json:"enabled,omitempty"`
	MaxPerVolume     int           `json:"maxPerVolume,omitempty" min:"1" max:"32"`
	MaxPerVSANVolume int           `json:"maxPerVSANVolume,omitempty" min:"1" max:"32"`
	MaxPerVVolVolume int           `json:"maxPerVVolVolume,omitempty" min:"1" max:"32"`
	Class            SnapshotClass `json:"class,omitzero"`

	Controller SnapshotController `json:"controller,omitzero"`
}

// SnapshotController switches the snapshot controller and its CRDs, which serve all CSI drivers of a cluster.
type SnapshotController struct {
	Enabled           *bool `json:"enabled,omitempty"`
	CRDs              *bool `json:"crds,omitempty"`
	BundledIsDisabled bool  `json:"bundledIsDisabled,omitempty"`
}

// SnapshotClass is the driver's VolumeSnapshotClass.
type SnapshotClass struct {
	Enabled        *bool  `json:"enabled,omitempty"`
	Name           string `json:"name,omitempty" format:"name"`
	Default        bool   `json:"default,omitempty"`
	DeletionPolicy string `json:"deletionPolicy,omitempty" enum:"Delete,Retain"`

	Labels map[string]string `json:"labels,omitempty"`
}

// FileVolumes configures ReadWriteMany volumes.
type FileVolumes struct {
	NetPermissions []NetPermission `json:"netPermissions,omitempty"`
}

// NetPermission gives a network access to file volumes.
type NetPermission struct {
	IPs         string `json:"ips" format:"ips"`
	Permissions string `json:"permissions,omitempty" enum:"READ_WRITE,READ_ONLY,NO_ACCESS"`
	RootSquash  bool   `json:"rootSquash,omitempty"`
}

// Migration configures how the CSI driver serves in-tree StorageClasses.
type Migration struct {
	DatastoreURL string `json:"datastoreURL,omitempty" format:"datastoreURL"`
}

// ServiceMonitor configures scraping by the Prometheus operator.
type ServiceMonitor struct {
	Enabled  bool              `json:"enabled,omitempty"`
	Interval string            `json:"interval,omitempty" format:"interval"`
	Labels   map[string]string `json:"labels,omitempty"`
}

// PrometheusRule configures the alerts on the controller's metrics.
type PrometheusRule struct {
	Enabled bool              `json:"enabled,omitempty"`
	Labels  map[string]string `json:"labels,omitempty"`
}

// Controller configures the CSI controller's Deployment.
type Controller struct {
	Replicas    int         `json:"replicas,omitempty" min:"1"`
	SidecarArgs SidecarArgs `json:"sidecarArgs,omitzero"`
	CSIPod
}

// SidecarArgs holds more arguments for the controller's other containers.
type SidecarArgs struct {
	Syncer      []string `json:"syncer,omitempty"`
	Provisioner []string `json:"provisioner,omitempty"`
	Attacher    []string `json:"attacher,omitempty"`
	Resizer     []string `json:"resizer,omitempty"`
	Snapshotter []string `json:"snapshotter,omitempty"`
}

// Node configures a node plugin's DaemonSet.
type Node struct {
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	CSIPod
}

// Windows configures the node plugin for Windows.
type Windows struct {
	Enabled    bool   `json:"enabled,omitempty"`
	KubeletDir string `json:"kubeletDir,omitempty" format:"windowsDir"`
	Node
}

// CSIPod is a Pod that has sidecars.
type CSIPod struct {
	SidecarResources Resources `json:"sidecarResources,omitzero"`
	Pod
}

// Pod holds the settings that every workload has.
type Pod struct {
	Resources         Resources           `json:"resources,omitzero"`
	NodeSelector      map[string]string   `json:"nodeSelector,omitempty"`
	Affinity          *corev1.Affinity    `json:"affinity,omitempty"`
	Tolerations       []corev1.Toleration `json:"tolerations,omitempty"`
	PodLabels         map[string]string   `json:"podLabels,omitempty"`
	PodAnnotations    map[string]string   `json:"podAnnotations,omitempty"`
	PriorityClassName string              `json:"priorityClassName,omitempty" format:"name"`
	Env               []corev1.EnvVar     `json:"env,omitempty"`
	ExtraArgs         []string            `json:"extraArgs,omitempty"`

	DNSPolicy   string             `json:"dnsPolicy,omitempty" enum:"Default,ClusterFirst,ClusterFirstWithHostNet"`
	HostAliases []corev1.HostAlias `json:"hostAliases,omitempty"`

	PodSecurityContext *corev1.PodSecurityContext `json:"podSecurityContext,omitempty"`
	SecurityContext    *corev1.SecurityContext    `json:"securityContext,omitempty"`
	LogLevel           *int                       `json:"logLevel,omitempty" min:"0" max:"10"`
}

// Resources is Kubernetes' ResourceRequirements with quantities as typed, so that they render as
// they do with plain Helm.
type Resources struct {
	Requests map[string]string `json:"requests,omitempty" format:"quantity"`
	Limits   map[string]string `json:"limits,omitempty" format:"quantity"`
}

// Patch is an entry of a kustomization's "patches".
type Patch struct {
	Patch  string  `json:"patch"`
	Target *Target `json:"target,omitempty"`
}

// Target selects the objects of a Patch.
type Target struct {
	Group              string `json:"group,omitempty"`
	Version            string `json:"version,omitempty"`
	Kind               string `json:"kind,omitempty"`
	Name               string `json:"name,omitempty"`
	Namespace          string `json:"namespace,omitempty"`
	LabelSelector      string `json:"labelSelector,omitempty"`
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}
