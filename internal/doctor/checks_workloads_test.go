package doctor

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func TestWorkloadChecks(t *testing.T) { workloadTable().run(t) }

func refusedByPodSecurity(s site) {
	for _, w := range s.Driver(driver.CSI).Workloads.Value {
		w.Admission.Value.RefusedBy = "baseline"
	}
}

// secondReplica gives the CSI controller another pod, which is then its last one.
func secondReplica(s site) {
	controller, pod := s.workload(driver.RoleController), s.pod(driver.RoleController).DeepCopy()
	pod.Name = "second"

	controller.Desired++
	controller.Ready++
	controller.Running.Pods.Value = append(controller.Running.Pods.Value, *pod)
}

func controllerUnscheduled(s site) {
	podWaits(driver.RoleController, "")(s)

	pod := s.pod(driver.RoleController)
	pod.Spec.NodeName, pod.Status = "", corev1.PodStatus{Phase: corev1.PodPending}
}

// crowded leaves a second replica of the controller Pending, since the two may not share the only node that fits.
func crowded(s site) {
	together(secondReplica, controllerUnscheduled)(s)

	antiAffinity := s.workload(driver.RoleController).Pod.Spec.Affinity.PodAntiAffinity
	antiAffinity.RequiredDuringSchedulingIgnoredDuringExecution = []corev1.PodAffinityTerm{
		{TopologyKey: corev1.LabelHostname},
	}
}

func controllerSelectsNoNode(s site) {
	s.workload(driver.RoleController).Pod.Spec.NodeSelector["role"] = "none"
}

func denied(role driver.Role, rights ...driver.Right) change {
	return func(s site) { s.workload(role).Running.Denied.Value = rights }
}

func workloadTable() table {
	const reader = "extension-apiserver-authentication"

	noReader := denied(driver.RoleCPI, driver.Right{Verb: "get", Resource: "configmaps", Name: reader})
	rightsUnseen := func(s site) { hide(&s.workload(driver.RoleCPI).Running.Denied) }
	secondCPI := func(s site) {
		first := s.workload(driver.RoleCPI)

		second := *first
		second.Namespace = "old"
		s.setWorkloads(driver.CPI, []*evidence.Workload{first, &second})
	}

	return table{
		"single-install": {
			given("a healthy site").passes(),
			given("two CPIs", secondCPI).
				fails(onObject("DaemonSet old/"+cpiName), "it is a second CPI, beside "+onCPI().subject, runInstall),
			given("no workloads seen", installedUnseen).isBlind(),
			given("no driver runs", notInstalled).isIdle(),
		},
		"authentication-reader": {
			given("a healthy site").passes(),
			given("no RoleBinding", noReader).fails(onCPI(), "may not read the ConfigMap kube-system/"+reader,
				"kubectl -n kube-system create rolebinding vsphere-cpi-kube-system-reader --role="+reader+"-reader "+
					"--serviceaccount=kube-system:cloud-controller-manager"),
			given("no rights seen", rightsUnseen).isBlind(),
			given("no driver runs", notInstalled).isIdle(),
		},
		"rbac": {
			given("a healthy site").passes(),
			given("an old role", denied(driver.RoleController, driver.Right{Verb: "list", Resource: "pods"})).
				fails(onController(), "its account vsphere-csi-controller may not list pods", runInstall),
			given("what another check reports", noReader).passes(),
			given("no rights seen", rightsUnseen).isBlind(),
			given("no driver runs", notInstalled).isIdle(),
		},
		"parts":        partScenarios(),
		"pod-security": podSecurityScenarios(),
		PlacementCheck: placementScenarios(),
	}
}

func partScenarios() []scenario {
	csi := onTopic("the CSI driver")

	return []scenario{
		given("a healthy site").passes(),
		given("no controller", noWorkload(driver.RoleController)).fails(csi, "it has no controller", runInstall),
		given("no replicas", func(s site) { s.workload(driver.RoleController).Desired = 0 }).
			fails(onController(), "it is scaled to 0",
				"kubectl -n vmware-system-csi scale deployment vsphere-csi-controller --replicas=1"),
		given("no node plugin", noWorkload(driver.RoleNode)).fails(csi, "it has no DaemonSet", runInstall),
		given("no CSIDriver", func(s site) { s.CSIDriver.Value = nil }).
			fails(onObject("CSIDriver csi.vsphere.vmware.com"), "it does not exist", runInstall),
		given("only its PVs", notInstalled).warns(csi, "it does not run, so its", runInstall),
		given("no CSIDriver seen", func(s site) { hide(&s.CSIDriver) }).isBlind(),
		given("nothing yet", notInstalled, noVolumes).isIdle(),
	}
}

func podSecurityScenarios() []scenario {
	const (
		refuses = "it enforces Pod Security baseline, which refuses the drivers' pods"
		label   = "kubectl label namespace vmware-system-csi pod-security.kubernetes.io/enforce=privileged --overwrite"
	)

	namespace := target{subject: "namespace " + csiNamespace, object: "Namespace " + csiNamespace}
	mayNotTry := func(s site) { s.workload(driver.RoleNode).Admission.Value.MayNotTry = true }
	noNamespace := func(s site) { s.workload(driver.RoleCPI).Admission.Value.NoNamespace = true }

	return []scenario{
		given("a healthy site").passes(),
		given("baseline", refusedByPodSecurity).fails(namespace, refuses, label),
		given("baseline, before an install", refusedByPodSecurity, beforeInstall).fails(namespace, refuses, label),
		given("no trial pod", func(s site) { hide(&s.workload(driver.RoleNode).Admission) }).isBlind(),
		given("a read-only role", mayNotTry).
			expecting(expected{status: Pass, about: namespace, message: "this user may not try a new one"}),
		given("a read-only role, and no pod", mayNotTry, noPods(driver.RoleNode)).cannotTell("may not try a pod"),
		given("a read-only role, before an install", mayNotTry, beforeInstall).cannotTell("may not try a pod"),
		given("no namespace yet", without(driver.CSI), noNamespace, notInstalled).isIdle(),
	}
}

func placementScenarios() []scenario {
	noTolerations := func(s site) { s.workload(driver.RoleCPI).Pod.Spec.Tolerations = nil }
	forWindows := func(s site) {
		plugin := s.workload(driver.RoleNode)
		plugin.Role, plugin.Pod.Spec.NodeSelector[corev1.LabelOSStable] = driver.RoleWindows, "windows"
	}

	return []scenario{
		given("a healthy site").passes(),
		given("a label that no node has", controllerSelectsNoNode).
			fails(onController(), "no node can run it: no node has the labels").advising("in vsphere.yaml"),
		given("a taint", noTolerations).
			fails(onCPI(), "it does not tolerate the taint node-role.kubernetes.io/control-plane:NoSchedule"),
		given("too many replicas", crowded).fails(onController(), "its 2 replicas may not share a node, and only 1 fit",
			"kubectl -n vmware-system-csi scale deployment vsphere-csi-controller --replicas=1"),
		given("no Windows node", forWindows).passes(),
		given("no nodes seen", nodesUnseen).isBlind(),
		given("no nodes", noNodes).isIdle(),
	}
}
