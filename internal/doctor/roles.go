package doctor

// Role is a vCenter role that the CSI driver's account needs.
type Role struct {
	Name       string
	Privileges []string
	// On says where to grant it.
	On string
}

var (
	rootRole      = Role{"CNS-SEARCH-AND-SPBM", []string{"Cns.Searchable", "StorageProfile.View"}, "vCenter's root"}
	vmRole        = Role{"CNS-VM", []string{"VirtualMachine.Config.AddExistingDisk", "VirtualMachine.Config.AddRemoveDevice"}, "every node's VM, or their folder"}
	datastoreRole = Role{"CNS-DATASTORE", []string{"Datastore.FileManagement"}, "each datastore that is to hold volumes"}
	fileRole      = Role{"CNS-HOST-CONFIG-STORAGE", []string{"Host.Config.Storage"}, "the vSAN cluster, for file volumes only"}
)

// Roles lists the vCenter roles to create.
func Roles() []Role { return []Role{rootRole, vmRole, datastoreRole, fileRole} }

func neededPrivileges() (all []string) {
	for _, role := range Roles() {
		all = append(all, role.Privileges...)
	}
	return all
}
