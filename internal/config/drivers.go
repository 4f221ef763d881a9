package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

// Section returns the keys that a driver has in common with the other.
func (c *Config) Section(d driver.Name) *Common {
	if d == driver.CPI {
		return &c.CPI.Common
	}
	return &c.CSI.Common
}

// Enabled lists the drivers to install, in order.
func (c *Config) Enabled() []driver.Name {
	return slices.DeleteFunc(driver.All(), func(d driver.Name) bool { return !c.Installs(d) })
}

// Installs reports whether a driver is enabled.
func (c *Config) Installs(d driver.Name) bool { return ptr.Deref(c.Section(d).Enabled, true) }

// PinnedVersion returns the version that the user chose for a driver, by key or by image tag, or "".
func (c *Config) PinnedVersion(d driver.Name) string {
	return cmp.Or(version.Core(c.Section(d).Version), c.TaggedVersion(d))
}

// TaggedVersion returns the version that a driver's configured image tag shows, or "".
func (c *Config) TaggedVersion(d driver.Name) string {
	tag := c.Images.Driver.Tag
	if d == driver.CPI {
		tag = c.Images.CPI.Tag
	}
	return version.OfTag(tag)
}

// AccountOf returns the account that a driver uses, and its key below the vCenter's: "", ".cpi" or ".csi".
func (v *VCenter) AccountOf(d driver.Name) (account *Account, key string) {
	own := v.CSI
	if d == driver.CPI {
		own = v.CPI
	}
	if own != nil && *own != (Account{}) {
		return own, "." + string(d)
	}
	return &v.Account, ""
}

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

// Clone returns a deep copy.
func (c *Config) Clone() *Config {
	clone := &Config{origin: c.origin}
	convert(c, clone)
	return clone
}

// Values returns the configuration as Helm takes it.
func (c *Config) Values() map[string]any {
	var values map[string]any
	convert(c, &values)
	return values
}

// FromValues reads the values of a Helm release of one of our charts.
func FromValues(name string, values map[string]any) (*Config, error) {
	text, err := json.Marshal(values)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return Load([]File{{Name: name, Data: text}}, nil)
}

// Config has only JSON's own types, so a failure here is a bug.
func convert[T any](c *Config, into *T) {
	text, err := json.Marshal(c)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		panic(err)
	}
}
