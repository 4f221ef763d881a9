package config

import (
	"cmp"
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

// PinnedVersions has the PinnedVersion of each driver that has one.
func (c *Config) PinnedVersions() map[driver.Name]string {
	pinned := map[driver.Name]string{}

	for _, d := range c.Enabled() {
		if v := c.PinnedVersion(d); v != "" {
			pinned[d] = v
		}
	}

	return pinned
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
