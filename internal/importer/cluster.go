package importer

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Cluster imports what the live drivers read, which is surer than the values that it was made from.
func Cluster(cluster *collect.Cluster) (*Result, error) {
	if len(cluster.Installed.Value) == 0 {
		return nil, problem.New("the cluster has no vSphere driver to import from").
			WithFix("start afresh with: vsphere-install init")
	}

	im := &importer{}
	if generated := cluster.KeptIDs.Value.Generated; generated != nil {
		im.generatedID = generated.ID
	}

	for _, installed := range cluster.Installed.Value {
		im.addInstalled(installed, cluster.Configs[installed.Driver])
	}

	result, err := im.merge()
	if err != nil {
		return nil, err
	}

	im.addPlacement(cluster)
	im.addWorkloads(cluster)
	im.addStorageClasses(cluster)

	return result, nil
}

// addInstalled takes a live driver's config, which is nil if the file does not exist.
func (im *importer) addInstalled(installed *evidence.Installed, conf *driverconf.Conf) {
	file := installed.Config.Value
	name := file.Source.String()

	if conf == nil {
		workload, where := installed.Workloads[0].String(), name
		if file.Source == (evidence.Object{}) {
			name, where = workload, "in no Secret or ConfigMap"
		}

		im.fault(workload, "its config (%s) does not exist", where)
		im.sources = append(im.sources, source{name: name, driver: installed.Driver, cfg: &config.Config{}, lost: true})

		return
	}

	im.addConf(name, installed.Driver, "config", conf)

	for _, faults := range []map[string]string{file.LoginFaults, file.CAFaults} {
		for _, server := range slices.Sorted(maps.Keys(faults)) {
			im.fault(name, "%s", faults[server])
		}
	}
}

// addPlacement says which drivers there are, and where, as far as that is not the distribution's default.
func (im *importer) addPlacement(cluster *collect.Cluster) {
	cfg, f := im.Config, cluster.Facts("")
	distribution, _ := profiles.FindDistribution(f.Distribution) // detection gives only known names

	usual := map[driver.Name]string{driver.CPI: distribution.CPINamespace, driver.CSI: distribution.CSINamespace}

	for _, name := range driver.All() {
		switch installed := cluster.Driver(name); {
		case installed == nil:
			cfg.Section(name).Enabled = new(false)
		case installed.Namespace != usual[name]:
			cfg.Section(name).Namespace = installed.Namespace
		}
	}

	hasWindowsNode := slices.ContainsFunc(
		cluster.Nodes.Value,
		func(n corev1.Node) bool { return kubeapi.IsWindows(&n) },
	)
	cfg.CSI.Windows.Enabled = hasWindowsNode && cluster.Driver(driver.CSI).Workload(driver.RoleWindows) != nil
	cfg.CSI.KubeletDir = f.Cluster.KubeletDir

	cpi := cluster.Driver(driver.CPI).Workload(driver.RoleCPI)
	if cpi != nil && !cpi.DeletesNodes() && distribution.NodeDeletion {
		cfg.CPI.NodeDeletion = new(false)
	}
}

func (im *importer) addWorkloads(cluster *collect.Cluster) {
	cfg, cpi, csi := im.Config, cluster.Driver(driver.CPI), cluster.Driver(driver.CSI)

	var clients []vcenterClient

	if w := cpi.Workload(driver.RoleCPI); w != nil {
		im.addPod(w, &cfg.CPI.Pod)
		clients = append(clients, vcenterClient{workload: w, pod: &cfg.CPI.Pod})
	}

	if w := csi.Workload(driver.RoleController); w != nil {
		im.addPod(w, &cfg.CSI.Controller.Pod)
		clients = append(clients, vcenterClient{workload: w, pod: &cfg.CSI.Controller.Pod})
	}

	if w := csi.Workload(driver.RoleNode); w != nil {
		im.addPod(w, &cfg.CSI.Node.Pod)
		im.dropProxyVariables(w)
	}

	im.addProxy(clients)
}

// addPod carries over what a pod needs to reach vCenter and its images, and lists the other settings.
func (im *importer) addPod(w *driver.Workload, pod *config.Pod) {
	spec := w.Pod.Spec
	pod.HostAliases, pod.NodeSelector = spec.HostAliases, ownSelector(spec.NodeSelector)

	if w.Role == driver.RoleController && spec.DNSPolicy == corev1.DNSClusterFirst {
		pod.DNSPolicy = string(spec.DNSPolicy)
	}

	for _, secret := range spec.ImagePullSecrets {
		im.Config.Images.PullSecrets = appendNew(im.Config.Images.PullSecrets, secret.Name)
	}

	if host := kubeapi.RegistryOf(w.Main.Image); !kubeapi.IsPublicRegistry(host) {
		im.drop(w.String(), "the registry "+host+"; set images.registry, and mirror what this prints: "+
			"vsphere-install images")
	}

	if w.Foreign() {
		im.drop(w.String(), "its images, arguments, resources, affinity and tolerations, for which our chart has its "+
			"own; compare with: vsphere-install diff --adopt")
	} else {
		im.drop("our own install", "what the vsphere.yaml that made it says of images, pods and patches; prefer that "+
			"file, or compare with: vsphere-install diff")
	}
}

// ownSelector leaves out the labels that our charts select by themselves. It is nil if no other is left.
func ownSelector(selector map[string]string) map[string]string {
	own := maps.Clone(selector)
	maps.DeleteFunc(own, func(key, _ string) bool {
		return strings.HasPrefix(key, "node-role.kubernetes.io/") || key == corev1.LabelOSStable
	})

	if len(own) == 0 {
		return nil
	}

	return own
}
