package doctor

import (
	"maps"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// zone is a set of nodes that must share a datastore. Without topology, that is all nodes of a vCenter.
type zone struct {
	// name is empty without topology.
	name  string
	login *evidence.Login
	// hosts are those that run the nodes, and shared the datastores that all of them mount.
	hosts  map[evidence.Ref]bool
	shared []evidence.Ref
}

func (z *zone) inventory() evidence.Inventory { return z.login.Inventory.Value }

// zones divides the nodes of the CSI driver, and records what is missing.
func (v *view) zones(r *recorder) []*zone {
	machines := v.storageMachines(r)

	for _, m := range machines {
		if !m.Login.Inventory.Value.Readable(m.VM.Host) {
			r.cannotTell("the account may not read the host of a node").advise("follow the fix of the check privileges")
		}
	}

	return v.zonesOf(r, machines)
}

// zonesOf passes over the machines whose host cannot be read.
func (v *view) zonesOf(r *recorder, machines []evidence.Machine) []*zone {
	if !r.sees(v.csi.Settings.Gap()) {
		return nil
	}

	var all []*zone

	for _, m := range machines {
		if !m.Login.Inventory.Value.Readable(m.VM.Host) {
			continue
		}

		name, isKnown := v.zoneName(r, m)
		if !isKnown {
			continue
		}

		i := slices.IndexFunc(all, func(z *zone) bool { return z.name == name && z.login == m.Login })
		if i < 0 {
			i = len(all)
			all = append(all, &zone{name: name, login: m.Login, hosts: map[evidence.Ref]bool{}})
		}

		all[i].hosts[m.VM.Host] = true
	}

	for _, z := range all {
		z.shared = z.inventory().SharedDatastores(slices.Sorted(maps.Keys(z.hosts)))
	}

	return all
}

func (v *view) zoneName(r *recorder, m evidence.Machine) (string, bool) {
	if len(v.csi.Categories()) == 0 {
		return "", true
	}

	if !r.sees(m.Login.Tags.Gap()) {
		return "", false
	}

	tags, found := m.Tags(v.csi)
	if !found {
		r.cannotTell("the zone of some node is not known").advise("See the check topology-tags.")
	}

	return strings.Join(tags, "/"), found
}
