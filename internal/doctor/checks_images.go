package doctor

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func imagesCheck() Check {
	return Check{
		ID:     "images",
		Title:  "the images can be pulled",
		Idle:   "no node has pulled an image yet",
		Errors: []string{"Project cloud-provider-vsphere has been deleted", "ImagePullBackOff", "ErrImagePull"},
		Cause: "Upstream deleted gcr.io/cloud-provider-vsphere in 2024. Nodes that have the image cached hide that " +
			"until one is replaced. Or a mirror lacks the image.",
		Fix:   remedy("Install the published images. For a mirror, copy all that this prints:", tool("images")),
		Stage: Advises,
		run:   checkImages,
	}
}

func checkImages(v *view, r *recorder) {
	for _, w := range v.workloads(r) {
		if w.Running != nil && r.sees(w.Running.Pods.Gap()) && slices.ContainsFunc(w.Running.Pods.Value, hasPulled) {
			r.judged()
		}

		for _, container := range w.Pod.Spec.Containers {
			checkImage(r, w, container.Image)
		}
	}
}

func checkImage(r *recorder, w *evidence.Workload, image string) {
	about := within(w, "image "+image)
	waiting := podsOf(w, func(pod *corev1.Pod) bool { return cannotPull(pod, image) })
	isOnDeletedRegistry := strings.HasPrefix(image, "gcr.io/cloud-provider-vsphere/")

	var f *Finding

	switch {
	case isOnDeletedRegistry:
		f = r.fail(about, "its registry has been deleted, so only nodes that have it cached can start it").
			use(reinstall())
	case len(waiting) > 0:
		f = r.fail(about, "nodes cannot pull it").
			advise("Check its name and images.pullSecrets. A mirror needs all that this prints:").
			run(tool("images"))
	default:
		return
	}

	if len(waiting) > 0 {
		f.hurting(w, waiting)
	} else {
		f.asRiskTo(w.Role.Driver())
	}
}

// hasPulled reports whether one of a pod's containers has ever started. One that is being created proves nothing.
func hasPulled(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		return status.State.Waiting == nil || status.RestartCount > 0
	})
}

func cannotPull(pod *corev1.Pod, image string) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		waiting := status.State.Waiting

		return status.Image == image && waiting != nil && strings.Contains(waiting.Reason, "Image")
	})
}

func versionsCheck() Check {
	return Check{
		ID:     "versions",
		Title:  "the drivers, their flags and their feature states fit together",
		Idle:   noLiveDriver,
		Errors: []string{"flag provided but not defined"},
		Cause:  "An image was changed without the flags, sidecars and feature states of its version.",
		Fix:    reinstall(),
		run:    checkVersions,
	}
}

func checkVersions(v *view, r *recorder) {
	for _, w := range v.liveWorkloads(r) {
		r.judged()

		switch {
		case w.Version() == "":
			r.cannotTell("the image of %s shows no version", w.Object()).advise("Give it a tag such as v3.3.1.")
		case w.Role == driver.RoleCPI:
			v.checkCPIVersion(r, w)
		default:
			v.checkCSIVersion(r, w)
		}

		if w.Role == driver.RoleController && w == v.workload(w.Role) {
			v.checkFeatureStates(r, w)
		}
	}
}

func (v *view) checkCPIVersion(r *recorder, w *evidence.Workload) {
	if !r.sees(v.Cluster.API.Gap()) {
		return
	}

	cpi, kube := w.Version(), version.Minor(v.Cluster.Version())

	if slices.Contains(profiles.KubernetesMinors(), kube) && version.Compare(cpi, kube) < 0 {
		r.warn(workloadSubject(w), "CPI %s is older than Kubernetes %s, and upstream supports only equal minors",
			cpi, kube).
			asRiskTo(driver.CPI)
	}
}

func (v *view) checkCSIVersion(r *recorder, w *evidence.Workload) {
	about, csi := workloadSubject(w), w.Version()
	sidecar, _ := w.Container("syncer")
	syncer := version.OfImage(sidecar.Image)
	hasFlag := func(name string) bool { return kubeapi.Flag(w.Main, name) != "" }

	controller := ""
	if v.csi != nil && w.Role.IsNodePlugin() {
		controller = v.csi.Version
	}

	switch {
	case syncer != "" && syncer != csi:
		r.fail(about, "its driver is %s, but its syncer is %s", csi, syncer).of(driver.CSI)
	case hasFlag("use-gocsi") && version.AtLeast(csi, driver.CSIDropsGoCSI):
		r.fail(about, "CSI %s no longer has the flag --use-gocsi, and exits on it", csi).stopping(driver.CSI)
	case hasFlag("enable-profile-server") && !version.AtLeast(csi, driver.CSIHasProfileServer):
		r.fail(about, "CSI %s does not yet have the flag --enable-profile-server, and exits on it", csi).
			stopping(driver.CSI)
	case controller != "" && version.Minor(csi) != version.Minor(controller):
		r.warn(about, "it runs CSI %s, but the controller runs %s", csi, controller).of(driver.CSI)
	}
}

func (v *view) checkFeatureStates(r *recorder, controller *evidence.Workload) {
	const multiVCenter = "multi-vcenter-csi-topology"

	if kubeapi.Flag(controller.Main, "fss-name") == "" || !r.sees(v.FeatureStates.Gap()) {
		return
	}

	switch states := v.FeatureStates.Value; {
	case states == nil:
		r.fail(workloadSubject(controller),
			"its ConfigMap of feature states does not exist, and the driver exits without it").
			stopping(driver.CSI)
	case version.Minor(controller.Version()) == "3.1" && !states.On[multiVCenter]:
		configMap, patch := states.ConfigMap, `{"data":{"`+multiVCenter+`":"true"}}`

		r.fail(objectSubject(configMap), "CSI 3.1 needs %s to be on", multiVCenter).
			stopping(driver.CSI).
			advise("Turn it on:").
			run(kubectl("-n", configMap.Namespace, "patch", "configmap", configMap.Name, "-p", patch))
	}
}
