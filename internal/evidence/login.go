package evidence

import (
	"slices"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Login is what one account sees in one vCenter.
type Login struct {
	VCenter VCenter `json:"vcenter"`
	// Drivers are those that use the account.
	Drivers []driver.Name `json:"drivers"`
	// Live compares each driver's own config with this login. It has no entry for a driver whose config does not
	// name this vCenter.
	Live map[driver.Name]LiveLogin `json:"live,omitempty"`

	About Part[About] `json:"about,omitzero"`
	// Untrusted is set if About is missing because of vCenter's certificate.
	Untrusted *Untrusted `json:"untrusted,omitempty"`
	// Session is seen if vCenter has accepted the login, and Rejection is set if it has said no.
	Session   Part[struct{}] `json:"session,omitzero"`
	Rejection *Rejection     `json:"rejection,omitempty"`

	Inventory Part[Inventory] `json:"inventory,omitzero"`
	// VMs are those that have the UUID or the host name of a node.
	VMs Part[[]VM] `json:"vms,omitzero"`
	// UnreadableNodes is set if VMs is missing because the account may not read the VMs of these nodes.
	UnreadableNodes []string `json:"unreadableNodes,omitempty"`
	// Tags has every category. Those that a driver uses have the tag on each tagged object.
	Tags Part[map[string]map[Ref]string] `json:"tags,omitzero"`

	// AllPermissions covers every object that the account sees, and may need a role on. Only "roles" asks for it.
	AllPermissions Part[Permissions] `json:"allPermissions,omitzero"`

	// The rest is collected for the CSI driver's account.

	// Privileges lists, for each object that the driver needs, those of its privileges that the account has there.
	Privileges Part[map[Ref][]string] `json:"privileges,omitzero"`
	// Permissions covers only the objects on which a privilege is missing.
	Permissions Part[Permissions] `json:"permissions,omitzero"`
	// Policies has every storage policy. Those that a StorageClass names have their compatible datastores.
	Policies Part[map[string][]Ref] `json:"policies,omitzero"`
	// FileService lists the clusters that run it, of those on which the account has its privilege.
	FileService Part[[]Ref] `json:"fileService,omitzero"`
	// Disks are those under the cluster's ID, and those of its PVs that are under another.
	Disks Part[[]Disk] `json:"disks,omitzero"`

	// The rest is collected only where there is a reason to, and not before an install.

	// Datastores are read if the driver has a PV, or a Failure.
	Datastores Part[[]Datastore] `json:"datastores,omitzero"`
	// Holders has only the disks that have a Failure, or have the cluster's ID and no PV.
	Holders Part[DiskHolders] `json:"holders,omitzero"`
	// Search is for the disks that have a Failure, or have a PV and are registered nowhere.
	Search Part[DiskSearch] `json:"search,omitzero"`
}

// DiskSearch is what the datastores themselves say of some disks. Cloud Native Storage can be wrong about them.
type DiskSearch struct {
	// Found has the datastore of each disk that was looked for. It is "" for one that no searched datastore has.
	Found map[string]Ref `json:"found,omitempty"`
	// Unsearched names the datastores that were inaccessible, or have refused.
	Unsearched []string `json:"unsearched,omitempty"`
}

// LiveLogin is the outcome of comparing a driver's own login and trust with those that were checked.
type LiveLogin struct {
	HasPassword  bool `json:"hasPassword,omitempty"`
	SamePassword bool `json:"samePassword,omitempty"`
	SameTrust    bool `json:"sameTrust,omitempty"`
	// WrongThumbprint and WrongCA are true if the driver has one that does not fit vCenter's certificate.
	WrongThumbprint bool `json:"wrongThumbprint,omitempty"`
	WrongCA         bool `json:"wrongCA,omitempty"`
}

// About is what a vCenter shows before a login.
type About struct {
	facts.VCenter

	// Windows is true for vCenter on Windows, which has no Cloud Native Storage.
	Windows bool `json:"windows,omitempty"`
	// Thumbprint, Expires and PubliclyTrusted describe its certificate.
	Thumbprint      string    `json:"thumbprint"`
	Expires         time.Time `json:"expires"`
	PubliclyTrusted bool      `json:"publiclyTrusted,omitempty"`
}

// VSphereVersion returns the vCenter's version.
func (a About) VSphereVersion() profiles.VSphereVersion {
	version, _ := profiles.ParseVSphereVersion(a.Version) // it was written from a parsed one

	return version
}

// Untrusted says more of a certificate that could not be verified.
type Untrusted struct {
	// Expired is true if no setting but insecure would make the drivers accept it.
	Expired bool `json:"expired,omitempty"`
}

// Rejection says more of a login that vCenter has refused.
type Rejection struct {
	Reason string `json:"reason"`
	// NoRole is true if the password is right, but the account has no permission in vCenter.
	NoRole bool `json:"noRole,omitempty"`
	// Untried is true if vCenter has not seen the password, but has accepted another from other clusters of a fleet.
	Untried bool `json:"untried,omitempty"`
	// PaddedPassword is true if the password starts or ends with white space.
	PaddedPassword bool `json:"paddedPassword,omitempty"`
}

// Permissions is what a new permission for the account must preserve. vCenter counts only the nearest permission of a
// user, so a new one takes the place of whatever the account has on that object.
type Permissions struct {
	// Roles has the privileges of each of vCenter's roles, by name.
	Roles map[string][]string `json:"roles,omitempty"`
	// On has an entry for each object that was asked about.
	On map[Ref]Access `json:"on,omitempty"`
}

// Access is what the account has on one object.
type Access struct {
	Privileges []string `json:"privileges,omitempty"`
	// Propagates is true if the privileges come from a permission on this very object that reaches those below it.
	Propagates bool `json:"propagates,omitempty"`
	// HasPermissions is true if anyone has a permission on this very object, which may hide one that is set above it.
	HasPermissions bool `json:"hasPermissions,omitempty"`
}

// Disk is a volume as Cloud Native Storage knows it.
type Disk struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// ClusterIDs are the clusters that it is registered under.
	ClusterIDs   []string `json:"clusterIDs,omitempty"`
	DatastoreURL string   `json:"datastoreURL,omitempty"`
	Bytes        int64    `json:"bytes,omitempty"`
	// PVC is the one that a syncer has last noted on it, as "namespace/name".
	PVC string `json:"pvc,omitempty"`
	// Path is "[datastore] folder/name.vmdk", or a file share's NFS address. An older vCenter gives none for a disk.
	Path string `json:"path,omitempty"`
	// PolicyID is that of its storage policy, and Compliance vCenter's word for how it fits, such as "nonCompliant".
	PolicyID   string `json:"policyID,omitempty"`
	Compliance string `json:"compliance,omitempty"`
	// Health is "green", "yellow", "red" or "unknown". vCenter 6.7U3 gives none.
	Health string `json:"health,omitempty"`
	// Accessibility is that of its datastore, such as "accessible" or "notAccessible".
	Accessibility string `json:"accessibility,omitempty"`
}

// IsInaccessible reports whether vCenter says that a disk cannot be used.
func (d Disk) IsInaccessible() bool { return d.Health == "red" || d.Accessibility == "notAccessible" }

// Lacks lists the privileges of a role that the account does not have on an object.
func (l *Login) Lacks(on Ref, role driver.VCenterRole) []string {
	return slices.DeleteFunc(slices.Clone(role.Privileges), func(privilege string) bool {
		return slices.Contains(l.Privileges.Value[on], privilege)
	})
}

// HasRole reports whether the account has all of a role's privileges on an object.
func (l *Login) HasRole(on Ref, role driver.VCenterRole) bool { return len(l.Lacks(on, role)) == 0 }

// MissingDatacenters lists the configured datacenters that the account does not find.
func (l *Login) MissingDatacenters() []string {
	return slices.DeleteFunc(slices.Clone(l.VCenter.Datacenters), func(name string) bool {
		_, found := l.Inventory.Value.FindDatacenter(name)

		return found
	})
}
