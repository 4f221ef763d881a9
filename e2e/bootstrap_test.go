package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/render"
)

// dayZero has the flags that stand in for a cluster which does not exist yet.
const dayZero = " --vsphere-version 8.0U3 --kube-version 1.34"

func TestNewClusters(t *testing.T) {
	t.Parallel()

	for _, c := range []struct {
		system, title string
		site          setup
		deliver       deliver
	}{
		{"capi", "Cluster API", setup{}, deliverByClusterAPI},
		{"rancher", "Rancher", setup{distribution: "rke2"}, deliverByRancher},
		{"talos", "Talos", setup{distribution: "talos"}, deliverByTalos},
		{"k0s", "k0s", setup{distribution: "k0s", controlPlanes: -1, workers: 2}, deliverByK0s},
	} {
		t.Run(c.system, func(t *testing.T) {
			t.Parallel()

			e := newEnv(t, c.site)
			if c.system == "k0s" {
				e.proxy.ReportVersion("v1.34.3+k0s")
			}

			render := "render --secrets inline --yes --for " + c.system + " --out-dir " + e.path("out") + dayZero

			e.configure("csi: {snapshots: {controller: {enabled: true, bundledIsDisabled: true}}}\n")
			e.ok(render).writesNothing().lacks("Context:")
			e.bootUp(func() { c.deliver(e, "out") })

			e.ok("doctor").has("0 failed, 0 warned, 0 unknown")
			e.requireManager(c.title)

			e.remove("secrets.v1./kube-system/vsphere-cloud-secret")
			e.run("doctor").exits(2).has("[cpi-secret]", "Render again with --for "+c.system).lacks("existingSecret")

			// An upgrade arrives the same way.
			e.ok(render + " --set cpi.logLevel=4")
			c.deliver(e, "out")
			e.settle(untilReady)

			args := e.daemonSet("kube-system", cpiName).Spec.Template.Spec.Containers[0].Args
			if !slices.Contains(args, "--v=4") {
				t.Errorf("the CPI has the arguments %q", args)
			}

			e.requireHandOver(c.title)
		})
	}
}

// bootUp delivers the drivers to nodes that wait for the CPI and have no network yet.
func (e *env) bootUp(deliver func()) {
	e.Helper()

	var names []string
	for _, node := range get(e.CoreV1().Nodes().List(e.Context(), metav1.ListOptions{}))(e).Items {
		names = append(names, node.Name)
	}

	e.kubectl("", "taint", "nodes", "--all", "node.kubernetes.io/not-ready:NoSchedule").exits(0)
	deliver()

	e.eventually("the CPI has initialized the nodes", func() bool {
		return !slices.ContainsFunc(names, func(name string) bool { return e.node(name).Spec.ProviderID == "" })
	})

	e.kubectl("", "taint", "nodes", "--all", "node.kubernetes.io/not-ready-").exits(0)
	e.settle(untilReady)
	e.requireWorking(names...)
}

// requireManager wants "status" to name a system, and a new password to be left to it.
func (e *env) requireManager(title string) {
	e.Helper()

	status := decode[ops.Status](e.ok("status -o json"))
	if len(status.Releases) != 2 || !ptr.Equal(status.UpgradeDue, new(false)) {
		e.Errorf("the status is %+v", status)
	}

	for _, r := range status.Releases {
		if !r.Ready || r.ManagedBy != title || r.Source != "manifests that vsphere-install rendered" {
			e.Errorf("the status of the %s is %+v", r.Driver.Title(), r)
		}
	}

	e.ok("install --credentials-only").has(title + " applies the Secret").writesNothing()
}

// requireHandOver follows the kubectl commands of each refusal, after which the drivers can be adopted.
func (e *env) requireHandOver(title string) {
	e.Helper()

	kubectl := get(lab.Program("kubernetes-client", "kubectl"))(e)
	e.vars["PATH"] = filepath.Dir(kubectl) + string(filepath.ListSeparator) + os.Getenv("PATH")

	r := e.refuses("install --adopt --yes", title+" manages ", "would undo vsphere-install's changes")

	const workloads = 4

	for range workloads {
		for _, command := range regexp.MustCompile(`(?m)^ +kubectl .*`).FindAllString(r.stderr, -1) {
			e.exec(e.command("sh", "-c", command)).exits(0)
		}

		r = e.run("install --adopt --yes")
		if r.code == 0 {
			break
		}
	}

	r.exits(0)
	e.ok("status").lacks(title + "  ")
}

func TestOnePatchForTalos(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{distribution: "talos"})
	r := e.ok("render --for talos --secrets inline" + dayZero)
	e.write("patch.yaml", r.stdout)

	// The workers' patch is taken from the notes.
	forWorkers := regexp.MustCompile(`--config-patch-worker '(.*)'`).FindStringSubmatch(r.stderr)[1]

	controlPlane, worker := e.machineConfigs(
		"--config-patch-control-plane", "@patch.yaml", "--config-patch-worker", forWorkers)

	if len(controlPlane.Cluster.InlineManifests) != 2 || !controlPlane.Cluster.ExternalCloudProvider.Enabled {
		t.Errorf("the control plane gets %+v", controlPlane)
	}

	if !worker.Cluster.ExternalCloudProvider.Enabled {
		t.Error("the workers would not wait for the CPI")
	}
}

func TestExternalSecrets(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.serve("external-secret")

	clear(e.vars)
	e.ok("render --secrets external --out-dir " + e.path("out"))
	e.kubectl("", "apply", "--validate=strict", "-k", "out").exits(0)

	// The API server's copies have the CRD's defaults, and lack what it does not know.
	stored := e.kubectl("", "get", "externalsecrets", "--all-namespaces", "-o", "json").exits(0)

	for _, object := range decode[struct{ Items []*unstructured.Unstructured }](stored).Items {
		entry := map[string]string{"username": lab.Username, "password": lab.Password + "\n"}

		secret := get(lab.ResolveExternalSecret(render.Object{Unstructured: object}, entry))(e)
		secret.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(object, object.GroupVersionKind())})
		e.createOrPatch(render.Objects{secret})
	}

	e.settle(untilReady)
	e.requireWorking("cp-1", "worker-1")

	// Whoever keeps the password in a store has none at hand.
	e.ok("status")
	e.ok("doctor").has("0 failed")

	e.vars["VSPHERE_PASSWORD"] = lab.Password
	e.ok("doctor").has("0 failed, 0 warned, 0 unknown")
	e.ok("install --credentials-only").has("the ExternalSecret vsphere-config-secret applies").writesNothing()
}
