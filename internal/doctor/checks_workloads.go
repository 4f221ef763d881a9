package doctor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func workloadChecks() []Check {
	return []Check{{
		ID: "single-install", Title: "each driver is installed once", run: checkSingleInstall,
		Errors: []string{"invalid ownership metadata", "field is immutable", "updates to parameters are forbidden"},
		Cause:  "An earlier install is still there, or owns objects of the same names. Helm can neither take those over nor change their immutable fields; the installer does both.",
		Fix:    reinstall,
	}, {
		ID: "parts", Title: "the CSI driver has all its parts", needs: driver.CSI, run: checkParts,
		Errors: []string{"not found in the list of registered CSI drivers"},
		Cause:  "The controller, the node plugin or the CSIDriver object was deleted, or the controller was scaled to 0.",
		Fix:    reinstall,
	}, {
		ID: "pod-security", Title: "the namespaces admit the drivers' pods", Stage: Blocks, run: checkPodSecurity,
		Errors: []string{"violates PodSecurity"},
		Cause:  "The drivers need the host's network and privileged containers. Talos and RKE2's CIS profile forbid that outside kube-system.",
		Fix:    "Label the namespace pod-security.kubernetes.io/enforce=privileged.",
	}, {
		ID: PlacementCheck, Title: "the pods have nodes to run on", Stage: Advises, run: checkPlacement,
		Errors: []string{"didn't match node selector", "didn't match Pod's node affinity", "didn't match pod anti-affinity", "untolerated taint"},
		Cause:  `The control-plane label is "" on kubeadm and "true" on RKE2, a taint is not tolerated, or three replicas must not share a node and there are fewer nodes.`,
		Fix:    reinstall,
	}, {
		ID: "authentication-reader", Title: "the CPI may read the API server's authentication settings", needs: driver.CPI, byLog: true, run: checkAuthenticationReader,
		Errors: []string{authenticationConfigMap + `" is forbidden`},
		Cause:  "The RoleBinding must be in kube-system, where its Role is. Some charts put it in the CPI's own namespace.",
		Fix:    "Bind the Role extension-apiserver-authentication-reader in kube-system.",
	}, {
		ID: "rbac", Title: "the drivers have their rights in the cluster", run: checkRBAC,
		Errors: []string{"is forbidden: User"},
		Cause:  "The roles are older than the images, or are bound to an account in another namespace.",
		Fix:    reinstall,
	}, {
		ID: "images", Title: "the images can be pulled", Stage: Advises, run: checkImages,
		Errors: []string{"Project cloud-provider-vsphere has been deleted", "ImagePullBackOff", "ErrImagePull"},
		Cause:  "Upstream deleted gcr.io/cloud-provider-vsphere in 2024. Nodes that have the image cached hide that until one is replaced. Or a mirror lacks the image.",
		Fix:    "Install the published images. For a mirror, copy all that this prints: vsphere-install images",
	}, {
		ID: "versions", Title: "the drivers, their flags and their feature states fit together", run: checkVersions,
		Errors: []string{"flag provided but not defined"},
		Cause:  "An image was changed without the flags, sidecars and feature states of its version.",
		Fix:    reinstall,
	}}
}

func checkSingleInstall(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartWorkloads)) {
		return
	}
	first := map[driver.Role]*driver.Workload{}
	for _, w := range e.live() {
		if other := first[w.Role]; other != nil {
			r.fail(w.String(), "it is a second %s, beside %s", w.Role, other).stopping(w.Role.Driver())
		}
		first[w.Role] = cmp.Or(first[w.Role], w)
	}
}

func checkParts(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartWorkloads), e.unseen(kube.PartVolumes)) {
		return
	}
	if !e.csi().Runs {
		if n := len(e.volumesByHandle()); n > 0 {
			r.warn("the CSI driver", "it does not run, so its %d volumes cannot be mounted", n).of(driver.CSI)
		}
		return
	}
	controller := e.workload(driver.RoleController)
	if controller == nil {
		r.fail("the CSI driver", "it has no controller").stopping(driver.CSI)
	} else if controller.Desired == 0 {
		r.fail(controller.String(), "it is scaled to 0").stopping(driver.CSI).
			fix("kubectl -n %s scale deployment %s --replicas=1", controller.Namespace, controller.Name)
	}
	if e.workload(driver.RoleNode) == nil {
		r.fail("the CSI driver", "it has no DaemonSet for its node plugin").stopping(driver.CSI)
	}
	if r.sees(e.CSIDriver.Err) && e.CSIDriver.Value == nil {
		r.fail("CSIDriver "+driver.CSIDriverName, "it does not exist").of(driver.CSI)
	}
}

func checkPodSecurity(e *Evidence, r *report) {
	for _, w := range e.workloads() {
		refusal := e.PodSecurity[w]
		if r.sees(e.unseen(kube.PartWorkloads), refusal.Err) && refusal.Value != "" {
			r.fail("namespace "+w.Namespace, "%s, which refuses the drivers' pods", refusal.Value).stopping(w.Role.Driver()).
				fix("kubectl label namespace %s pod-security.kubernetes.io/enforce=privileged --overwrite", w.Namespace)
		}
	}
}

func checkPlacement(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartNodes), e.unseen(kube.PartWorkloads)) || len(e.Cluster.Nodes) == 0 {
		return
	}
	for _, w := range e.workloads() {
		nodes, why := w.Placement(e.Cluster.Nodes)
		fitting := len(nodes)

		var f *Finding
		switch {
		case fitting == 0 && w.Role != driver.RoleWindows:
			f = r.fail(w.String(), "no node can run it: %s", why).stopping(w.Role.Driver())
		case w.Kind == "Deployment" && fitting > 0 && w.Desired > fitting && driver.RepelsPeers(w.Pod.Spec):
			r.fail(w.String(), "its %d replicas may not share a node, and only %d fit", w.Desired, fitting).stopping(w.Role.Driver()).
				fix("kubectl -n %s scale deployment %s --replicas=%d", w.Namespace, w.Name, fitting)
		}
		if f != nil && !w.Foreign() {
			f.fix("Correct its nodeSelector, affinity or tolerations in vsphere.yaml.")
		}
	}
}

func (e *Evidence) eachDenied(r *report, visit func(w *driver.Workload, denied []Right)) {
	if r.sees(e.unseen(kube.PartWorkloads)) {
		for _, w := range e.live() {
			if denied := e.Running[w].Denied; r.sees(denied.Err) {
				visit(w, slices.Clone(denied.Value))
			}
		}
	}
}

func readsAuthentication(right Right) bool { return right.Name == authenticationConfigMap }

func checkAuthenticationReader(e *Evidence, r *report) {
	e.eachDenied(r, func(w *driver.Workload, denied []Right) {
		if slices.ContainsFunc(denied, readsAuthentication) {
			r.fail(w.String(), "its account may not read the ConfigMap kube-system/%s, so the CPI exits at start", authenticationConfigMap).stopping(driver.CPI).
				fix("kubectl -n kube-system create rolebinding vsphere-cpi-%s-reader --role=%s-reader --serviceaccount=%[1]s:%[3]s", w.Namespace, authenticationConfigMap, w.ServiceAccount())
		}
	})
}

func checkRBAC(e *Evidence, r *report) {
	e.eachDenied(r, func(w *driver.Workload, denied []Right) {
		var names []string
		for _, right := range slices.DeleteFunc(denied, readsAuthentication) {
			names = append(names, right.String())
		}
		if len(names) > 0 {
			r.fail(w.String(), "its account %s may not %s", w.ServiceAccount(), Some(names)).stopping(w.Role.Driver())
		}
	})
}

func checkImages(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartWorkloads)) {
		return
	}
	for _, w := range e.workloads() {
		failing := map[string]bool{}
		if running := e.Running[w]; running != nil && r.sees(running.Pods.Err) {
			for _, pod := range running.Pods.Value {
				for _, status := range pod.Status.ContainerStatuses {
					if waiting := status.State.Waiting; waiting != nil && strings.Contains(waiting.Reason, "Image") {
						failing[status.Image] = true
					}
				}
			}
		}
		for _, c := range w.Pod.Spec.Containers {
			switch {
			case strings.HasPrefix(c.Image, "gcr.io/cloud-provider-vsphere/"):
				r.fail("image "+c.Image, "its registry has been deleted, so only nodes that have it cached can start it").stopping(w.Role.Driver()).fix(reinstall)
			case failing[c.Image]:
				r.fail("image "+c.Image, "nodes cannot pull it").stopping(w.Role.Driver()).
					fix("Check its name and images.pullSecrets. A mirror needs all that this prints: vsphere-install images")
			}
		}
	}
}

func checkVersions(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartWorkloads)) {
		return
	}
	minors := profiles.KubernetesMinors()
	for _, w := range e.live() {
		v, kube := w.Version(), version.Minor(e.Cluster.Version)
		syncer, _ := w.Container("syncer")
		switch {
		case v == "":
		case w.Role == driver.RoleCPI:
			if slices.Contains(minors, kube) && version.Compare(v, kube) < 0 {
				r.warn(w.String(), "CPI %s is older than Kubernetes %s, and upstream supports only equal minors", v, kube).fix("vsphere-install install")
			}
		case version.OfImage(syncer.Image) != "" && version.OfImage(syncer.Image) != v:
			r.fail(w.String(), "its driver is %s, but its syncer is %s", v, version.OfImage(syncer.Image)).of(driver.CSI)
		case kubeapi.Flag(w.Main, "use-gocsi") != "" && version.AtLeast(v, "2.6"):
			r.fail(w.String(), "CSI %s no longer has the flag --use-gocsi, and exits on it", v).stopping(driver.CSI)
		case kubeapi.Flag(w.Main, "enable-profile-server") != "" && !version.AtLeast(v, "3.6"):
			r.fail(w.String(), "CSI %s does not yet have the flag --enable-profile-server, and exits on it", v).stopping(driver.CSI)
		case w.Role != driver.RoleController && e.csi().Version != "" && version.Minor(v) != version.Minor(e.csi().Version):
			r.warn(w.String(), "it runs CSI %s, but the controller runs %s", v, e.csi().Version)
		}
	}
	controller := e.workload(driver.RoleController)
	if e.Running[controller] == nil || kubeapi.Flag(controller.Main, "fss-name") == "" || !r.sees(e.FeatureStates.Err) {
		return
	}
	if states := e.FeatureStates.Value; states == nil {
		r.fail(controller.String(), "its ConfigMap of feature states does not exist, and the driver exits without it").stopping(driver.CSI)
	} else if version.Minor(controller.Version()) == "3.1" && states.Data["multi-vcenter-csi-topology"] != "true" {
		r.fail("ConfigMap "+states.Namespace+"/"+states.Name, "CSI 3.1 needs multi-vcenter-csi-topology to be on").stopping(driver.CSI).
			fix(`kubectl -n %s patch configmap %s -p '{"data":{"multi-vcenter-csi-topology":"true"}}'`, states.Namespace, states.Name)
	}
}
