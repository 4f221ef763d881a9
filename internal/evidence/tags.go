package evidence

import (
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// Tags returns the tag of each category that a driver finds for a machine. All must be in one chain.
func (m Machine) Tags(d *Driver) ([]string, bool) {
	for _, chain := range m.TagChains(d.Name) {
		var tags []string
		for _, category := range d.Categories() {
			tags = append(tags, m.Login.NearestTag(chain, category))
		}

		if !slices.Contains(tags, "") {
			return tags, true
		}
	}

	return nil, false
}

// TagChains lists where a driver looks for tags, in its order.
func (m Machine) TagChains(name driver.Name) [][]Ref {
	host := m.Login.upwardsFrom(m.VM.Host)
	if name == driver.CSI {
		return [][]Ref{host}
	}

	folders := append([]Ref{m.VM.Ref}, m.Login.upwardsFrom(m.VM.Folder)...)

	return [][]Ref{host, m.Login.upwardsFrom(m.VM.Pool), folders}
}

// HostTag returns the tag of a category that is on a machine's host or above it, or "".
func (m Machine) HostTag(category string) string {
	return m.Login.NearestTag(m.Login.upwardsFrom(m.VM.Host), category)
}

// NearestTag returns the first tag of a category in a chain, or "".
func (l *Login) NearestTag(chain []Ref, category string) string {
	for _, place := range chain {
		if tag := l.Tags.Value[category][place]; tag != "" {
			return tag
		}
	}

	return ""
}

// upwardsFrom lists an object and all above it.
func (l *Login) upwardsFrom(ref Ref) []Ref {
	return append(l.Inventory.Value.Ancestry(ref), l.Inventory.Value.Root)
}
