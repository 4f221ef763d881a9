package importer

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Cluster imports what the live drivers read, which is surer than the values that it was made from.
func Cluster(state *kube.State) (*Result, error) {
	if len(state.Drivers) == 0 {
		return nil, errors.New("the cluster has no vSphere driver to import from; start afresh with: vsphere-install init")
	}
	im := &importer{}
	if id := state.GeneratedID; id != nil {
		im.generatedID = id.Data["clusterID"]
	}
	for _, d := range driver.All() {
		in := state.Drivers[d]
		switch {
		case in == nil:
		case in.Conf == nil:
			im.fault(in.Workloads[0].String(), "its config (%s) does not exist", cmp.Or(in.Source, "in no Secret or ConfigMap"))
			im.sources = append(im.sources, source{name: cmp.Or(in.Source, in.Workloads[0].String()), driver: d, cfg: &config.Config{}, lost: true})
		default:
			im.addConf(in.Source, d, "config", in.Conf)
			for _, faults := range []map[string]string{in.SecretFaults, in.CAFaults} {
				for _, server := range slices.Sorted(maps.Keys(faults)) {
					if faults[server] != "" {
						im.fault(in.Source, "%s", faults[server])
					}
				}
			}
		}
	}
	result, err := im.merge()
	if err != nil {
		return nil, err
	}
	im.addWorkloads(state)
	im.addClasses(state)
	return result, nil
}

func (im *importer) addWorkloads(state *kube.State) {
	cfg, f := im.Config, state.Facts("")
	dist, _ := profiles.FindDistribution(f.Distribution)
	for d, usual := range map[driver.Name]string{driver.CPI: dist.CPINamespace, driver.CSI: dist.CSINamespace} {
		if in := state.Drivers[d]; in == nil {
			cfg.Section(d).Enabled = new(false)
		} else if in.Namespace != usual {
			cfg.Section(d).Namespace = in.Namespace
		}
	}
	cfg.CSI.KubeletDir = f.Cluster.KubeletDir
	cpi, csi := state.Drivers[driver.CPI], state.Drivers[driver.CSI]
	cfg.CSI.Windows.Enabled = csi.Workload(driver.RoleWindows) != nil && slices.ContainsFunc(state.Nodes, func(n corev1.Node) bool { return kubeapi.IsWindows(&n) })

	var clients []vcenterClient
	if w := cpi.Workload(driver.RoleCPI); w != nil {
		im.addPod(w, &cfg.CPI.Pod)
		clients = append(clients, vcenterClient{w, &cfg.CPI.Pod})
		if !w.DeletesNodes() && dist.NodeDeletion {
			cfg.CPI.NodeDeletion = new(false)
		}
	}
	if w := csi.Workload(driver.RoleController); w != nil {
		im.addPod(w, &cfg.CSI.Controller.Pod)
		clients = append(clients, vcenterClient{w, &cfg.CSI.Controller.Pod})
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
	pod.HostAliases = spec.HostAliases
	if w.Role == driver.RoleController && spec.DNSPolicy == corev1.DNSClusterFirst {
		pod.DNSPolicy = string(spec.DNSPolicy)
	}
	for _, secret := range spec.ImagePullSecrets {
		im.Config.Images.PullSecrets = appendNew(im.Config.Images.PullSecrets, secret.Name)
	}
	if host := kubeapi.RegistryOf(w.Main.Image); !kubeapi.IsPublicRegistry(host) {
		im.drop(w.String(), "the registry "+host+"; set images.registry, and mirror what this prints: vsphere-install images")
	}
	for key, value := range spec.NodeSelector {
		if !strings.HasPrefix(key, "node-role.kubernetes.io/") && key != corev1.LabelOSStable {
			if pod.NodeSelector == nil {
				pod.NodeSelector = map[string]string{}
			}
			pod.NodeSelector[key] = value
		}
	}
	if w.Foreign() {
		im.drop(w.String(), "its images, arguments, resources, affinity and tolerations, for which our chart has its own; compare with: vsphere-install diff --adopt")
	} else {
		im.drop("our own install", "what the vsphere.yaml that made it says of images, pods and patches; prefer that file, or compare with: vsphere-install diff")
	}
}

func (im *importer) addClasses(state *kube.State) {
	defaults := state.Facts("").Cluster.DefaultClasses
	for _, live := range state.Classes {
		if live.Provisioner != driver.CSIDriverName || !im.Config.Installs(driver.CSI) {
			continue
		}
		class := config.StorageClass{
			Name: live.Name, Default: slices.Contains(defaults, live.Name), AllowedTopologies: live.AllowedTopologies, MountOptions: live.MountOptions,
			AllowVolumeExpansion: onlyIfOff(live.AllowVolumeExpansion),
		}
		if ptr.Deref(live.ReclaimPolicy, "") == corev1.PersistentVolumeReclaimRetain {
			class.ReclaimPolicy = string(*live.ReclaimPolicy)
		}
		zoned := len(im.Config.Topology.AllCategories()) > 0
		if mode := ptr.Deref(live.VolumeBindingMode, storagev1.VolumeBindingImmediate); zoned == (mode == storagev1.VolumeBindingImmediate) {
			class.VolumeBindingMode = string(mode)
		}
		parameters := maps.Clone(live.Parameters)
		for key, into := range map[string]*string{"storagepolicyname": &class.StoragePolicy, "datastoreurl": &class.DatastoreURL, "csi.storage.k8s.io/fstype": &class.FSType} {
			if *into = parameters[key]; *into != "" {
				delete(parameters, key)
			}
		}
		if len(parameters) > 0 {
			im.drop("StorageClass "+live.Name, "the whole class, for its parameter "+strings.Join(slices.Sorted(maps.Keys(parameters)), ", ")+"; it stays in the cluster as it is")
			im.Config.CSI.BuiltinClass.Enabled = new(false) // the cluster has a class already
			continue
		}
		im.Config.StorageClasses = append(im.Config.StorageClasses, class)
	}
}
