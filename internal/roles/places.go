package roles

import (
	"cmp"
	"path"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

const rootPath = "/"

// unseen declares a variable for the objects of a type, and returns the grant on them.
func (s *site) unseen(kind, name, meaning, reason string) Grant {
	variable := Variable{Name: variablePrefix + name, IsList: true, Meaning: meaning, Reason: reason}
	hasChildren := kind == evidence.TypeDatacenter || kind == evidence.TypeFolder

	return Grant{Type: kind, Variable: s.result.declare(variable), Propagate: hasChildren}
}

// datacenterPaths lists those that a driver searches. One that was not seen is named as in the settings.
func (s *site) datacenterPaths(login *evidence.Login) []string {
	names := login.VCenter.Datacenters
	if len(names) == 0 {
		names = s.inventory().DatacenterNames()
	}

	var paths []string

	for _, name := range names {
		ref, _ := s.inventory().FindDatacenter(name)

		if strings.Contains(name, "/") {
			name = path.Join(rootPath, name)
		}

		paths = append(paths, cmp.Or(s.pathOf(ref), name))
	}

	return paths
}

func (s *site) datacenters(login *evidence.Login) []Grant {
	var grants []Grant
	for _, datacenter := range s.datacenterPaths(login) {
		grants = append(grants, Grant{Type: evidence.TypeDatacenter, Path: datacenter, Propagate: true})
	}

	if len(grants) == 0 {
		const meaning = "The datacenters that hold the nodes, such as /DC1."

		return []Grant{s.unseen(evidence.TypeDatacenter, "DATACENTERS", meaning, "the settings name none")}
	}

	return grants
}

// aboveDatacenters is empty for a driver that reads no tags.
func (s *site) aboveDatacenters(name driver.Name, login *evidence.Login) []Grant {
	if len(s.cluster.Driver(name).Categories()) == 0 {
		return nil
	}

	s.result.note("The drivers read vCenter's tags. Permissions on tags and their categories are not set here.")

	var grants []Grant

	for _, datacenter := range s.datacenterPaths(login) {
		for folder := path.Dir(datacenter); path.IsAbs(folder) && folder != rootPath; folder = path.Dir(folder) {
			grants = append(grants, Grant{Type: evidence.TypeFolder, Path: folder})
		}
	}

	return append(grants, Grant{Type: evidence.TypeFolder, Path: rootPath})
}

// nodeVMs prefers the VMs' folders, which also cover the nodes that are added later.
func (s *site) nodeVMs(login *evidence.Login) []Grant {
	var folders, vms []Grant

	reason := s.whyNodesUnseen()

	for _, m := range s.machines {
		folder := s.pathOf(m.VM.Folder)
		vm := Grant{Type: evidence.TypeVM, Path: s.pathOfVM(m.VM)}

		switch {
		case folder == "":
			reason = cmp.Or(reason, "the account does not see the folder of every node's VM")
		case s.inventory().Entities[m.VM.Folder].Parent.Type() == evidence.TypeDatacenter:
			s.result.note("Each node in %s gets its own permission, since one on that folder would reach every VM of "+
				"the datacenter. New nodes will lack it, unless you give the nodes a folder of their own.", folder)

			vms = append(vms, vm)
		default:
			folders = append(folders, Grant{Type: evidence.TypeFolder, Path: folder, Propagate: true})

			// A permission on the VM itself would hide the folder's.
			if login.AllPermissions.Value.On[m.VM.Ref].HasPermissions {
				vms = append(vms, vm)
			}
		}
	}

	if reason != "" {
		const meaning = "The folders that hold the nodes' VMs, or will, such as /DC1/vm/prod."

		folders = append(folders, s.unseen(evidence.TypeFolder, "VM_FOLDERS", meaning, reason))
	}

	return append(folders, vms...)
}

// vsanClusters is empty for a cluster without file volumes.
func (s *site) vsanClusters(login *evidence.Login) []Grant {
	if !s.cluster.fileVolumes {
		return nil
	}

	var grants []Grant
	for _, ref := range s.inDatacenters(login, s.inventory().VSANClusters()) {
		grants = append(grants, Grant{Type: evidence.TypeCluster, Path: s.pathOf(ref)})
	}

	if len(grants) > 0 {
		return grants
	}

	const meaning = "The clusters that run vSAN File Service, such as /DC1/host/vsan."

	reason := "the account sees no cluster with vSAN"
	if gap := s.witness.Inventory.Gap(); gap != nil {
		reason = gap.Cause
	}

	return []Grant{s.unseen(evidence.TypeCluster, "VSAN_CLUSTERS", meaning, reason)}
}
