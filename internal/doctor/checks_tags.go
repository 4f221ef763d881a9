package doctor

import (
	"maps"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

func topologyTagsCheck() Check {
	return Check{
		ID:     "topology-tags",
		Title:  "every node has a tag of each topology category",
		Idle:   "no node needs topology tags",
		Errors: []string{"does not match any tags", "does not have labels for the following categories"},
		Cause: "A node's host has no tag of a configured category, nor has its cluster or datacenter. " +
			"The CPI also looks upwards from the VM's pool and from the VM, but needs region and zone in the same " +
			"chain. Upstream's CPI chart configures categories by default.",
		Fix:   remedy("Attach the tags, or remove topology."),
		Stage: Blocks,
		run:   checkTopologyTags,
	}
}

func checkTopologyTags(v *view, r *recorder) {
	for _, d := range v.drivers(r) {
		if !r.sees(d.Settings.Gap()) {
			continue
		}

		checked, live := d.Categories(), d.MountedSettings().CategoriesOf(d.Name)

		if v.isLive(d) && r.sees(d.Mounted.Gap()) && len(live) > 0 && !slices.Equal(checked, live) {
			r.cannotTell("the live %s uses the tag categories %s, which vsphere.yaml does not",
				d.Name.Noun(), problem.FirstFew(live)).
				advise("To check those, run doctor where there is no vsphere.yaml.")
		}

		if len(checked) == 0 {
			continue
		}

		for _, m := range v.servedMachines(r, d) {
			if r.sees(m.Login.Tags.Gap()) {
				checkTags(r, m, d)
			}
		}

		if d.Name == driver.CSI && version.AtLeast(d.Version, driver.CSIFindsHostsByTag) {
			v.checkTaggedObjects(r, checked)
		}
	}
}

// checkTaggedObjects looks for a node's tag on an object in which the CSI driver cannot look for hosts.
func (v *view) checkTaggedObjects(r *recorder, categories []string) {
	withHosts := []string{
		evidence.TypeDatacenter, evidence.TypeFolder, evidence.TypeCluster, evidence.TypeStandalone, evidence.TypeHost,
	}

	for _, login := range v.LoginsOf(driver.CSI) {
		for _, category := range categories {
			tags := login.Tags.Value[category]

			for _, ref := range slices.Sorted(maps.Keys(tags)) {
				isOfNode := func(m evidence.Machine) bool {
					return m.VM != nil && m.Login == login && m.HostTag(category) == tags[ref]
				}

				if !slices.Contains(withHosts, ref.Type()) && slices.ContainsFunc(v.machinesOf[driver.CSI], isOfNode) {
					r.warn(entitySubject(ref.Type(), login, ref), "it has the tag %s of %s, on which the CSI driver "+
						"fails to make volumes there", quoted(tags[ref]), quoted(category)).
						of(driver.CSI).
						advise("Unless something else needs it there, detach it with govc, logged in to %s:",
							login.VCenter.Server).
						run(govc(login.VCenter.Address(), "tags.detach", "-c", category, tags[ref], string(ref)))
				}
			}
		}
	}
}

func checkTags(r *recorder, m evidence.Machine, d *evidence.Driver) {
	r.judged()

	if _, found := m.Tags(d); found {
		return
	}

	login, live := m.Login, d.MountedSettings().CategoriesOf(d.Name)

	for _, category := range d.Categories() {
		_, exists := login.Tags.Value[category]
		liveNeedsIt := slices.Contains(live, category) || d.Mounted.Value == nil

		switch {
		case !exists:
			about := subject{
				text:   "category " + quoted(category),
				object: &evidence.Object{Kind: "Category", Name: category},
			}

			r.fail(about, "%s has no such tag category; those that %s can see are: %s",
				login.VCenter.Server, login.VCenter.Username,
				problem.FirstFew(slices.Sorted(maps.Keys(login.Tags.Value)))).
				stoppingIf(d.Name, liveNeedsIt).
				advise("Correct the name, or remove topology. Or create it, with govc logged in to %s:",
					login.VCenter.Server).
				run(govc(login.VCenter.Address(), "tags.category.create", category))
		case m.HostTag(category) == "":
			reportUntagged(r, m, d, category).stoppingIf(d.Name, liveNeedsIt)
		}
	}
}

func reportUntagged(r *recorder, m evidence.Machine, d *evidence.Driver, category string) *Finding {
	inventory := m.Login.Inventory.Value

	host := string(m.VM.Host)
	if inventory.Visible(m.VM.Host) {
		host = inventory.Path(m.VM.Host)
	}

	note := ""
	if m.Login.NearestTag(slices.Concat(m.TagChains(d.Name)...), category) != "" {
		note = "; one on the VM, its folder or its pool counts only if region and zone are both in that chain"
	}

	f := r.fail(nodeSubject(m.Node.Name), "neither its host %s nor anything above that has a tag of %s%s",
		host, quoted(category), note)
	f.pattern = category + note

	return f.advise("Attach one of the category's tags to %s, or to its cluster or datacenter. "+
		"This lists the tags:", host).
		run(govc(m.Login.VCenter.Address(), "tags.ls", "-c", category).marked(harmless))
}
