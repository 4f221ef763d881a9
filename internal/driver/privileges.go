package driver

import "strings"

// VCenterRole is a role that a driver's account needs in vCenter, and where. The checks of doctor, the scripts of
// "roles" and the manual are all made from these.
type VCenterRole struct {
	Name       string
	Privileges []string
	Drivers    []Name
	On         Place
	// Purpose says what the drivers do with it.
	Purpose string
}

// Place says on which of vCenter's objects a role is needed.
type Place string

// The places.
const (
	OnDatacenters      Place = "each datacenter of the cluster, and all in it"
	OnNodeVMs          Place = "the nodes' VMs, or their folder"
	OnDatastores       Place = "each datastore that is to hold volumes"
	OnVSANClusters     Place = "the vSAN cluster, for file volumes only"
	OnRoot             Place = "vCenter's root"
	OnAboveDatacenters Place = "the folders above the datacenters, for zones only"
)

// ReadOnlyRole is built into vCenter, and ReadPrivilege is what it gives. Every other role includes it.
const (
	ReadOnlyRole  = "ReadOnly"
	ReadPrivilege = "System.Read"
)

// IsSystemPrivilege reports whether vCenter adds a privilege to every role by itself.
func IsSystemPrivilege(id string) bool { return strings.HasPrefix(id, "System.") }

// InventoryRole lets the drivers see the nodes' VMs and what is around them.
func InventoryRole() VCenterRole {
	return VCenterRole{
		Name:       ReadOnlyRole,
		Privileges: []string{ReadPrivilege},
		Drivers:    All(),
		On:         OnDatacenters,
		Purpose:    "Find each node's VM, its host and the host's datastores",
	}
}

// VMRole lets the driver attach disks.
func VMRole() VCenterRole {
	return VCenterRole{
		Name:       "CNS-VM",
		Privileges: []string{"VirtualMachine.Config.AddExistingDisk", "VirtualMachine.Config.AddRemoveDevice"},
		Drivers:    []Name{CSI},
		On:         OnNodeVMs,
		Purpose:    "Attach and detach disks",
	}
}

// DatastoreRole lets the driver create and delete disks.
func DatastoreRole() VCenterRole {
	return VCenterRole{
		Name:       "CNS-DATASTORE",
		Privileges: []string{"Datastore.FileManagement"},
		Drivers:    []Name{CSI},
		On:         OnDatastores,
		Purpose:    "Create, expand and delete disks",
	}
}

// FileServiceRole lets the driver create file volumes.
func FileServiceRole() VCenterRole {
	return VCenterRole{
		Name:       "CNS-HOST-CONFIG-STORAGE",
		Privileges: []string{"Host.Config.Storage"},
		Drivers:    []Name{CSI},
		On:         OnVSANClusters,
		Purpose:    "Create file shares",
	}
}

// RootRole lets the driver find its disks and the storage policies.
func RootRole() VCenterRole {
	return VCenterRole{
		Name:       "CNS-SEARCH-AND-SPBM",
		Privileges: []string{"Cns.Searchable", "StorageProfile.View"},
		Drivers:    []Name{CSI},
		On:         OnRoot,
		Purpose:    "List volumes and storage policies",
	}
}

// TopologyRole lets the drivers read the tags that a host inherits from outside its datacenter.
func TopologyRole() VCenterRole {
	role := InventoryRole()
	role.On, role.Purpose = OnAboveDatacenters, "Read the tags of regions and zones"

	return role
}

// VCenterRoles lists all that the drivers need, in the order in which to grant it. Any permission lets an account log
// in, and a CPI that can log in but sees no VM deletes the nodes that are NotReady. So InventoryRole comes first.
func VCenterRoles() []VCenterRole {
	return []VCenterRole{InventoryRole(), VMRole(), DatastoreRole(), FileServiceRole(), RootRole(), TopologyRole()}
}

// IsBuiltIn reports whether every vCenter has the role already.
func (r VCenterRole) IsBuiltIn() bool { return r.Name == ReadOnlyRole }

// Principal is the name of a user in vCenter, in lower case.
type Principal struct{ User, Domain string }

// ParsePrincipal reads both user@domain and DOMAIN\user.
func ParsePrincipal(name string) Principal {
	name = strings.ToLower(name)
	if domain, user, found := strings.Cut(name, `\`); found {
		return Principal{User: user, Domain: domain}
	}

	user, domain, _ := strings.Cut(name, "@")

	return Principal{User: user, Domain: domain}
}
