package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// kubesprayClusterID is the ID that kubespray gives to every cluster that sets none.
const kubesprayClusterID = "kubernetes-cluster-id"

var (
	// kubesprayVariable matches the names that show that a file is kubespray's, and that has something for us.
	kubesprayVariable = regexp.MustCompile(
		`^(external_vsphere_\w+|vsphere_(vcenter_ip|csi_enabled)|external_cloud_provider|kube_image_repo)$`)
	// jinjaVariable matches an expression that is only another variable's name.
	jinjaVariable = regexp.MustCompile(`\{\{\s*(\w+)\s*\}\}`)
)

// kubesprayVariables returns the variables of a file in group_vars, or of an inventory.
func kubesprayVariables(document *tree) *yaml.Node {
	return cmp.Or(document.node("all.vars"), document.root)
}

func isKubespray(document *tree) bool {
	return slices.ContainsFunc(yamlfile.Pairs(kubesprayVariables(document)), func(pair yamlfile.Pair) bool {
		return kubesprayVariable.MatchString(pair.Key.Value)
	})
}

// variables are kubespray's, from all files together.
type variables struct{ *tree }

// takeFilledIn takes a variable, and fills in the others that it names.
func (v variables) takeFilledIn(name string) string {
	return jinjaVariable.ReplaceAllStringFunc(v.takeText(name), func(expression string) string {
		return cmp.Or(v.takeText(jinjaVariable.FindStringSubmatch(expression)[1]), expression)
	})
}

// vcenter takes the variables of a vCenter, whose names differ only in their prefix between the providers.
func (v variables) vcenter(prefix string, byDefault defaultTrust) config.VCenter {
	isInsecure, err := schema.ParseBool(v.takeFilledIn(prefix + "insecure"))
	if err != nil {
		isInsecure = byDefault == insecureByDefault
	}

	return config.VCenter{
		Server:      v.takeFilledIn(prefix + "vcenter_ip"),
		Port:        parsePort(v.takeFilledIn(prefix + "vcenter_port")),
		Datacenters: driverconf.SplitList(v.takeFilledIn(prefix + "datacenter")),
		Account: config.Account{
			Username: v.takeFilledIn(prefix + "user"),
			Password: v.takeFilledIn(prefix + "password"),
		},
		Trust: config.Trust{Insecure: isInsecure},
	}
}

// addKubespray reads the variables of all of kubespray's files as one source, since an inventory spreads them.
func (im *importer) addKubespray() {
	var (
		merged *yaml.Node
		names  []string
	)

	for _, file := range im.kubespray {
		merged, names = mergeValues(merged, file.values), append(names, file.at.String())
	}

	name, vars := strings.Join(names, ", "), variables{newTree(merged)}

	switch {
	case vars.has("external_vsphere_vcenter_ip"):
		im.addKubesprayCPI(name, vars)
		im.addKubesprayCSI(name, vars)
	case vars.has("vsphere_vcenter_ip"):
		im.addKubesprayInTree(name, vars)
	default:
		for _, file := range im.kubespray {
			im.skipBecause(file.at, "it has kubespray's variables, but neither external_vsphere_vcenter_ip nor "+
				"vsphere_vcenter_ip; give the inventory's file that has one, or use --from-cluster")
		}

		return
	}

	// An inventory has hundreds of variables that have nothing to do with vSphere.
	for _, path := range vars.leftovers() {
		if strings.Contains(path, "vsphere") {
			im.drop(name, path)
		}
	}
}

func kubesprayImages(vars variables) config.Images {
	return config.Images{
		Registry:   unlessPublic(vars.takeFilledIn("kube_image_repo")),
		PullPolicy: vars.takeFilledIn("k8s_image_pull_policy"),
	}
}

func (im *importer) addKubesprayInTree(name string, vars variables) {
	cfg := &config.Config{
		VCenters: []config.VCenter{vars.vcenter("vsphere_", verifiedByDefault)},
		Topology: config.Topology{
			Region: vars.takeFilledIn("vsphere_region_category"),
			Zone:   vars.takeFilledIn("vsphere_zone_category"),
		},
		Images: kubesprayImages(vars),
	}

	im.addInTree(name, cfg, vars.takeFilledIn("vsphere_datastore"))
}

func (im *importer) addKubesprayCPI(name string, vars variables) {
	cfg := &config.Config{
		VCenters: []config.VCenter{vars.vcenter("external_vsphere_", insecureByDefault)},
		Images:   kubesprayImages(vars),
	}
	cfg.CPI.ExtraArgs = takeFlags(vars.tree, "external_vsphere_cloud_controller_extra_args")

	im.add(source{name: name, driver: driver.CPI, cfg: cfg}, "variables of kubespray")
}

func (im *importer) addKubesprayCSI(name string, vars variables) {
	isEnabled := vars.takeSwitch("vsphere_csi_enabled", false)
	if !isEnabled {
		im.noteRead(name, "vsphere_csi_enabled is not true, so kubespray installs no CSI driver")

		return
	}

	cfg := &config.Config{
		ClusterID: cmp.Or(vars.takeFilledIn("external_vsphere_kubernetes_cluster_id"), kubesprayClusterID),
		VCenters:  []config.VCenter{vars.vcenter("external_vsphere_", insecureByDefault)},
	}
	im.noteDefaultClusterID(name, cfg.ClusterID, kubesprayClusterID)

	cfg.CSI.Namespace = cmp.Or(vars.takeFilledIn("vsphere_csi_namespace"), "kube-system")
	cfg.CSI.Snapshots.Enabled = onlyIfOff(vars.takeBool("vsphere_csi_block_volume_snapshot"))
	cfg.CSI.Controller = im.readKubesprayController(name, vars)

	node := &cfg.CSI.Node
	node.Affinity = takeAs[*corev1.Affinity](vars.tree, "vsphere_csi_node_affinity")
	node.Resources = takeAs[config.Resources](vars.tree, "vsphere_csi_driver_resources")
	node.SidecarResources = im.takeResources(name, vars.tree,
		"vsphere_csi_node_driver_registrar_resources", "vsphere_csi_liveness_probe_ds_resources")

	im.add(source{name: name, driver: driver.CSI, cfg: cfg}, "variables of kubespray")
}

func (im *importer) readKubesprayController(name string, vars variables) config.Controller {
	controller := config.Controller{Replicas: vars.takeNumber("vsphere_csi_controller_replicas")}

	controller.Resources = im.takeResources(name, vars.tree, "vsphere_csi_resources", "vsphere_syncer_resources")
	controller.SidecarResources = im.takeResources(name, vars.tree,
		"vsphere_csi_attacher_resources",
		"vsphere_csi_provisioner_resources",
		"vsphere_csi_resizer_resources",
		"vsphere_csi_snapshotter_resources",
		"vsphere_csi_liveness_probe_controller_resources",
	)

	evictsEarly := vars.takeSwitch("vsphere_csi_aggressive_node_drain", false)
	if evictsEarly {
		controller.Tolerations = []corev1.Toleration{
			evictionAfter(corev1.TaintNodeNotReady, vars.takeNumber("vsphere_csi_aggressive_node_not_ready_timeout")),
			evictionAfter(corev1.TaintNodeUnreachable,
				vars.takeNumber("vsphere_csi_aggressive_node_unreachable_timeout")),
		}
	}

	return controller
}

// evictionAfter returns the toleration that moves a pod off a failed node after some seconds, by default 300.
func evictionAfter(taint string, seconds int) corev1.Toleration {
	const defaultSeconds = 300

	return corev1.Toleration{
		Key:               taint,
		Operator:          corev1.TolerationOpExists,
		Effect:            corev1.TaintEffectNoExecute,
		TolerationSeconds: new(int64(cmp.Or(seconds, defaultSeconds))),
	}
}
