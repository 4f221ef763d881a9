package doctor

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

func symptomChecks() []Check {
	return []Check{{
		ID: "pods", Title: "the drivers' pods are ready", symptom: true, run: checkPods,
		Errors: []string{"failed to get CsiNodeTopology", "Still connecting to unix:///csi/csi.sock"},
		Cause:  "These messages mean only that the controller is not up. The cause is in the containers vsphere-csi-controller and vsphere-syncer, often in their previous run.",
		Fix:    "Mend the findings above this one first.",
	}, {
		ID: "node-waiting", Title: "no node waits for the CPI", needs: driver.CPI, symptom: true, run: checkWaitingNodes,
		Cause: "A node keeps its uninitialized taint until a working CPI has found its VM.",
		Fix:   "Mend the findings above this one first. A node that has just joined needs a few seconds.",
	}, {
		ID: "node-registration", Title: "the CSI driver is registered on every node", needs: driver.CSI, symptom: true, run: checkRegistration,
		Errors: []string{"does not contain driver csi.vsphere.vmware.com"},
		Cause:  "A node plugin registers only after the controller's syncer has logged in to vCenter and found the node's VM.",
		Fix:    "Mend the findings above this one first.",
	}, {
		ID: "claim-pending", Title: "no claim of the CSI driver fails to get a volume", needs: driver.CSI, symptom: true, run: checkPendingClaims,
		Errors: []string{"ProvisioningFailed"},
		Cause:  "The class, vCenter or the datastore refuses the volume. The claim's last event has their words.",
		Fix:    "Mend the findings above this one first.",
	}}
}

func checkPods(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartWorkloads)) {
		return
	}
	alive := map[string]bool{}
	for _, node := range e.Cluster.Nodes {
		alive[node.Name] = kubeapi.IsNodeReady(&node)
	}
	onDeadNode := func(pod corev1.Pod) bool {
		return pod.Spec.NodeName != "" && !alive[pod.Spec.NodeName] && e.unseen(kube.PartNodes) == nil
	}
	for _, w := range e.live() {
		running := e.Running[w]
		if !r.sees(running.Pods.Err) {
			continue
		}
		if len(running.Pods.Value) == 0 && w.Desired > 0 {
			r.fail(w.String(), "it has no pods").of(w.Role.Driver()).fix("kubectl -n %s describe %s %s", w.Namespace, strings.ToLower(w.Kind), w.Name)
		}
		stranded := len(running.Pods.Value) > 0 && !slices.ContainsFunc(running.Pods.Value, func(pod corev1.Pod) bool { return !onDeadNode(pod) })
		if stranded && (w.Role == driver.RoleCPI || w.Role == driver.RoleController) {
			r.fail(w.String(), "all its pods are on nodes that are not Ready").of(w.Role.Driver()).
				fix("Bring one back, beginning with: kubectl describe node %s", running.Pods.Value[0].Spec.NodeName)
		}
		for _, pod := range running.Pods.Value {
			if kubeapi.IsPodReady(&pod) || pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed || onDeadNode(pod) {
				continue
			}
			restarted := slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.RestartCount > 0 })
			starting := !restarted && (e.Now.Sub(pod.CreationTimestamp.Time) < time.Minute || len(e.Cluster.Nodes) == 0)
			f := r.add(failIf(!starting), "pod "+pod.Namespace+"/"+pod.Name, "%s", e.filter.Line(kubeapi.WhyNotReady(&pod))).of(w.Role.Driver()).
				fix("kubectl -n %s describe pod %s", pod.Namespace, pod.Name)
			if restarted {
				f.fix("kubectl -n %s logs %s --all-containers --previous --ignore-errors", pod.Namespace, pod.Name)
			}
			f.kind = w.String()
			for _, log := range running.Logs {
				if lines := log.Lines.Value; log.Pod == pod.Name && log.Container == w.Main.Name && len(lines) > 0 && w.Role != driver.RoleNode {
					f.Symptoms = append(f.Symptoms, e.quoteLog(log, lines[len(lines)-1]))
				}
			}
		}
	}
}

func checkWaitingNodes(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartNodes)) || !e.cpi().Runs {
		return
	}
	for _, node := range e.Cluster.Nodes {
		if kubeapi.IsUninitialized(&node) && kubeapi.IsNodeReady(&node) {
			cpi := e.workload(driver.RoleCPI)
			r.warn("node "+node.Name, "it is tainted and waiting for the CPI to initialize it").of(driver.CPI).
				fix("If that takes more than a minute: kubectl -n %s logs %s/%s", cpi.Namespace, strings.ToLower(cpi.Kind), cpi.Name)
		}
	}
}

func checkRegistration(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartNodes), e.Registered.Err) || !e.csi().Runs {
		return
	}
	for _, node := range e.Cluster.Nodes {
		if _, ok := e.Registered.Value[node.Name]; !ok && kubeapi.IsNodeReady(&node) && e.hasNodePlugin(&node) {
			plugin := cmp.Or(e.workload(driver.RoleNode), e.csi().Workloads[0])
			r.fail("node "+node.Name, "its CSINode does not list the driver").of(driver.CSI).
				fix("kubectl -n %s get pods -o wide --field-selector spec.nodeName=%s", plugin.Namespace, node.Name)
		}
	}
}

func checkPendingClaims(e *Evidence, r *report) {
	if !r.sees(e.Claims.Err, e.ClaimEvents.Err, e.unseen(kube.PartClasses)) {
		return
	}
	for i := range e.Claims.Value {
		claim := &e.Claims.Value[i]
		isItsClass := func(c storagev1.StorageClass) bool { return c.Name == ptr.Deref(claim.Spec.StorageClassName, "") }
		if claim.Spec.VolumeName != "" || !slices.ContainsFunc(e.Classes, isItsClass) {
			continue
		}
		if failure := e.lastEvent(claim, "ProvisioningFailed"); failure != "" {
			r.fail(claimSubject(claim), "it gets no volume: %s", e.quote(failure)).of(driver.CSI).
				fix("Mend any findings above this one first. For the whole event: kubectl -n %s describe pvc %s", claim.Namespace, claim.Name)
		}
	}
}
