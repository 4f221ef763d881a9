package doctor

import (
	"maps"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// upwardsFrom lists an object and all above it.
func (l *Login) upwardsFrom(ref vcenter.Ref) []vcenter.Ref {
	return append(l.Inventory.Value.Ancestry(ref), l.Inventory.Value.Root)
}

// tagChains lists where a driver looks for tags. It must find all categories in one chain.
func (m machine) tagChains(d driver.Name) [][]vcenter.Ref {
	host := m.login.upwardsFrom(m.vm.Host)
	if d == driver.CSI {
		return [][]vcenter.Ref{host}
	}

	folders := append([]vcenter.Ref{m.vm.Ref}, m.login.upwardsFrom(m.vm.Folder)...)
	return [][]vcenter.Ref{host, m.login.upwardsFrom(m.vm.Pool), folders}
}

// tagIn returns the nearest tag of a category, or "".
func (l *Login) tagIn(chain []vcenter.Ref, category string) string {
	for _, place := range chain {
		if tag := l.Tags.Value[category][place]; tag != "" {
			return tag
		}
	}
	return ""
}

// hostTag returns the tag of a category that the CSI driver finds for a machine, or "".
func (m machine) hostTag(category string) string {
	return m.login.tagIn(m.login.upwardsFrom(m.vm.Host), category)
}

func checkTopologyTags(e *Evidence, r *report) {
	for d := range e.drivers() {
		if len(d.categories()) == 0 {
			continue
		}

		for _, m := range e.machines(r, d.Name) {
			needsTags := d.Name == driver.CPI || e.hasNodePlugin(m.node)
			if m.listed() && needsTags && r.sees(m.login.Tags.Err) {
				m.checkTags(r, d)
			}
		}
	}
}

func (m machine) checkTags(r *report, d *Driver) {
	l, chains := m.login, m.tagChains(d.Name)
	complete := func(chain []vcenter.Ref) bool {
		missing := func(category string) bool { return l.tagIn(chain, category) == "" }
		return !slices.ContainsFunc(d.categories(), missing)
	}
	if slices.ContainsFunc(chains, complete) {
		return
	}

	host := m.vm.Host.String()
	if _, visible := l.Inventory.Value.Entities[m.vm.Host]; visible {
		host = l.Inventory.Value.Path(m.vm.Host)
	}

	for _, category := range d.categories() {
		if _, known := l.Tags.Value[category]; !known {
			r.fail("category "+quote(category), "%s has no such tag category; those that %s can see are: %s",
				l.Target.Server, l.Account.Username, Some(slices.Sorted(maps.Keys(l.Tags.Value)))).stopping(d.Name).
				fix("Correct the name, remove topology, or run: govc tags.category.create %s", quote(category))
			continue
		}
		if m.hostTag(category) != "" {
			continue
		}

		// The category is part of the format, so that only findings about the same one are grouped.
		format := "neither its host %s nor anything above that has a tag of " +
			quote(strings.ReplaceAll(category, "%", "%%"))
		if l.tagIn(slices.Concat(chains...), category) != "" {
			format += "; one on the VM, its folder or its pool counts only if region and zone are both in that chain"
		}
		r.fail(m.subject(), format, host).stopping(d.Name).
			fix("govc tags.attach -c %s TAG %s", quote(category), quote(host))
	}
}
