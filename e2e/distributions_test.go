package e2e

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func TestEachDistribution(t *testing.T) {
	t.Parallel()

	for _, c := range []struct{ name, version, kubeletDir string }{
		{"kubeadm", "", "/var/lib/kubelet"},
		{"rke2", "", "/var/lib/kubelet"},
		{"k3s", "", "/var/lib/kubelet"},
		{"talos", "", "/var/lib/kubelet"},
		{"rke1", "", "/var/lib/kubelet"},
		{"k0s", "v1.29.4+k0s", "/var/lib/k0s/kubelet"},
		{"microk8s", "", "/var/snap/microk8s/common/var/lib/kubelet"},
		{"unknown", "", "/var/lib/kubelet"},
	} {
		t.Run(c.name, func(t *testing.T) {
			// This control plane restricts every namespace but kube-system.
			e := newEnv(t, setup{cluster: rke2, distribution: c.name})
			e.proxy.ReportVersion(cmp.Or(c.version, "v1.29.4"))

			e.ok("install -n drivers").has("Kubernetes 1.29, " + c.name)
			e.requireWorking("cp-1", "worker-1")

			got := driver.OfDaemonSet(e.daemonSet("drivers", "vsphere-csi-node")).KubeletDir()
			if got != c.kubeletDir {
				t.Errorf("the kubelet directory is %s", got)
			}
		})
	}
}

// K3s renews this Lease for ServiceLB, also while its cloud controller is off.
func TestK3sIsJudgedByItsServersFlags(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{distribution: "k3s"})
	setArgs := func(args string) {
		e.patch("nodes.v1.//cp-1", fmt.Sprintf(`{"metadata":{"annotations":{"k3s.io/node-args":%q}}}`, args))
	}

	setArgs(`["server"]`)
	e.refuses("install", "node cp-1", "disable-cloud-controller: true")

	setArgs(`["server","--disable-cloud-controller","true"]`)
	e.create(fmt.Sprintf(`{apiVersion: coordination.k8s.io/v1, kind: Lease,
		metadata: {name: k3s-cloud-controller-manager, namespace: kube-system}, spec: {renewTime: %q}}`,
		time.Now().Format(metav1.RFC3339Micro)))

	e.ok("install")
}

func TestDetectionOfDetails(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{distribution: "rke1"})
	e.patch("nodes.v1.//cp-1", `{"status":{"nodeInfo":{"osImage":"Flatcar Container Linux"}}}`, "status")
	e.ok("render").has("path: /opt/rke/var/lib/kubelet")

	const args = `["server","--selinux","true","--kubelet-arg","root-dir=/data/kubelet"]`
	e.patch("nodes.v1.//cp-1", fmt.Sprintf(`{"metadata":{"annotations":{"rke2.io/node-args":%q}}}`, args))
	e.ok("render").has("type: spc_t", "path: /data/kubelet")

	e.create("{apiVersion: v1, kind: Namespace, metadata: {name: tkg-system}}")
	e.patch("nodes.v1.//cp-1", `{"metadata":{"annotations":null}}`)
	e.patch("nodes.v1.//worker-1", `{"metadata":{"annotations":null}}`)
	e.refuses("install", "Tanzu is not supported")

	e.addCRD("config.openshift.io", "Infrastructure", "Cluster")
	e.refuses("install", "OpenShift is not supported", "operators")
}

func TestRestrictedNamespaceIsNotEdited(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{cluster: rke2})
	e.create("{apiVersion: v1, kind: Namespace, metadata: {name: drivers}}")
	e.eventually("it has its ServiceAccount", func() bool {
		_, err := e.CoreV1().ServiceAccounts("drivers").Get(t.Context(), "default", metav1.GetOptions{})
		return err == nil
	})

	e.refuses("install -n drivers", "kubectl label namespace drivers pod-security.kubernetes.io/enforce=privileged")
}
