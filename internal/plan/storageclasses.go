package plan

import (
	"cmp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/facts"
)

func (c *Choice) builtinClassName() string {
	return cmp.Or(c.Config.CSI.BuiltinClass.Name, "vsphere-csi")
}

// chooseBuiltinClass decides about the StorageClass that exists when none is configured.
func (c *Choice) chooseBuiltinClass(cluster facts.Cluster) {
	class, name := &c.Config.CSI.BuiltinClass, c.builtinClassName()
	if len(c.Config.StorageClasses) > 0 || !ptr.Deref(class.Enabled, true) {
		return
	}

	exists := slices.Contains(cluster.DriverClasses, name)
	if exists && slices.Contains(cluster.ForeignClasses, name) {
		class.Enabled = new(false)
		c.explain("built-in class", "left out", "the driver already has a StorageClass %s, which stays as it is", name)

		return
	}

	if class.Default != nil {
		return
	}

	isDefault, why := shouldBeDefault(name, cluster)
	class.Default = &isDefault

	choice := name
	if !isDefault {
		choice = "not " + name
	}

	c.explain("default class", choice, "%s", why)
}

// shouldBeDefault makes the built-in StorageClass the default if the cluster has no other. Once it exists it stays as
// it is, so that no later run moves the default.
func shouldBeDefault(name string, cluster facts.Cluster) (isDefault bool, why string) {
	switch {
	case slices.Contains(cluster.DriverClasses, name):
		return slices.Contains(cluster.DefaultClasses, name), "as it is in the cluster"
	case len(cluster.DefaultClasses) > 0:
		return false, "the cluster has " + strings.Join(cluster.DefaultClasses, ", ")
	default:
		return true, "the cluster has no other"
	}
}

// warnOfSecondDefault speaks up if a configured default StorageClass would not be the only one.
func (c *Choice) warnOfSecondDefault(cluster facts.Cluster) {
	isOurs := func(name string) bool {
		isBuiltin := name == c.builtinClassName() && !slices.Contains(cluster.ForeignClasses, name)
		hasName := func(class config.StorageClass) bool { return class.Name == name }

		return isBuiltin || slices.ContainsFunc(c.Config.StorageClasses, hasName)
	}
	others := slices.DeleteFunc(slices.Clone(cluster.DefaultClasses), isOurs)

	for _, class := range c.Config.StorageClasses {
		if class.Default && len(others) > 0 {
			c.warn("%s is a default StorageClass too; to make %s the only one, run:\n"+
				"  kubectl annotate storageclass %s %s-",
				strings.Join(others, ", "), class.Name, shellescape.QuoteCommand(others), facts.DefaultClassAnnotation)
		}
	}
}
