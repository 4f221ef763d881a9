package doctor

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

const noLiveDriver = "no driver runs"

func singleInstallCheck() Check {
	return Check{
		ID:     "single-install",
		Title:  "each driver is installed once",
		Idle:   noLiveDriver,
		Errors: []string{"invalid ownership metadata", "field is immutable", "updates to parameters are forbidden"},
		Cause: "An earlier install is still there, or owns objects of the same names. Helm can neither take those " +
			"over nor change their immutable fields; the installer does both.",
		Fix: reinstall(),
		run: checkSingleInstall,
	}
}

func checkSingleInstall(v *view, r *recorder) {
	for _, w := range v.liveWorkloads(r) {
		r.judged()

		if first := v.workload(w.Role); first != w {
			r.fail(workloadSubject(w), "it is a second %s, beside %s", w.Role, first.Object()).stopping(w.Role.Driver())
		}
	}
}

func partsCheck() Check {
	return Check{
		ID:     "parts",
		Title:  "the CSI driver has all its parts",
		Idle:   "the CSI driver is not installed yet",
		Errors: []string{"not found in the list of registered CSI drivers"},
		Cause: "The controller, the node plugin or the CSIDriver object was deleted, or the controller was scaled " +
			"to 0.",
		Fix:   reinstall(),
		needs: driver.CSI,
		run:   checkParts,
	}
}

func checkParts(v *view, r *recorder) {
	csi := topic("the CSI driver")

	if !v.csi.Runs {
		pvs := len(v.Cluster.PVsByDisk())
		if r.sees(v.Cluster.Installed.Gap(), v.Cluster.PVs.Gap()) && pvs > 0 {
			r.warn(csi, "it does not run, so its PVs (%d) cannot be mounted", pvs).of(driver.CSI)
		}

		return
	}

	if !r.sees(v.csi.Workloads.Gap()) {
		return
	}

	r.judged()

	switch controller := v.workload(driver.RoleController); {
	case controller == nil:
		r.fail(csi, "it has no controller").stopping(driver.CSI)
	case controller.Desired == 0:
		r.fail(workloadSubject(controller), "it is scaled to 0").
			stopping(driver.CSI).
			advise("Start it again:").
			run(scale(controller, 1))
	}

	if v.workload(driver.RoleNode) == nil {
		r.fail(csi, "it has no DaemonSet for its node plugin").stopping(driver.CSI)
	}

	if r.sees(v.CSIDriver.Gap()) && v.CSIDriver.Value == nil {
		object := evidence.Object{Kind: "CSIDriver", Name: driver.CSIDriverName}
		r.fail(objectSubject(object), "it does not exist").of(driver.CSI)
	}
}

func scale(w *evidence.Workload, replicas int) command {
	return kubectl("-n", w.Namespace, "scale", strings.ToLower(w.Kind), w.Name, "--replicas="+strconv.Itoa(replicas))
}

func podSecurityCheck() Check {
	return Check{
		ID:     "pod-security",
		Title:  "the namespaces admit the drivers' pods",
		Idle:   "the drivers' namespaces do not exist yet",
		Errors: []string{"violates PodSecurity"},
		Cause: "The drivers need the host's network and privileged containers. Talos and RKE2's CIS profile forbid " +
			"that outside kube-system.",
		Fix:   remedy("Label the namespace pod-security.kubernetes.io/enforce=privileged."),
		Stage: Blocks,
		run:   checkPodSecurity,
	}
}

func checkPodSecurity(v *view, r *recorder) {
	const label = "pod-security.kubernetes.io/enforce=privileged"

	for _, w := range v.workloads(r) {
		admission := w.Admission.Value
		if !r.sees(w.Admission.Gap()) || admission.NoNamespace {
			continue
		}

		if admission.MayNotTry {
			reportUntriedAdmission(v, r, w)

			continue
		}

		r.judged()

		if admission.RefusedBy == "" {
			continue
		}

		namespace := called("namespace", evidence.Object{Kind: "Namespace", Name: w.Namespace})

		// Pods that were admitted earlier keep running.
		f := r.fail(namespace, "it enforces Pod Security %s, which refuses the drivers' pods", admission.RefusedBy).
			hurting(w, nil).
			advise("Let it admit privileged pods:").
			run(kubectl("label", "namespace", w.Namespace, label, "--overwrite"))

		if w.Running != nil && w.Running.Pods.Seen && len(w.Running.Pods.Value) < w.Desired {
			v.blameForMissingPods(f, w)
		}
	}
}

// reportUntriedAdmission is for a read-only role. The right to try a pod would also be the right to run one.
func reportUntriedAdmission(v *view, r *recorder, w *evidence.Workload) {
	hasAllPods := w.Running != nil && w.Running.Pods.Seen && len(w.Running.Pods.Value) >= w.Desired

	if v.Preflight || !hasAllPods {
		r.cannotTell("this user may not try a pod in %s", w.Namespace).
			advise("Run this as a user who may create pods there. It only makes a dry run.")

		return
	}

	r.add(Pass, called("namespace", evidence.Object{Kind: "Namespace", Name: w.Namespace}),
		"the drivers' pods have been admitted, and no label restricts them; this user may not try a new one")
}

// blameForMissingPods makes a finding the cause of what follows from a workload that has too few pods.
func (v *view) blameForMissingPods(f *Finding, w *evidence.Workload) {
	f.explain(w.Object())

	hasPod := map[string]bool{}
	for _, pod := range w.Running.Pods.Value {
		hasPod[pod.Spec.NodeName] = true
	}

	for _, node := range v.nodes() {
		if w.Role.IsNodePlugin() && !hasPod[node.Name] {
			f.explain(*nodeSubject(node.Name).object)
		}
	}
}

func placementCheck() Check {
	return Check{
		ID:    PlacementCheck,
		Title: "the pods have nodes to run on",
		Idle:  "the cluster has no nodes",
		Errors: []string{
			"didn't match node selector", "didn't match Pod's node affinity", "didn't match pod anti-affinity",
			"untolerated taint",
		},
		Cause: `The control-plane label is "" on kubeadm and "true" on RKE2, a taint is not tolerated, or three ` +
			"replicas must not share a node and there are fewer nodes.",
		Fix:   reinstall(),
		Stage: Advises,
		run:   checkPlacement,
	}
}

func checkPlacement(v *view, r *recorder) {
	if !r.sees(v.Cluster.Nodes.Gap()) || len(v.nodes()) == 0 {
		return
	}

	for _, w := range v.workloads(r) {
		r.judged()

		fitting, whyNone := w.Placement(v.nodes())
		isCrowded := w.Kind != "DaemonSet" && w.Desired > len(fitting) && driver.RepelsPeers(w.Pod.Spec)
		unscheduled := podsOf(w, func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "" })

		switch {
		case len(fitting) == 0 && w.Role == driver.RoleWindows:
		case len(fitting) == 0:
			f := r.fail(workloadSubject(w), "no node can run it: %s", whyNone).hurting(w, unscheduled)
			if !w.Foreign() {
				f.advise("Correct its nodeSelector, affinity or tolerations in vsphere.yaml.")
			}
		case isCrowded:
			r.fail(workloadSubject(w), "its %d replicas may not share a node, and only %d fit",
				w.Desired, len(fitting)).
				hurting(w, unscheduled).
				advise("Run fewer:").
				run(scale(w, len(fitting)))
		}
	}
}

// podsOf returns those of a workload's pods that match. A planned workload has none.
func podsOf(w *evidence.Workload, matches func(*corev1.Pod) bool) []corev1.Pod {
	if w.Running == nil {
		return nil
	}

	var matching []corev1.Pod

	for i := range w.Running.Pods.Value {
		if pod := &w.Running.Pods.Value[i]; matches(pod) {
			matching = append(matching, *pod)
		}
	}

	return matching
}

func authenticationReaderCheck() Check {
	return Check{
		ID:     "authentication-reader",
		Title:  "the CPI may read the API server's authentication settings",
		Idle:   "the CPI is not installed yet",
		Errors: []string{driver.AuthenticationConfigMap + `" is forbidden`},
		Cause: "The RoleBinding must be in kube-system, where its Role is. " +
			"Some charts put it in the CPI's own namespace.",
		Fix:         remedy("Bind the Role extension-apiserver-authentication-reader in kube-system."),
		needs:       driver.CPI,
		provenByLog: true,
		run:         checkAuthenticationReader,
	}
}

func readsAuthentication(right driver.Right) bool {
	return right.Name == driver.AuthenticationConfigMap
}

func checkAuthenticationReader(v *view, r *recorder) {
	for _, w := range v.liveWorkloads(r) {
		if w.Role != driver.RoleCPI || !r.sees(w.Running.Denied.Gap()) {
			continue
		}

		r.judged()

		if !slices.ContainsFunc(w.Running.Denied.Value, readsAuthentication) {
			continue
		}

		r.fail(workloadSubject(w), "its account may not read the ConfigMap kube-system/%s, so the CPI exits at start",
			driver.AuthenticationConfigMap).
			stopping(driver.CPI).
			advise("Bind the Role that allows it:").
			run(kubectl("-n", "kube-system", "create", "rolebinding", "vsphere-cpi-"+w.Namespace+"-reader",
				"--role="+driver.AuthenticationConfigMap+"-reader",
				"--serviceaccount="+w.Namespace+":"+w.ServiceAccount()))
	}
}

func rbacCheck() Check {
	return Check{
		ID:     "rbac",
		Title:  "the drivers have their rights in the cluster",
		Idle:   noLiveDriver,
		Errors: []string{"is forbidden: User"},
		Cause:  "The roles are older than the images, or are bound to an account in another namespace.",
		Fix:    reinstall(),
		run:    checkRBAC,
	}
}

func checkRBAC(v *view, r *recorder) {
	for _, w := range v.liveWorkloads(r) {
		if !r.sees(w.Running.Denied.Gap()) {
			continue
		}

		r.judged()

		var denied []string

		for _, right := range w.Running.Denied.Value {
			if !readsAuthentication(right) {
				denied = append(denied, right.String())
			}
		}

		if len(denied) > 0 {
			r.fail(workloadSubject(w), "its account %s may not %s", w.ServiceAccount(), problem.FirstFew(denied)).
				stopping(w.Role.Driver())
		}
	}
}
