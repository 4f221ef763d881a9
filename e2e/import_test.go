package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestImportCarriesTheLivePodsSettingsIntoTheAdoption(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.installOld(upstreamCPI)
	e.installOld(upstreamCSI)

	cpi := e.daemonSet("kube-system", upstreamCPI.Name)
	pod := &cpi.Spec.Template.Spec
	pod.Tolerations = append(pod.Tolerations, corev1.Toleration{Key: "infra", Operator: corev1.TolerationOpExists})
	pod.Containers[0].Image = "mirror.example.com/k8s/cloud-pv-vsphere/cloud-provider-vsphere:v" + upstreamCPI.Version
	pod.Containers[0].Resources.Limits = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m")}
	get(e.AppsV1().DaemonSets("kube-system").Update(t.Context(), cpi, metav1.UpdateOptions{}))(e)

	imported := e.ok("import --from-cluster").
		has("key: infra", "repository: mirror.example.com/k8s/cloud-pv-vsphere/cloud-provider-vsphere").
		lacks("affinity:", "registry:").
		writesNothing()

	e.write("vsphere.yaml", imported.stdout)
	e.ok("install --adopt")

	adopted := e.daemonSet("kube-system", "vsphere-cloud-controller-manager").Spec.Template.Spec.Containers[0]
	if adopted.Resources.Limits.Cpu().String() != "100m" {
		t.Errorf("the CPI has the resources %v", adopted.Resources)
	}
}

func TestImportReadsTheLiveSnapshotClass(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.ok("install --set csi.snapshots.enabled=true --set csi.snapshots.class.deletionPolicy=Retain")

	imported := e.ok("import --from-cluster").
		has("deletionPolicy: Retain").
		lacks("tolerations:", "resources:", "affinity:", "replicas:", "annotations:")

	e.write("vsphere.yaml", imported.stdout)
	e.ok("diff")
}
