package driver

// VCenterRole is a role that the CSI driver's account needs in vCenter.
type VCenterRole struct {
	Name       string
	Privileges []string
	// On says where to grant it.
	On string
}

// RootRole lets the driver find its disks and the storage policies.
func RootRole() VCenterRole {
	return VCenterRole{
		Name:       "CNS-SEARCH-AND-SPBM",
		Privileges: []string{"Cns.Searchable", "StorageProfile.View"},
		On:         "vCenter's root",
	}
}

// VMRole lets the driver attach disks.
func VMRole() VCenterRole {
	return VCenterRole{
		Name:       "CNS-VM",
		Privileges: []string{"VirtualMachine.Config.AddExistingDisk", "VirtualMachine.Config.AddRemoveDevice"},
		On:         "every node's VM, or their folder",
	}
}

// DatastoreRole lets the driver create and delete disks.
func DatastoreRole() VCenterRole {
	return VCenterRole{
		Name:       "CNS-DATASTORE",
		Privileges: []string{"Datastore.FileManagement"},
		On:         "each datastore that is to hold volumes",
	}
}

// FileServiceRole lets the driver create file volumes.
func FileServiceRole() VCenterRole {
	return VCenterRole{
		Name:       "CNS-HOST-CONFIG-STORAGE",
		Privileges: []string{"Host.Config.Storage"},
		On:         "the vSAN cluster, for file volumes only",
	}
}

// VCenterRoles lists the roles to create.
func VCenterRoles() []VCenterRole {
	return []VCenterRole{RootRole(), VMRole(), DatastoreRole(), FileServiceRole()}
}
