package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// mostReplicas bounds the CSI controllers that detection chooses.
const mostReplicas = 3

// explainSettings corrects the profile's reasons where the user has decided otherwise.
func (c *Choice) explainSettings() {
	cfg := c.Config

	for _, d := range driver.All() {
		if !cfg.Installs(d) {
			c.explain(d.Title(), "left out", "%s.enabled is false; one that runs stays as it is", d)
		}
	}

	if !ptr.Deref(cfg.CSI.Resizer.Enabled, true) {
		c.explain("resizer", "off", "csi.resizer.enabled is false")
	}

	if !ptr.Deref(cfg.CSI.Snapshots.Enabled, true) {
		c.explain("snapshotter", "off", "csi.snapshots.enabled is false")
	}

	dist, err := profiles.FindDistribution(c.Profile.Distribution)
	if err == nil && cfg.CPI.NodeDeletion == nil && !dist.NodeDeletion {
		c.explain("node deletion", "off", "%s nodes often have a providerID that matches no VM", dist.Title)
	}

	if cfg.Installs(driver.CSI) && cfg.CSI.ExistingSecret != "" && hasSettingsForSecret(cfg.CSI) {
		c.warn("network permissions and snapshot limits have no effect beside csi.existingSecret; "+
			"write them in the Secret %s", cfg.CSI.ExistingSecret)
	}

	for _, vc := range cfg.VCenters {
		if vc.Insecure {
			c.warn("the certificate of %s is not verified (insecure: true); set ca or thumbprint instead", vc.Server)
		}
	}
}

// hasSettingsForSecret reports whether a key is set whose only effect is on the CSI driver's config file.
func hasSettingsForSecret(csi config.CSI) bool {
	limits := csi.Snapshots
	hasLimit := limits.MaxPerVolume > 0 || limits.MaxPerVSANVolume > 0 || limits.MaxPerVVolVolume > 0

	return hasLimit || len(csi.FileVolumes.NetPermissions) > 0
}

// useCluster improves on the defaults that a chart, which cannot see the cluster, must assume.
func (c *Choice) useCluster(cluster facts.Cluster) {
	cfg, csi := c.Config, &c.Config.CSI

	if cluster.ControlPlaneNodes == 0 && cfg.ControlPlaneOnly == nil {
		cfg.ControlPlaneOnly = new(false)
		c.explain("placement", "any node", "no node has a control-plane label")
	}

	if cluster.CISProfile {
		c.explain("Pod Security", "privileged",
			"the CIS profile restricts every namespace but kube-system, so a new one is labelled")
	}

	if !cfg.Installs(driver.CSI) {
		return
	}

	if csi.Controller.Replicas == 0 {
		csi.Controller.Replicas = min(max(cluster.ControlPlaneNodes, 1), mostReplicas)
		c.explain("CSI replicas", strconv.Itoa(csi.Controller.Replicas), "one for each control-plane node, up to three")
	}

	if csi.KubeletDir == "" && cluster.KubeletDir != "" {
		csi.KubeletDir = cluster.KubeletDir
		c.explain("kubelet directory", cluster.KubeletDir,
			"the nodes' settings or the live node plugin have it; csi.kubeletDir overrides that")
	}

	if csi.SELinux == nil && cluster.SELinux {
		csi.SELinux = new(true)
		c.explain("SELinux", "on", "the nodes run with SELinux support")
	}

	c.chooseBuiltinClass(cluster)
	c.warnOfSecondDefault(cluster)

	if ptr.Deref(csi.Snapshots.Enabled, false) && !cluster.SnapshotAPI {
		how, commands := driver.SnapshotSupport(c.Profile.Distribution, c.Profile.CSI.Version)
		c.warn("the cluster has no snapshot CRDs. %s", strings.Join(append([]string{how}, commands...), "\n  "))
	}
}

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

	// Once the StorageClass exists it stays as it is, so that no later run moves the default.
	isDefault, why := true, "the cluster has no other"

	switch {
	case exists:
		isDefault, why = slices.Contains(cluster.DefaultClasses, name), "as it is in the cluster"
	case len(cluster.DefaultClasses) > 0:
		isDefault, why = false, "the cluster has "+strings.Join(cluster.DefaultClasses, ", ")
	}

	class.Default = &isDefault

	choice := name
	if !isDefault {
		choice = "not " + name
	}

	c.explain("default class", choice, "%s", why)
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
			c.warn("%s is a default StorageClass too; to make %s the only one, run:\n  kubectl annotate storageclass %s %s-",
				strings.Join(others, ", "), class.Name, strings.Join(others, " "), facts.DefaultClassAnnotation)
		}
	}
}

// useLiveCSI keeps the cluster ID of a driver that is already there.
func (c *Choice) useLiveCSI(live facts.Live) {
	cfg := c.Config
	if !cfg.Installs(driver.CSI) {
		return
	}

	if cfg.ClusterID == "" && live.ClusterID != "" {
		cfg.ClusterID = live.ClusterID
		c.explain("cluster ID", live.ClusterID, "the live driver has it")
	}

	if cfg.CSI.GeneratedClusterID == nil && live.GeneratedClusterID {
		cfg.CSI.GeneratedClusterID = new(true)
		c.explain("cluster ID", "generated", "it stays in the ConfigMap %s, beside which a configured one is fatal",
			driver.ClusterIDConfigMap)
	}
}
