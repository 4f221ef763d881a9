package e2e

import (
	"os"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func TestDirectoryAppliesInOnePass(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.ok("render --out-dir " + e.path("out")).writesNothing()
	e.kubectl("", "apply", "-k", "out").exits(0)
	e.settle(untilCalm)
	e.run("doctor").exits(2).has("[config-present]", "[cpi-secret]", "render --secrets only").lacks("existingSecret")

	e.kubectl(e.ok("render --secrets only").stdout, "apply", "--server-side", "-f", "-").exits(0)
	e.settle(untilReady)
	e.requireWorking("cp-1", "worker-1")
	e.ok("doctor").has("0 failed, 0 warned, 0 unknown")
	e.kubectl("", "get", "secrets", "-A", "-o", "yaml").exits(0).lacks("last-applied")

	// Having been applied changes neither the facts that matter nor the files.
	e.ok("render --check --out-dir " + e.path("out"))

	// The step that it prints is the one that the server needs.
	e.configure("storageClasses: [{name: vsphere-csi, fsType: xfs}]\n", "[Lab Datacenter]", "[Lab Datacenter, Annex]")
	e.ok("render --out-dir "+e.path("out")).
		has("kubectl delete storageclass vsphere-csi", "Apply the Secrets again first")

	e.kubectl("", "apply", "-k", "out").exits(1).has("parameters")
	e.kubectl("", "delete", "storageclass", "vsphere-csi").exits(0)
	e.kubectl("", "apply", "-k", "out").exits(0)
	e.run("doctor").exits(2).has("FAIL [secret-current]")
}

// RKE2 and K3s apply one file from their manifests directory, while every node is tainted and there is no DNS.
func TestBootstrapFromOneFile(t *testing.T) {
	for _, distribution := range []string{"rke2", "k3s"} {
		t.Run(distribution, func(t *testing.T) {
			e := newEnv(t, setup{cluster: rke2, distribution: distribution})
			for _, name := range []string{"cp-1", "worker-1"} {
				e.kubectl("", "taint", "node", name, "node.kubernetes.io/not-ready:NoSchedule").exits(0)
			}

			const render = "render --secrets inline --vsphere-version 7.0U3 --kube-version 1.29"
			manifests := e.ok(render + " --distribution " + distribution).stdout
			e.kubectl(manifests, "create", "-f", "-").exits(0)
			e.eventually("the CPI has initialized the nodes", func() bool {
				return e.node("worker-1").Spec.ProviderID != "" && e.node("cp-1").Spec.ProviderID != ""
			})

			pod := e.daemonSet("kube-system", cpiName).Spec.Template.Spec
			if !pod.HostNetwork || pod.DNSPolicy != "Default" {
				t.Errorf("the CPI needs the cluster's network: %v, %s", pod.HostNetwork, pod.DNSPolicy)
			}

			e.kubectl("", "taint", "nodes", "--all", "node.kubernetes.io/not-ready-").exits(0)
			e.settle(untilReady)
			e.requireWorking("cp-1", "worker-1")
		})
	}
}

func TestExampleFleetIsCurrent(t *testing.T) {
	e := &env{TB: t, Cluster: &lab.Cluster{}, dir: t.TempDir()}
	fleet := repoPath("examples/fleet")

	command := e.command(e.program(), "render", "-f", fleet+"/base.yaml", "--fleet", fleet, "--check")
	command.Env = []string{"KUBECONFIG=" + os.DevNull}
	e.exec(command).exits(0).has("2 up to date")
}
