package e2e

import (
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/ops"
)

func TestCommandsOnAnotherInstallWithoutAFile(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.withoutConfig()
	e.refuses("status", "no vSphere driver")
	e.refuses("detect", "there is no vsphere.yaml here, and the cluster has no vSphere driver")

	e.installOld(upstreamChartCPI)
	e.installOld(upstreamCSI)
	e.patch(controllerKey, `{"metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "csi:apps/Deployment"}}}`)

	logins := e.vc.Logins.Load()

	e.ok("status").writesNothing().
		hasRow("vsphere-cpi +kube-system", "1.34.0", "deployed", "yes", "Helm", "upstream's chart").
		hasRow("vsphere-csi-controller", "3.3.1", "yes, 3 of 3 pods", "Argo CD").
		has("An upgrade is due, by what manages each driver", "3.3.1", "3.7.3")
	e.ok("detect").has("vSphere 8.0U3", "3.3.1 in vmware-system-csi, cluster ID lab")
	e.ok("images").has("driver:v3.7.3", "cloud-provider-vsphere:v1.34.0")
	e.ok("images --set images.registry=mirror.example.com").has("mirror.example.com/")

	if e.vc.Logins.Load() != logins {
		t.Error("they have logged in to vCenter")
	}

	e.remove(nodePluginKey)
	e.ok("status").hasRow("vsphere-csi-controller", "no, ").has("is not ready: there is no ")

	e.vc.Close()

	if status := decode[ops.Status](e.ok("status -o json")); status.UpgradeDue != nil || status.VSphereVersion != "" {
		t.Errorf("without vCenter it claims to know: %+v", status)
	}
}

func TestKubeContextChoosesTheCluster(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.configure("kubeContext: gone\n")

	for _, command := range []string{"status", "install", "uninstall --yes", "verify", "rollback"} {
		e.refuses(command, "gone")
	}

	e.ok("detect --kube-context lab")

	e.configure("kubeContext: lab\n")
	e.ok("detect").has("Context: lab")
}

// Each plan is also made from its saved evidence, as is every run of doctor in these tests.
func TestPlanningAnUpgrade(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{cluster: rke2, vsphere: "7.0U2"})
	e.ok("install")
	e.ok("diff").has("No differences.", "(unchanged; for the reasons").lacks("upstream pairs")
	e.run("diff --summary --set cpi.logLevel=7").exits(2).has("update DaemonSet kube-system/").lacks("@@")

	e.ok("doctor --to-vsphere 8.0U3").writesNothing().
		hasRow("vSphere", "7.0U2", "8.0U3").
		has("Features gained: snapshots.", "1. Upgrade vCenter to 8.0U3.", "This turns on snapshots.")

	e.ok("doctor --to-kube 1.31").has(
		"1. Upgrade Kubernetes to 1.30.",
		"The drivers go first, since CSI 3.3.1 is not supported on Kubernetes 1.31.",
		"vsphere-install install --set csi.version=3.4.0",
	)

	// The newer drivers' syncer needs TLS that this vCenter does not offer.
	e.run("doctor --to-kube 1.36").exits(2).has("FAIL [upgrade-syncer]", "The upgrade is blocked.")
	e.ok("doctor --to-kube 1.36 --to-vsphere 8.0U3").has("Nothing that was checked blocks")

	e.run("doctor --to-kube 1.31 --set csi.version=3.3.1").exits(2).has("FAIL [upgrade-driver]", "Remove csi.version")

	e.vc.SetHostVersion(0, "6.7U3")
	e.run("doctor --to-vsphere 8.0U3").exits(2).has("FAIL [upgrade-hosts]")

	e.refuses("doctor --to-kube 1.28", "cannot be downgraded")
}
