package importer

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
)

const (
	// usualReplicas is how many controllers upstream's manifest and the charts run, and the most that we choose.
	usualReplicas = 3
	// replicatedSince is the first CSI driver whose manifest has more than one.
	replicatedSince = "2.4"
)

// addWorkloadObject keeps a workload of a manifest, if it is a driver's.
func (im *importer) addWorkloadObject(at origin, object *tree) {
	// The three kinds agree in all that is read here.
	var deployment appsv1.Deployment

	isValid := im.decodeObject(at, object, &deployment)
	if !isValid {
		return
	}

	w := driver.OfDeployment(&deployment)
	w.Kind = object.takeText("kind")

	switch {
	case w.Role.Driver() == "":
		im.skipUnknown(at)
	case driver.WithRole(im.workloads, w.Role) != nil:
		im.skipBecause(at, "an earlier workload is the %s", w.Role)
	default:
		im.noteRead(at.String(), "the "+string(w.Role))
		im.workloads = append(im.workloads, w)
	}
}

// addManifestWorkloads carries over the workloads of the files. They also show what a cluster would tell otherwise.
func (im *importer) addManifestWorkloads() {
	for _, w := range im.workloads {
		var cfg config.Config

		setNamespace(&cfg, w.Role.Driver(), w.Namespace)

		if w.Role == driver.RoleNode {
			cfg.CSI.KubeletDir = unless(defaultKubeletDir, w.KubeletDir())
		}

		if w.Role == driver.RoleCPI && !w.DeletesNodes() {
			cfg.CPI.NodeDeletion = new(false)
		}

		im.mergeSettings(w.String(), cfg)
	}

	// Upstream's manifest has that workload for every cluster, so it is no sign of Windows nodes.
	windows := driver.WithRole(im.workloads, driver.RoleWindows)
	if windows != nil && windows.Foreign() && !im.Config.CSI.Windows.Enabled {
		im.drop(windows.String(), "all of it; set csi.windows.enabled if the cluster has Windows nodes")
	} else if windows != nil {
		im.Config.CSI.Windows.Enabled = true
	}

	im.addWorkloads(im.workloads)
}

// addWorkloads carries over the pods' settings, their images and their proxy. Of each role, the first counts.
func (im *importer) addWorkloads(workloads []*driver.Workload) {
	cfg := im.Config

	var clients []vcenterClient

	if w := driver.WithRole(workloads, driver.RoleCPI); w != nil {
		im.addWorkload(w, config.Config{CPI: config.CPI{Pod: im.podOf(w).Pod}})
		clients = append(clients, vcenterClient{workload: w, pod: &cfg.CPI.Pod})
	}

	if w := driver.WithRole(workloads, driver.RoleController); w != nil {
		controller := config.Controller{Replicas: ownReplicas(w), CSIPod: im.podOf(w)}
		im.addWorkload(w, config.Config{CSI: config.CSI{Controller: controller}})
		clients = append(clients, vcenterClient{workload: w, pod: &cfg.CSI.Controller.Pod})
	}

	if w := driver.WithRole(workloads, driver.RoleNode); w != nil {
		im.addWorkload(w, config.Config{CSI: config.CSI{Node: config.Node{CSIPod: im.podOf(w)}}})
		im.dropProxyVariables(w)
	}

	if w := driver.WithRole(workloads, driver.RoleWindows); w != nil && cfg.CSI.Windows.Enabled {
		windows := config.Windows{Node: config.Node{CSIPod: im.podOf(w)}}
		im.addWorkload(w, config.Config{CSI: config.CSI{Windows: windows}})
	}

	im.addProxy(clients)
}

// addWorkload merges a workload's settings, adds its images, and lists what is left.
func (im *importer) addWorkload(w *driver.Workload, settings config.Config) {
	im.mergeSettings(w.String(), settings)

	for _, c := range w.Pod.Spec.Containers {
		if key := imageKeyOf(w, c); key != "" {
			im.addImage(key, c.Image)
		} else {
			im.drop(w.String(), "its container "+c.Name+"; add it under patches if it is needed")
		}
	}

	for _, secret := range w.Pod.Spec.ImagePullSecrets {
		im.Config.Images.PullSecrets = appendNew(im.Config.Images.PullSecrets, secret.Name)
	}

	// Upstream's manifest has Always for some containers, which is no choice of the user's.
	if policy := w.Main.ImagePullPolicy; policy == corev1.PullNever || !w.Foreign() {
		im.Config.Images.PullPolicy = cmp.Or(im.Config.Images.PullPolicy, string(policy))
	}

	if w.Foreign() {
		im.drop(w.String(), "its image tags, arguments, variables, labels and security context, for which "+
			"vsphere-install has its own; compare with: vsphere-install diff --adopt")
	} else {
		im.drop("the install by vsphere-install", "what the vsphere.yaml that made it says of image tags, "+
			"arguments, labels and patches; prefer that file, or compare with: vsphere-install diff")
	}
}

// podOf returns all of a workload's settings for which there are keys. The defaults among them are removed later.
func (im *importer) podOf(w *driver.Workload) config.CSIPod {
	spec := w.Pod.Spec

	var own, sidecars []config.Resources

	for _, c := range spec.Containers {
		switch imageKeyOf(w, c) {
		case "":
			continue
		case cpiImage, driverImage, syncerImage:
			own = append(own, resourcesOf(c))
		default:
			sidecars = append(sidecars, resourcesOf(c))
		}
	}

	return config.CSIPod{
		SidecarResources: im.shareResources(w.String(), sidecars),
		Pod: config.Pod{
			Resources:         im.shareResources(w.String(), own),
			NodeSelector:      spec.NodeSelector,
			Affinity:          spec.Affinity,
			Tolerations:       spec.Tolerations,
			PriorityClassName: spec.PriorityClassName,
			DNSPolicy:         string(cmp.Or(spec.DNSPolicy, corev1.DNSClusterFirst)),
			HostAliases:       spec.HostAliases,
		},
	}
}

// ownReplicas returns the controller's number of pods, or 0 if that is its installer's default.
func ownReplicas(w *driver.Workload) int {
	if w.Foreign() && !driver.Predates(w.Version(), replicatedSince) {
		return unless(usualReplicas, w.Desired)
	}

	return unless(1, w.Desired)
}

// imageKeyOf returns which of our images a container runs, or "".
func imageKeyOf(w *driver.Workload, c corev1.Container) imageKey {
	isMain := c.Name == w.Main.Name

	switch {
	case isMain && w.Role == driver.RoleCPI:
		return cpiImage
	case isMain:
		return driverImage
	case strings.Contains(c.Name, "liveness"):
		return livenessProbeImage
	}

	for _, key := range []imageKey{
		syncerImage, provisionerImage, attacherImage, resizerImage, snapshotterImage, registrarImage,
	} {
		if strings.Contains(c.Name, string(key)) {
			return key
		}
	}

	return ""
}
