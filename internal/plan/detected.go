package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// explainSettings corrects the profile's reasons where the user has decided otherwise.
func (p *Plan) explainSettings() {
	cfg := p.Config
	for _, d := range config.Drivers() {
		if !cfg.Installs(d) {
			p.explain(d.Title(), "left out", "%s.enabled is false; one that runs stays as it is", d)
		}
	}
	if !config.Or(cfg.CSI.Resizer.Enabled, true) {
		p.explain("resizer", "off", "csi.resizer.enabled is false")
	}
	if !config.Or(cfg.CSI.Snapshots.Enabled, true) {
		p.explain("snapshotter", "off", "csi.snapshots.enabled is false")
	}
	if dist, err := profiles.FindDistribution(p.Profile.Distribution); err == nil && cfg.CPI.NodeDeletion == nil && !dist.NodeDeletion {
		p.explain("node deletion", "off", "%s nodes often have a providerID that matches no VM", dist.Title)
	}
	snapshots := cfg.CSI.Snapshots
	limits := len(cfg.CSI.FileVolumes.NetPermissions) + snapshots.MaxPerVolume + snapshots.MaxPerVSANVolume + snapshots.MaxPerVVolVolume
	if cfg.CSI.ExistingSecret != "" && cfg.Installs(config.DriverCSI) && limits > 0 {
		p.warn("network permissions and snapshot limits have no effect beside csi.existingSecret; write them in the Secret %s", cfg.CSI.ExistingSecret)
	}
	for _, vc := range cfg.VCenters {
		if vc.Insecure {
			p.warn("the certificate of %s is not verified (insecure: true); set ca or thumbprint instead", vc.Server)
		}
	}
}

// useCluster improves on the defaults that a chart, which cannot see the cluster, must assume.
func (p *Plan) useCluster(c facts.Cluster) {
	cfg, csi := p.Config, &p.Config.CSI
	if c.ControlPlaneNodes == 0 && cfg.ControlPlaneOnly == nil {
		cfg.ControlPlaneOnly = new(false)
		p.explain("placement", "any node", "no node has a control-plane label")
	}
	if c.CISProfile {
		p.explain("Pod Security", "privileged", "the CIS profile restricts every namespace but kube-system, so a new one is labelled")
	}
	if !cfg.Installs(config.DriverCSI) {
		return
	}
	if csi.Controller.Replicas == 0 {
		csi.Controller.Replicas = min(max(c.ControlPlaneNodes, 1), 3)
		p.explain("CSI replicas", strconv.Itoa(csi.Controller.Replicas), "one for each control-plane node, up to three")
	}
	if csi.KubeletDir == "" && c.KubeletDir != "" {
		csi.KubeletDir = c.KubeletDir
		p.explain("kubelet directory", c.KubeletDir, "the nodes' settings or the live node plugin have it; csi.kubeletDir overrides that")
	}
	if csi.SELinux == nil && c.SELinux {
		csi.SELinux = new(true)
		p.explain("SELinux", "on", "the nodes run with SELinux support")
	}
	builtin := cmp.Or(csi.BuiltinClass.Name, "vsphere-csi")
	taken := slices.Contains(c.ForeignClasses, builtin)
	switch class := &csi.BuiltinClass; {
	case len(cfg.StorageClasses) > 0 || !config.Or(class.Enabled, true):
	case taken && slices.Contains(c.DriverClasses, builtin):
		class.Enabled = new(false)
		p.explain("built-in class", "left out", "the driver already has a class %s, which stays as it is", builtin)
	case class.Default == nil:
		p.chooseDefaultClass(builtin, c)
	}
	for _, class := range cfg.StorageClasses {
		others := slices.DeleteFunc(slices.Clone(c.DefaultClasses), func(name string) bool {
			return name == builtin && !taken ||
				slices.ContainsFunc(cfg.StorageClasses, func(own config.StorageClass) bool { return own.Name == name })
		})
		if class.Default && len(others) > 0 {
			p.warn("%s is a default class too; to make %s the only one, run: kubectl annotate storageclass %s %s-",
				strings.Join(others, ", "), class.Name, strings.Join(others, " "), facts.DefaultClassAnnotation)
		}
	}
	if config.Or(csi.Snapshots.Enabled, false) && !c.SnapshotAPI {
		p.warn("the cluster has no snapshot CRDs; %s", SnapshotSupport(p.Profile))
	}
}

// Once the class exists it stays as it is, so that no later run moves the default.
func (p *Plan) chooseDefaultClass(name string, c facts.Cluster) {
	isDefault, why := len(c.DefaultClasses) == 0, "the cluster has no other"
	switch {
	case slices.Contains(c.DriverClasses, name):
		isDefault, why = slices.Contains(c.DefaultClasses, name), "as it is in the cluster"
	case !isDefault:
		why = "the cluster has " + strings.Join(c.DefaultClasses, ", ")
	}
	p.Config.CSI.BuiltinClass.Default = &isDefault
	p.explain("default class", map[bool]string{true: name, false: "not " + name}[isDefault], "%s", why)
}

func (p *Plan) useLiveCSI(live facts.Live) {
	cfg := p.Config
	if !cfg.Installs(config.DriverCSI) {
		return
	}
	if cfg.ClusterID == "" && live.ClusterID != "" {
		cfg.ClusterID = live.ClusterID
		p.explain("cluster ID", live.ClusterID, "the live driver has it")
	}
	if cfg.CSI.GeneratedClusterID == nil && live.GeneratedClusterID {
		cfg.CSI.GeneratedClusterID = new(true)
		p.explain("cluster ID", "generated", "it stays in the ConfigMap vsphere-csi-cluster-id, beside which a configured one is fatal")
	}
}

// SnapshotSupport says what to install where a cluster lacks the snapshot CRDs and controller.
func SnapshotSupport(profile profiles.Profile) string {
	if profile.Distribution == "rke2" {
		return `RKE2 ships them from 1.25: remove rke2-snapshot-controller and rke2-snapshot-controller-crd from "disable" in /etc/rancher/rke2/config.yaml, and restart the servers`
	}
	const source = "kubectl apply -k 'https://github.com/kubernetes-csi/external-snapshotter//"
	ref := "?ref=v" + cmp.Or(profiles.Sidecars(profile.CSI.Version)["snapshotter"], "5.0.1") + "'"
	return "install them and their controller with: " + source + "client/config/crd" + ref + " && " + source + "deploy/kubernetes/snapshot-controller" + ref
}
