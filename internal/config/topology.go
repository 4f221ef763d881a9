package config

import (
	"cmp"
	"slices"
)

// AllCategories lists the tag categories that the CSI driver is given.
func (t Topology) AllCategories() []string {
	var all []string

	for _, category := range append([]string{t.Region, t.Zone}, t.Categories...) {
		if category != "" && !slices.Contains(all, category) {
			all = append(all, category)
		}
	}

	return all
}

// UsualTopologyKey is the CSI driver's node label for a category that has no key of its own.
func UsualTopologyKey(category string) string { return "topology.csi.vmware.com/" + category }

// Keys returns the CSI driver's node labels, sorted.
func (t Topology) Keys() []string {
	var keys []string
	for _, category := range t.AllCategories() {
		keys = append(keys, cmp.Or(t.Labels[category], UsualTopologyKey(category)))
	}

	slices.Sort(keys)

	return keys
}
