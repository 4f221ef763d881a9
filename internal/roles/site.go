package roles

import (
	"cmp"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// cluster is what is known of the cluster, across its vCenters.
type cluster struct {
	*evidence.Evidence

	demand      Demand
	fileVolumes bool
	sites       []*site
}

// site is one vCenter, as the drivers' accounts see it.
type site struct {
	cluster *cluster
	logins  []*evidence.Login
	// witness is the login that sees the most. One account may have a role already while the other has none.
	witness *evidence.Login
	// machines are the nodes whose VMs are here.
	machines []evidence.Machine
	// indexes holds the results of byPath, by type.
	indexes map[string]map[string][]evidence.Ref

	result *VCenter
}

func newCluster(cfg *config.Config, e *evidence.Evidence, options Options) *cluster {
	c := &cluster{
		Evidence:    e,
		demand:      wholeDemand(cfg, e),
		fileVolumes: options.FileVolumes || hasFileVolumes(cfg, e),
	}

	for _, login := range e.Logins {
		s := c.siteAt(login.VCenter)
		s.logins = append(s.logins, login)
		s.hear(login)
	}

	return c
}

// siteAt adds the site if it is new.
func (c *cluster) siteAt(vc evidence.VCenter) *site {
	for _, s := range c.sites {
		if s.result.Address == vc.Address() {
			return s
		}
	}

	s := &site{
		cluster: c,
		indexes: map[string]map[string][]evidence.Ref{},
		result:  &VCenter{Server: vc.Server, Address: vc.Address()},
	}
	c.sites = append(c.sites, s)

	return s
}

// hear makes a login the witness if it sees more VMs than the present one, or as many VMs and more of the inventory.
func (s *site) hear(login *evidence.Login) {
	machines := evidence.Machines(s.cluster.Cluster.Nodes.Value, []*evidence.Login{login})
	machines = slices.DeleteFunc(machines, func(m evidence.Machine) bool { return !m.Listed || m.VM.Unavailable })

	seesMore := s.witness == nil || cmp.Or(
		cmp.Compare(len(machines), len(s.machines)),
		cmp.Compare(len(login.Inventory.Value.Entities), len(s.inventory().Entities)),
	) > 0

	if seesMore {
		s.witness, s.machines = login, machines
	}
}

func (s *site) inventory() evidence.Inventory { return s.witness.Inventory.Value }

// pathOf returns an object's inventory path, or "" unless the object and all above it were seen.
func (s *site) pathOf(ref evidence.Ref) string {
	inventory := s.inventory()

	ancestry := inventory.Ancestry(ref)
	if len(ancestry) == 0 || inventory.Entities[ancestry[len(ancestry)-1]].Parent != inventory.Root {
		return ""
	}

	return inventory.Path(ref)
}

func (s *site) pathOfVM(vm *evidence.VM) string { return s.pathOf(vm.Folder) + "/" + vm.Name }

// byPath returns the objects of a type by their paths. Of the VMs it has only the nodes'. It keeps the result, and so
// may be called only once the witness is chosen.
func (s *site) byPath(kind string) map[string][]evidence.Ref {
	if index, isKept := s.indexes[kind]; isKept {
		return index
	}

	index := map[string][]evidence.Ref{}
	add := func(path string, ref evidence.Ref) { index[path] = append(index[path], ref) }

	if kind == evidence.TypeVM {
		for _, m := range s.machines {
			add(s.pathOfVM(m.VM), m.VM.Ref)
		}
	} else {
		for _, ref := range s.inventory().OfType(kind) {
			add(s.pathOf(ref), ref)
		}
	}

	s.indexes[kind] = index

	return index
}

// inDatacenters lists those of some objects that are in a datacenter which a driver searches.
func (s *site) inDatacenters(login *evidence.Login, refs []evidence.Ref) []evidence.Ref {
	datacenters := s.datacenterPaths(login)

	return slices.DeleteFunc(refs, func(ref evidence.Ref) bool {
		return !slices.Contains(datacenters, s.pathOf(s.inventory().DatacenterAbove(ref)))
	})
}

// whyNodesUnseen returns why the VM of some node may be here and not among the machines, or "".
func (s *site) whyNodesUnseen() string {
	nodes := s.cluster.Cluster.Nodes

	gap := cmp.Or(s.witness.Inventory.Gap(), nodes.Gap(), s.witness.VMs.Gap())
	if gap != nil {
		return gap.Cause
	}

	found := 0
	for _, other := range s.cluster.sites {
		found += len(other.machines)
	}

	switch {
	case len(nodes.Value) == 0:
		return "the cluster has no node yet"
	case found < len(nodes.Value):
		return "the account does not see the VM of every node"
	default:
		return ""
	}
}

// hasFileVolumes reports whether the settings prepare for file volumes, or the cluster has or awaits one.
func hasFileVolumes(cfg *config.Config, e *evidence.Evidence) bool {
	isForFiles := func(class config.StorageClass) bool { return class.FSType == "nfs4" || class.FSType == "nfs" }
	if len(cfg.CSI.FileVolumes.NetPermissions) > 0 || slices.ContainsFunc(cfg.StorageClasses, isForFiles) {
		return true
	}

	for id := range e.Cluster.PVsByDisk() {
		if driver.IsFileVolume(id) {
			return true
		}
	}

	return len(e.PendingFilePVCs()) > 0
}
