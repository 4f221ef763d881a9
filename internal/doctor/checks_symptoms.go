package doctor

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

func podsCheck() Check {
	return Check{
		ID:     "pods",
		Title:  "the drivers' pods are ready",
		Idle:   "no driver has a pod",
		Errors: []string{"failed to get CsiNodeTopology", "Still connecting"},
		Cause: "These messages mean only that the controller is not up. The cause is in the containers " +
			"vsphere-csi-controller and vsphere-syncer, often in their previous run.",
		Fix:           remedy("Read the logs of those two containers, with the command that doctor prints."),
		findsSymptoms: true,
		run:           checkPods,
	}
}

func checkPods(v *view, r *recorder) {
	workloads := v.liveWorkloads(r)
	if len(workloads) == 0 {
		return
	}

	r.sees(v.Cluster.Nodes.Gap())

	isAlive := map[string]bool{}
	for _, node := range v.nodes() {
		isAlive[node.Name] = kubeapi.IsNodeReady(&node)
	}

	isOnDeadNode := func(pod *corev1.Pod) bool {
		return v.Cluster.Nodes.Seen && pod.Spec.NodeName != "" && !isAlive[pod.Spec.NodeName]
	}

	for _, w := range workloads {
		if !r.sees(w.Running.Pods.Gap()) {
			continue
		}

		checkPodCount(r, w, podsOf(w, isOnDeadNode))

		for _, pod := range podsOf(w, func(pod *corev1.Pod) bool { return !isOnDeadNode(pod) }) {
			r.judged()

			isGone := pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed
			if !isGone && !kubeapi.IsPodReady(&pod) {
				v.reportPod(r, w, &pod)
			}
		}
	}
}

func checkPodCount(r *recorder, w *evidence.Workload, onDeadNodes []corev1.Pod) {
	failed := podsOf(w, func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodFailed })
	readEvents := remedy("Its events say why:",
		kubectlRead("-n", w.Namespace, "describe", strings.ToLower(w.Kind), w.Name))

	switch pods := w.Running.Pods.Value; {
	case len(pods) == 0 && w.Desired > 0:
		r.fail(workloadSubject(w), "it has no pods").of(w.Role.Driver()).use(readEvents)
	case len(failed) == len(pods) && w.Desired > 0:
		r.fail(workloadSubject(w), "all its pods have failed, and none has replaced them").
			of(w.Role.Driver()).
			use(readEvents)
	case len(pods) > 0 && len(onDeadNodes) == len(pods) && !w.Role.IsNodePlugin():
		r.fail(workloadSubject(w), "all its pods are on nodes that are not Ready").
			of(w.Role.Driver()).
			advise("Bring one back, beginning with:").
			run(kubectlRead("describe", "node", pods[0].Spec.NodeName))
	case len(pods) < w.Desired:
		r.warn(workloadSubject(w), "it has only %d of its %d pods", len(pods), w.Desired).
			of(w.Role.Driver()).
			use(readEvents)
	}
}

func (v *view) reportPod(r *recorder, w *evidence.Workload, pod *corev1.Pod) {
	hasRestarted := slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		return c.RestartCount > 0
	})
	mayBeStarting := v.Time.Sub(pod.CreationTimestamp.Time) < time.Minute || len(v.nodes()) == 0

	f := r.add(failIf(hasRestarted || !mayBeStarting), podSubject(pod), "%s", kubeapi.WhyNotReady(pod))
	f.of(w.Role.Driver())
	f.pattern = w.String()

	if hasRestarted {
		f.advise("The log of its previous run has the cause:").
			run(kubectlRead("-n", pod.Namespace, "logs", pod.Name, "--all-containers", "--previous", "--ignore-errors"))
	} else {
		f.advise("Its events say more:").run(kubectlRead("-n", pod.Namespace, "describe", "pod", pod.Name))
	}

	v.explainCrash(f, w, pod)
}

func nodeWaitingCheck() Check {
	return Check{
		ID:            "node-waiting",
		Title:         noWaitingNode,
		Idle:          "the CPI is not installed yet, or there is no node",
		Cause:         "A node keeps its uninitialized taint until a working CPI has found its VM.",
		Fix:           remedy("A node that has just joined needs a few seconds. After that, read the CPI's log."),
		needs:         driver.CPI,
		findsSymptoms: true,
		run:           checkWaitingNodes,
	}
}

func checkWaitingNodes(v *view, r *recorder) {
	if !r.sees(v.Cluster.Nodes.Gap(), v.Cluster.Installed.Gap()) || !v.cpi.Runs {
		return
	}

	cpi := v.workload(driver.RoleCPI)
	if !r.sees(v.cpi.Workloads.Gap()) || cpi == nil {
		return
	}

	for _, node := range v.nodes() {
		r.judged()

		if kubeapi.IsUninitialized(&node) && kubeapi.IsNodeReady(&node) {
			r.warn(nodeSubject(node.Name), "it is tainted and waiting for the CPI to initialize it").
				of(driver.CPI).
				advise("If that takes more than a minute, read the CPI's log:").
				run(kubectlRead("-n", cpi.Namespace, "logs", strings.ToLower(cpi.Kind)+"/"+cpi.Name))
		}
	}
}

func registrationCheck() Check {
	return Check{
		ID:     "node-registration",
		Title:  "the CSI driver is registered on every node",
		Idle:   "no Ready node runs the CSI node plugin",
		Errors: []string{"does not contain driver csi.vsphere.vmware.com"},
		Cause: "A node plugin registers only after the controller's syncer has logged in to vCenter and found the " +
			"node's VM.",
		Fix:           remedy("Read the logs of the node's plugin, and of the controller's syncer."),
		needs:         driver.CSI,
		findsSymptoms: true,
		run:           checkRegistration,
	}
}

func checkRegistration(v *view, r *recorder) {
	live := v.Cluster.Driver(driver.CSI)
	if !r.sees(v.Cluster.Installed.Gap()) || live == nil {
		return
	}

	if !r.sees(v.Cluster.Nodes.Gap(), v.csi.Workloads.Gap(), v.Registrations.Gap()) {
		return
	}

	namespace := live.Namespace
	if plugin := live.Workload(driver.RoleNode); plugin != nil {
		namespace = plugin.Namespace
	}

	for _, node := range v.nodes() {
		if !kubeapi.IsNodeReady(&node) || !v.hasNodePlugin[node.Name] {
			continue
		}

		r.judged()

		if _, isRegistered := v.Registrations.Value[node.Name]; !isRegistered {
			r.fail(nodeSubject(node.Name), "its CSINode does not list the driver").
				of(driver.CSI).
				advise("Look at the node plugin there:").
				run(podsOn(namespace, node.Name))
		}
	}
}
