package doctor

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func TestSymptomChecks(t *testing.T) { symptomTable().run(t) }

func symptomTable() table {
	return table{
		"pods":              podScenarios(),
		"node-waiting":      waitingScenarios(),
		"node-registration": registrationScenarios(),
		"claim-pending":     pendingPVCScenarios(),
	}
}

func podScenarios() []scenario {
	const (
		inNamespace = "kubectl -n vmware-system-csi "
		previousRun = " --all-containers --previous --ignore-errors"
		describePod = inNamespace + "describe pod " + controllerPod
		describeAll = inNamespace + "describe deployment vsphere-csi-controller"
	)

	pod := onPod(csiNamespace + "/" + controllerPod)
	creating := podWaits(driver.RoleController, "ContainerCreating")
	isNew := func(s site) { s.pod(driver.RoleController).CreationTimestamp.Time = s.Time }
	evicted := func(s site) { s.pod(driver.RoleController).Status = corev1.PodStatus{Phase: corev1.PodFailed} }
	onDeadNode := together(workerNotReady, func(s site) { s.pod(driver.RoleController).Spec.NodeName = "worker-1" })

	return []scenario{
		given("a healthy site").passes(),
		given("a crash", crashes(driver.RoleController, "panic: boom")).
			fails(pod, "container vsphere-csi-controller: CrashLoopBackOff",
				inNamespace+"logs "+controllerPod+previousRun).
			showing("panic: boom"),
		given("a node plugin that waits for the controller", crashes(driver.RoleNode, "failed to get CsiNodeTopology")).
			fails(onPod(csiNamespace+"/"+workerPod), "CrashLoopBackOff", inNamespace+"logs "+workerPod+previousRun).
			showing("failed to get CsiNodeTopology"),
		given("a pod that is stuck", creating).fails(pod, "ContainerCreating", describePod),
		given("a pod that is starting", creating, isNew).warns(pod, "ContainerCreating", describePod),
		given("no pods", noPods(driver.RoleController)).fails(onController(), "it has no pods", describeAll),
		given("too few pods", func(s site) { s.workload(driver.RoleController).Desired = 2 }).
			warns(onController(), "it has only 1 of its 2 pods", describeAll),
		given("only an evicted pod", evicted).fails(onController(), "all its pods have failed", describeAll),
		given("an evicted pod beside its successor", secondReplica, evicted).passes(),
		given("a controller on a dead node", onDeadNode).
			fails(onController(), "all its pods are on nodes that are not Ready", "kubectl describe node worker-1"),
		given("a node plugin on a dead node", workerNotReady, crashes(driver.RoleNode, "boom")).passes(),
		given("no pods seen", podsUnseen(driver.RoleCPI)).isBlind(),
		given("no driver runs", notInstalled).isIdle(),
	}
}

func waitingScenarios() []scenario {
	return []scenario{
		given("a healthy site").passes(),
		given("a waiting node", workerWaits).
			warns(onWorker(), "it is tainted and waiting for the CPI",
				"kubectl -n kube-system logs daemonset/"+cpiName),
		given("no nodes seen", nodesUnseen).isBlind(),
		given("no CPI runs", workerWaits, notInstalled).isIdle(),
	}
}

func registrationScenarios() []scenario {
	return []scenario{
		given("a healthy site").passes(),
		given("an unregistered node", workerUnregistered).
			fails(onWorker(), "its CSINode does not list the driver",
				"kubectl -n vmware-system-csi get pods -o wide --field-selector spec.nodeName=worker-1"),
		given("a dead node", workerUnregistered, workerNotReady).passes(),
		given("a node that the driver is kept off", workerUnregistered, pluginOnlyOnControlPlane).passes(),
		given("no CSINodes seen", func(s site) { hide(&s.Registrations) }).isBlind(),
		given("no driver runs", notInstalled).isIdle(),
	}
}

func pendingPVCScenarios() []scenario {
	noSpace := pvcEvent("ProvisioningFailed", "no space\non the datastore")

	return []scenario{
		given("a healthy site").passes(),
		given("a failure", pvcUnbound, noSpace).
			fails(onPVC(), "it gets no volume: no space on the datastore", "kubectl -n default describe pvc data"),
		given("a failure that is over", noSpace).passes(),
		given("a PVC that waits for its pod", pvcUnbound).passes(),
		given("no events seen", func(s site) { hide(&s.PVCEvents) }).isBlind(),
		given("no volumes", noVolumes).isIdle(),
	}
}
