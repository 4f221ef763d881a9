package plan

import (
	"strconv"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// maxReplicas bounds the CSI controllers that detection chooses.
const maxReplicas = 3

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
		c.warn("network permissions, snapshot limits and csi.migration have no effect beside csi.existingSecret; "+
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

	return hasLimit || len(csi.FileVolumes.NetPermissions) > 0 || csi.Migration.DatastoreURL != ""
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
		csi.Controller.Replicas = min(max(cluster.ControlPlaneNodes, 1), maxReplicas)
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
}

// assumptionsOf lists what useCluster would have chosen, and the user has left open.
func assumptionsOf(cfg *config.Config) []string {
	if !cfg.Installs(driver.CSI) {
		return nil
	}

	var assumed []string

	if cfg.CSI.Controller.Replicas == 0 {
		assumed = append(assumed,
			"one controller replica; with three control-plane nodes, set csi.controller.replicas to 3")
	}

	builtin := cfg.CSI.BuiltinClass

	hasBuiltinClass := len(cfg.StorageClasses) == 0 && ptr.Deref(builtin.Enabled, true)
	if hasBuiltinClass && builtin.Default == nil {
		assumed = append(assumed,
			"no default StorageClass; for PVCs that name none, set csi.builtinClass.default to true")
	}

	return assumed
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
