// Package evidence is what was seen of a cluster and its vCenters, as plain data that can be saved, and the joins
// between the two.
//
// Nothing here has a field for a password, a token or the text of a Secret, and nothing here can make a request.
// Package collect fills it in.
package evidence

import (
	"cmp"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Evidence is all that the checks read.
type Evidence struct {
	// Time is when it was collected. Ages and expiry dates are judged as of then.
	Time       time.Time        `json:"time"`
	Invocation invocation.Flags `json:"invocation,omitzero"`
	// Preflight is true if an install is about to replace what runs.
	Preflight bool `json:"preflight,omitempty"`

	// File holds nil if there is no vsphere.yaml.
	File    Part[*File] `json:"file,omitzero"`
	Cluster Cluster     `json:"cluster,omitzero"`
	// Drivers are those that run or are planned, in the order of installation.
	Drivers []*Driver `json:"drivers,omitempty"`
	Logins  []*Login  `json:"logins,omitempty"`

	// Leases are those of the cloud controllers.
	Leases Part[[]coordinationv1.Lease] `json:"leases,omitzero"`
	// APIServiceIP is the address at which pods reach the API server.
	APIServiceIP Part[string] `json:"apiServiceIP,omitzero"`

	InTree InTree `json:"inTree,omitzero"`
	// ClassParameters has those of the live vSphere StorageClasses, by StorageClass and in lower case. Of the CSI
	// driver's it has only the names, and of in-tree ones only those that the driver is given.
	ClassParameters Part[map[string]map[string]string] `json:"classParameters,omitzero"`
	// Webhook holds nil if it is not installed.
	Webhook Part[*Webhook] `json:"webhook,omitzero"`

	// The rest is not collected before an install.

	// Registrations holds the CSI driver's entry in each CSINode that has one, by node.
	Registrations Part[map[string]storagev1.CSINodeDriver] `json:"registrations,omitzero"`
	PVCs          Part[[]corev1.PersistentVolumeClaim]     `json:"pvcs,omitzero"`
	// PVCEvents are the warnings, oldest first.
	PVCEvents   Part[[]corev1.Event]               `json:"pvcEvents,omitzero"`
	Attachments Part[[]storagev1.VolumeAttachment] `json:"attachments,omitzero"`
	Snapshots   Part[Snapshots]                    `json:"snapshots,omitzero"`
	// WaitingPods are those that use a volume of the CSI driver, and have not started.
	WaitingPods Part[[]corev1.Pod] `json:"waitingPods,omitzero"`
	// LeavingPods are those that have ended long ago, and are still there although no finalizer keeps them.
	LeavingPods Part[[]LeavingPod] `json:"leavingPods,omitzero"`
	// VolumeEvents are the warnings about WaitingPods, and those that name one of the driver's PVs or
	// OpenSnapshots, oldest first. Evidence that lacks them also lacks the errors of Attachments.
	VolumeEvents Part[[]corev1.Event] `json:"volumeEvents,omitzero"`
	// OpenSnapshots are the CSI driver's that are not ready, or are being deleted.
	OpenSnapshots Part[[]Snapshot] `json:"openSnapshots,omitzero"`
	// SidecarErrors has the last recent error, if any could be read, of each sidecar that a Failure waits for.
	SidecarErrors map[string]string `json:"sidecarErrors,omitempty"`
	// CSIDriver and FeatureStates hold nil if the object does not exist.
	CSIDriver     Part[*storagev1.CSIDriver] `json:"csiDriver,omitzero"`
	FeatureStates Part[*FeatureStates]       `json:"featureStates,omitzero"`
}

// File is what vsphere.yaml says, apart from each driver's Settings.
type File struct {
	// Problems are why it cannot be installed here.
	Problems       Part[[]problem.Problem] `json:"problems,omitzero"`
	VSphereVersion string                  `json:"vsphereVersion,omitempty"`
	KubeVersion    string                  `json:"kubeVersion,omitempty"`
	Distribution   string                  `json:"distribution,omitempty"`
	WantsSnapshots bool                    `json:"wantsSnapshots,omitempty"`
	FeatureStates  map[string]bool         `json:"featureStates,omitempty"`
	// PinnedVersions has those that it sets for the drivers, by key or by image tag.
	PinnedVersions map[driver.Name]string `json:"pinnedVersions,omitempty"`
	// PatchesTrust is true if a patch mentions one of the drivers' own keys for trusting vCenter.
	PatchesTrust bool `json:"patchesTrust,omitempty"`
	// StorageClasses are those that an install would add.
	StorageClasses []storagev1.StorageClass `json:"storageClasses,omitempty"`
}

// FeatureStates is the CSI driver's ConfigMap of them.
type FeatureStates struct {
	ConfigMap Object          `json:"configMap"`
	On        map[string]bool `json:"on,omitempty"`
}

// Object names an object of the cluster or of vCenter.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func (o Object) String() string {
	if o.Namespace == "" {
		return o.Kind + " " + o.Name
	}

	return o.Kind + " " + o.Namespace + "/" + o.Name
}

// Driver returns a driver that runs or is planned, or nil.
func (e *Evidence) Driver(name driver.Name) *Driver {
	for _, d := range e.Drivers {
		if d.Name == name {
			return d
		}
	}

	return nil
}

// LoginsOf returns the logins that a driver uses.
func (e *Evidence) LoginsOf(name driver.Name) []*Login {
	var logins []*Login

	for _, login := range e.Logins {
		if slices.Contains(login.Drivers, name) {
			logins = append(logins, login)
		}
	}

	return logins
}

// VCenters lists the servers that were asked.
func (e *Evidence) VCenters() []string {
	var servers []string

	for _, login := range e.Logins {
		if !slices.Contains(servers, login.VCenter.Server) {
			servers = append(servers, login.VCenter.Server)
		}
	}

	return servers
}

// FromFile returns what vsphere.yaml says. It is empty if there is no such file.
func (e *Evidence) FromFile() File {
	if e.File.Value == nil {
		return File{}
	}

	return *e.File.Value
}

// Distribution returns the configured distribution, or else the detected one.
func (e *Evidence) Distribution() profiles.Distribution {
	name := cmp.Or(e.FromFile().Distribution, e.Cluster.Distribution.Value, profiles.UnknownDistribution)
	distribution, _ := profiles.FindDistribution(name) // a name from a later release has no traits

	return distribution
}

// NoVCenter is the gap where there is no vCenter to ask.
func NoVCenter() *Gap {
	return NewGap(CannotTell, "no readable config names a vCenter").WithFix("give a vsphere.yaml with -f")
}

// VSphereVersion returns the lowest version among the vCenters.
func (e *Evidence) VSphereVersion() Part[profiles.VSphereVersion] {
	if len(e.Logins) == 0 {
		return Missed[profiles.VSphereVersion](cmp.Or(e.Cluster.Installed.Gap(), NoVCenter()))
	}

	var versions []profiles.VSphereVersion

	for _, login := range e.Logins {
		if !login.About.Seen {
			return Missed[profiles.VSphereVersion](login.About.Gap())
		}

		versions = append(versions, login.About.Value.VSphereVersion())
	}

	return Saw(slices.MinFunc(versions, profiles.VSphereVersion.Compare))
}
