package doctor

import (
	"cmp"
	"iter"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
	"github.com/vsphere-install/vsphere-install/profiles"
	"github.com/vsphere-install/vsphere-install/render"
)

// Seen is something that was looked for, or the reason why it could not be seen.
type Seen[T any] struct {
	Value T
	Err   error
}

func seen[T any](value T, err error) Seen[T] { return Seen[T]{value, err} }

// Evidence is all that the checks read. It holds passwords, and is never saved.
type Evidence struct {
	Now time.Time
	// Preflight is true when an install is about to replace what runs.
	Preflight bool
	// Settings is why vsphere.yaml cannot be installed as it is.
	Settings error
	// Cluster is never nil. What could not be read is in its Unseen.
	Cluster *kube.State
	// LiveClusterID is the ID that the cluster itself shows, or "".
	LiveClusterID string
	// Drivers has an entry for each driver that runs or is planned.
	Drivers map[driver.Name]*Driver
	Logins  []*Login
	// Classes are the CSI driver's, live and planned.
	Classes []storagev1.StorageClass

	// Leases are those in kube-system.
	Leases      Seen[[]coordinationv1.Lease]
	PodSecurity map[*driver.Workload]Seen[string]
	// APIServiceIP is the address at which pods reach the API server.
	APIServiceIP Seen[string]

	// The rest is not gathered before an install.
	Running            map[*driver.Workload]*Running
	Registered         Seen[map[string]storagev1.CSINodeDriver]
	FeatureStates      Seen[*corev1.ConfigMap]
	Claims             Seen[[]corev1.PersistentVolumeClaim]
	ClaimEvents        Seen[[]corev1.Event]
	Attachments        Seen[[]storagev1.VolumeAttachment]
	Snapshots          Seen[map[string]int]
	SnapshotController Seen[bool]
	SnapshotClass      Seen[bool]
	CSIDriver          Seen[*storagev1.CSIDriver]

	// filter makes logs and events safe to quote.
	filter *redact.Filter
}

// Driver is one driver, as it runs or else as it is planned.
type Driver struct {
	Name    driver.Name
	Version string
	// Config is the file's settings if there is a file, and otherwise the live ones.
	Config *config.Config
	// Workloads are live if Runs is true and no install is about to replace them.
	Workloads []*driver.Workload
	Runs      bool
	// Mounted is the config that the driver reads, if that is not about to be rendered anew.
	Mounted Seen[*kube.Installed]
	// Secret is the live credential Secret, and Rendered the one that the file gives.
	Secret   Seen[*corev1.Secret]
	Rendered render.Object
}

// Login is what one account sees in one vCenter.
type Login struct {
	Target  config.VCenter
	Account config.Account
	Drivers []driver.Name
	Client  Seen[*vcenter.Client]
	// Err is why there was no session.
	Err       error
	Inventory Seen[*vcenter.Inventory]
	VMs       Seen[[]*vcenter.VM]
	Tags      Seen[map[string]map[vcenter.Ref]string]

	// These are gathered for the CSI driver's account.
	Privileges Seen[map[vcenter.Grant]bool]
	// Permissions is gathered only for the objects on which a privilege is missing.
	Permissions Seen[vcenter.Permissions]
	Policies    Seen[map[string][]vcenter.Ref]
	// FileService lists the clusters that run it, of those on which the account has its privilege.
	FileService Seen[[]vcenter.Ref]
	// Volumes are those under the cluster's ID, and those of its PersistentVolumes that are under another.
	Volumes Seen[[]vcenter.Volume]

	// tried is true if the password was sent.
	tried bool

	byUUID     map[string]*vcenter.VM
	byHostname map[string][]*vcenter.VM
	listed     map[vcenter.Ref]bool
}

// Running is what a live workload shows.
type Running struct {
	Pods          Seen[[]corev1.Pod]
	Events        Seen[[]corev1.Event]
	MissingMounts Seen[[]string]
	Denied        Seen[[]Right]
	Logs          []Log
}

// Log is the end of one container's log, its previous run first.
type Log struct {
	Pod, Container string
	// Healthy is true if the pod is ready.
	Healthy bool
	Lines   Seen[[]string]
}

func (e *Evidence) cpi() *Driver { return e.Drivers[driver.CPI] }
func (e *Evidence) csi() *Driver { return e.Drivers[driver.CSI] }

func (e *Evidence) unseen(part kube.Part) error { return e.Cluster.Unseen[part] }

// drivers yields the CPI, then the CSI driver.
func (e *Evidence) drivers() iter.Seq[*Driver] {
	return func(yield func(*Driver) bool) {
		for _, name := range driver.All() {
			if d := e.Drivers[name]; d != nil && !yield(d) {
				return
			}
		}
	}
}

func (e *Evidence) workloads() (all []*driver.Workload) {
	for d := range e.drivers() {
		all = append(all, d.Workloads...)
	}
	return all
}

// live lists the workloads that run.
func (e *Evidence) live() []*driver.Workload {
	return slices.DeleteFunc(e.workloads(), func(w *driver.Workload) bool { return e.Running[w] == nil })
}

func (e *Evidence) workload(role driver.Role) *driver.Workload {
	return (&kube.Installed{Workloads: e.workloads()}).Workload(role)
}

func (e *Evidence) sidecar(name string) (corev1.Container, bool) {
	if controller := e.workload(driver.RoleController); controller != nil {
		return controller.Container(name)
	}
	return corev1.Container{}, false
}

func (e *Evidence) loginsOf(d driver.Name) []*Login {
	return slices.DeleteFunc(slices.Clone(e.Logins), func(l *Login) bool { return !slices.Contains(l.Drivers, d) })
}

func (e *Evidence) distribution() profiles.Distribution {
	name := e.Cluster.Distribution
	for d := range e.drivers() {
		name = cmp.Or(d.Config.Distribution, name)
	}
	dist, _ := profiles.FindDistribution(cmp.Or(name, profiles.UnknownDistribution))
	return dist
}

const errNoVCenter = reason("no readable config names a vCenter; give a vsphere.yaml with -f")

// vsphere returns the lowest release among the vCenters.
func (e *Evidence) vsphere() (lowest profiles.VSphereVersion, err error) {
	if len(e.Logins) == 0 {
		return lowest, errNoVCenter
	}
	for i, l := range e.Logins {
		if l.Client.Err != nil {
			return lowest, l.Client.Err
		}
		if release, _ := profiles.ParseVSphereVersion(l.Client.Value.About.Version); i == 0 || release.Compare(lowest) < 0 {
			lowest = release
		}
	}
	return lowest, nil
}
