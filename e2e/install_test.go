package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/ops"
)

// requireWorking expects the CPI to have initialized these nodes, and the CSI driver to have registered on them.
func (e *env) requireWorking(nodes ...string) {
	e.Helper()

	registered := get((&kube.Client{Interface: e.Interface}).Registrations(e.Context()))(e)
	for _, name := range nodes {
		node := e.node(name)
		_, ok := registered[name]

		initialized := !kubeapi.IsUninitialized(node) && node.Spec.ProviderID == "vsphere://"+lab.UUID(name)
		if !ok || !initialized {
			e.Errorf(
				"node %s: registered %v, providerID %q, taints %v",
				name,
				ok,
				node.Spec.ProviderID,
				node.Spec.Taints,
			)
		}
	}
}

// This is the main use case: vSphere 6.7U3, a namespace of one's own, and a mirror.
func TestInstallOn67InItsOwnNamespace(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{vsphere: "6.7U3"})
	e.ok("detect").has("vSphere 6.7U3 (API 6.7.3, build 16046713)", "kubeadm").writesNothing()

	if n := e.vc.Logins.Load(); n != 0 {
		t.Errorf("detect logged in %d times", n)
	}

	e.ok("install -n vsphere --set images.registry=mirror.example.com").has("cannot expand volumes", "is untested")
	e.requireWorking("cp-1", "worker-1")

	if n := e.vc.Logins.Load(); n != 1 {
		t.Errorf("install logged in %d times", n)
	}

	pod := e.controller("vsphere").Spec.Template.Spec
	got := images(pod)

	allMirrored := strings.Count(got, "mirror.example.com/") == len(pod.Containers)
	if strings.Contains(got, "resizer") || !allMirrored || !strings.Contains(got, "driver:v3.1.2") {
		t.Errorf("the controller runs %s", got)
	}

	if *e.class("vsphere-csi").AllowVolumeExpansion {
		t.Error("the StorageClass is expandable")
	}

	namespace := get(e.CoreV1().Namespaces().Get(t.Context(), "vsphere", metav1.GetOptions{}))(e)
	if level := namespace.Labels["pod-security.kubernetes.io/enforce"]; level != "privileged" {
		t.Errorf("the namespace enforces %q", level)
	}
}

func TestInstallOnEachKubernetes(t *testing.T) {
	t.Parallel()

	for _, c := range []struct {
		setup
		namespace, cpi, csi string
	}{
		{setup{cluster: lab.Options{Minor: "1.20"}, distribution: "kubeadm-1.19"}, csiNamespace, "1.20.1", "2.4.3"},
		{setup{cluster: lab.Options{Minor: "1.24"}}, csiNamespace, "1.24.6", "2.7.2"},
		{setup{cluster: rke2}, "kube-system", "1.29.0", "3.3.1"},
		{setup{cluster: current, controlPlanes: 3}, csiNamespace, "1.34.0", "3.7.3"},
	} {
		t.Run(c.cluster.Minor, func(t *testing.T) {
			t.Parallel()

			e := newEnv(t, c.setup)
			got := decode[ops.Result](e.ok("install -o json"))
			want := []ops.ReleaseResult{
				{Name: "vsphere-cpi", Namespace: "kube-system", Revision: 1, Version: c.cpi, Verified: true},
				{Name: "vsphere-csi", Namespace: c.namespace, Revision: 1, Version: c.csi, Verified: true},
			}

			if fmt.Sprint(got.Releases) != fmt.Sprint(want) {
				t.Errorf("got %v, want %v", got.Releases, want)
			}

			e.requireWorking("cp-1", "worker-1")

			replicas := max(c.controlPlanes, 1)
			if pods := e.pods(controllerPods); len(pods) != replicas {
				t.Errorf("%d controller pods, want %d", len(pods), replicas)
			}

			e.ok("install").has("Nothing to change", "revision 1").writesNothing()

			r := e.ok("diff")
			if r.stdout != "" {
				t.Errorf("diff after an install:\n%s", r)
			}

			e.settle(untilReady)
			e.ok("doctor").has("0 failed, 0 warned, 0 unknown")

			if c.cluster.Minor == "1.20" { // whose own driver has no snapshots
				e.addSnapshotCRDs()
			} else {
				e.ok("install " + withController)
				e.ok("status").has("Snapshots can be taken")
			}

			e.strictDryRun(c.cluster.Minor)
		})
	}
}

// strictDryRun sends the default and the fullest manifests for the cluster's version to the real server.
func (e *env) strictDryRun(minor string) {
	e.Helper()

	e.addCRD("monitoring.coreos.com", "ServiceMonitor", "Namespaced")
	e.addCRD("monitoring.coreos.com", "PrometheusRule", "Namespaced")

	all := " -f " + repoPath("golden/testdata/common-features.yaml")
	if minor != "1.20" {
		all += " --set csi.snapshots.enabled=true --set csi.snapshots.maxPerVolume=5"
		all += " --set cpi.nodes.excludeInternalSubnets=192.0.2.9/32"
	}

	if minor == "1.34" {
		all += " --set csi.windows.enabled=true --set csi.fileVolumes.netPermissions[0].ips=192.0.2.0/24"
	}

	const apply = "apply --server-side --force-conflicts --dry-run=server --validate=strict -f -"
	for _, flags := range []string{"", all} {
		manifests := e.ok("render --secrets inline" + flags).stdout
		e.kubectl(manifests, strings.Fields(apply)...).exits(0)
	}
}

func TestReleasesAreOrdinaryAndHoldNoPassword(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.configure("", "passwordEnv: VSPHERE_PASSWORD", "password: '"+lab.Password+"'")
	e.ok("install")

	for _, major := range []string{"3", "4"} {
		e.helm(major, "list", "-A").exits(0).has("vsphere-cpi-0.1.0", "vsphere-csi-0.1.0", "deployed", "3.7.3")
	}

	for name, namespace := range map[string]string{"vsphere-cpi": "kube-system", "vsphere-csi": csiNamespace} {
		e.helm("3", "get", "all", name, "-n", namespace).exits(0).
			has("existingSecret: vsphere-").
			lacks("word#1", "kind: Secret", "password:")

		// The recorded values render the recorded manifest, so plain Helm can carry on.
		recorded := e.helm("3", "get", "values", name, "-n", namespace, "-o", "yaml").exits(0)
		values := e.write("values.yaml", recorded.stdout)

		before := e.pods("app.kubernetes.io/name=" + name)
		e.helm("3", "upgrade", name, repoPath("charts/"+name), "-n", namespace, "-f", values).exits(0)
		e.settle(untilReady)

		if after := e.pods("app.kubernetes.io/name=" + name); fmt.Sprint(before) != fmt.Sprint(after) {
			t.Errorf("helm upgrade replaced the pods %v by %v", before, after)
		}

		e.helm("3", "uninstall", name, "-n", namespace).exits(0)
	}

	e.eventually("the pods are gone", func() bool { return len(e.pods("")) == 0 })
}

func TestForeignProviderIDs(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	for _, name := range []string{"cp-1", "worker-1"} {
		e.patch("nodes.v1.//"+name, `{"spec":{"providerID":"k3s://`+name+`","taints":null}}`)
	}

	e.refuses("install --skip-checks provider-id", "only with cpi.nodeDeletion: false")
	e.ok("install --set cpi.enabled=false").has("vsphere-csi 3.7.3").lacks("vsphere-cpi")
	e.ok("install --skip-checks provider-id --set cpi.nodeDeletion=false").has("vsphere-cpi 1.34.0")
}

func TestBlindInstall(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.configure("vsphereVersion: 7.0U3\n", fmt.Sprint(e.vc.Port()), closedPort)
	e.Kubelet.Route(get(strconv.Atoi(closedPort))(e), e.vc) // Only the pods reach vCenter.
	e.refuses("install", "the check login could not run", "--skip-checks login,provider-id")
	e.ok("install --skip-checks login,provider-id")
	e.ok("install --set csi.node.logLevel=2").has("UNKNOWN")
	e.refuses("install --set csi.controller.logLevel=2", "the check login could not run")
}

func TestTrust(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.write("ca.pem", e.vc.CA.PEM)
	e.configure("    caFile: ca.pem\n", "    thumbprint:", "    #")
	e.vc.Renew(nextYear())
	e.ok("install")

	e.withoutConfig()
	e.settle(untilReady)
	e.ok("doctor").has("0 failed, 0 warned, 0 unknown") // It finds the CA where the drivers do.

	e.write("ca.pem", lab.NewAuthority().PEM)
	e.configure("    caFile: ca.pem\n", "    thumbprint:", "    #")
	e.refuses("detect", "is not trusted", e.vc.Thumbprint())

	e.configure("    insecure: true\n", "    thumbprint:", "    #")
	e.ok("detect").has("is not verified")

	// On Linux, this variable replaces the system's roots.
	e.configure("", "    thumbprint:", "    #")
	e.vars["SSL_CERT_FILE"] = e.write("roots.pem", e.vc.CA.PEM)
	e.exec(e.command(e.program(), "detect")).exits(0).has("vSphere 8.0U3")
}

// asSecondVCenter returns one more entry for "vcenters". It goes by "localhost", since two servers must differ.
func asSecondVCenter(v *lab.VCenter) string {
	return strings.NewReplacer("clusterID: lab\nvcenters:\n", "", "127.0.0.1", "localhost").Replace(v.Config())
}

func TestSeveralVCenters(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{vsphere: "8.0U3"})
	second := get(lab.StartVCenter("7.0U2"))(e)
	defer second.Close()

	e.Kubelet.Route(second.Port(), second)

	second.AddVM("far-1", 0)
	far := lab.Node("far-1", "kubeadm", lab.Worker)
	far.Spec = corev1.NodeSpec{ProviderID: "vsphere://" + lab.UUID("far-1")}
	e.must(e.AddNode(t.Context(), far))

	for i, vc := range []*lab.VCenter{e.vc, second} {
		e.must(vc.Tag(t.Context(), "region", "r", 0, 1))
		e.must(vc.Tag(t.Context(), "zone", fmt.Sprint("z", i), 0, 1))
	}

	e.refuses("install", "far-1", "stale")

	e.configure(asSecondVCenter(second) + "topology: {region: region, zone: zone}\n")
	e.ok("install").has("Profile: vSphere 7.0U2", "vsphere-csi 3.6.0")

	if got := e.csiConfig(csiNamespace).VirtualCenter; len(got) != 2 {
		t.Errorf("the driver has the vCenters %v", got)
	}
}

func TestSeparateAccountsAndExistingSecrets(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.vc.SetPassword("reader", "r3ad")
	e.configure("    cpi: {username: reader, password: r3ad}\n")
	e.ok("install")

	got := string(e.secret("kube-system", "vsphere-cloud-secret").Data["127.0.0.1.username"])
	if got != "reader" || e.vc.Logins.Load() != 2 {
		t.Errorf("the CPI's user is %q, after %d logins", got, e.vc.Logins.Load())
	}

	e.configure("cpi: {existingSecret: own-cpi}\ncsi: {existingSecret: own-csi}\n", "    passwordEnv:", "    #")
	e.refuses("install", "own-cpi does not exist", "own-csi")

	e.copySecret("kube-system", "vsphere-cloud-secret", "own-cpi")
	e.copySecret(csiNamespace, "vsphere-config-secret", "own-csi")
	e.ok("install").has("deleted Secret kube-system/vsphere-cloud-secret")
	e.ok("uninstall --yes")
	e.secret(csiNamespace, "own-csi") // This fails the test if the Secret is gone.
}

func TestWaitingOnlyForReadyNodes(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.patch("nodes.v1.//worker-1", notReadyStatus, "status")
	e.ok("install").has("nodes that are not Ready: worker-1", "revision 1: ready")

	e = newEnv(t, setup{controlPlanes: -1, workers: -1})
	e.ok("install").has("vsphere-cpi 1.34.0 in kube-system, revision 1: applied, not verified")
}

func TestFailedFirstInstallStaysAndCarriesOn(t *testing.T) {
	e := newEnv(t, setup{})
	e.run("install --timeout 2s --set images.attacher.tag="+lab.MissingImage).exits(1).has(
		"pod vmware-system-csi/vsphere-csi-controller-",
		"container csi-attacher: ImagePullBackOff",
		"FAIL [images]",
		"stays in place",
	)

	e.helm("3", "list", "-n", csiNamespace).has("failed")
	e.helm("3", "list", "-n", "kube-system").has("deployed")
	e.ok("install").
		has("vsphere-cpi 1.34.0 in kube-system, revision 1", "vsphere-csi 3.7.3 in vmware-system-csi, revision 2")
}

func TestPodsMustStayUp(t *testing.T) {
	e := newEnv(t, setup{})
	e.Kubelet.Crash(func(pod *corev1.Pod, c corev1.Container) string {
		if c.Name == cpiName && len(pod.Status.ContainerStatuses) > 0 { // It crashes only after it has been ready.
			return "panic: nil map"
		}

		return ""
	})

	e.run("install --timeout 1s --settle 1s").exits(1).has("CrashLoopBackOff", "panic: nil map")
}

func TestFactsRenderLikeTheLiveSystems(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{controlPlanes: 3})
	e.addVolume("data")
	e.ok("install -n vsphere")

	live := e.ok("render").stdout
	facts := e.ok("detect -o yaml").stdout

	again := e.ok("detect -o yaml").stdout
	if again != facts {
		t.Errorf("the facts changed:\n%s\n%s", facts, again)
	}

	asJSON := e.write("facts.json", e.ok("detect -o json").stdout)

	e.vc.Close()
	e.proxy.Close()
	clear(e.vars)

	for _, file := range []string{e.write("facts.yaml", facts), asJSON} {
		offline := e.ok("render --facts "+file).has("replicas: 3", "namespace: vsphere").stdout
		if offline != live {
			t.Errorf("%s renders otherwise than the live systems", file)
		}
	}
}

func TestBuiltinStorageClassIsDefaultOnlyAtFirst(t *testing.T) {
	t.Parallel()

	const other = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/x,
  metadata: {name: other, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}`

	isDefault := func(e *env) bool {
		return e.class("vsphere-csi").Annotations["storageclass.kubernetes.io/is-default-class"] == "true"
	}

	e := newEnv(t, setup{})
	e.ok("install")

	e.create(other)
	e.ok("install").writesNothing()

	if !isDefault(e) {
		t.Error("the StorageClass is not the default in a cluster that had none")
	}

	e = newEnv(t, setup{})
	e.create(other)
	e.ok("install")

	e.remove("storageclasses.v1.storage.k8s.io//other")
	e.ok("install").writesNothing()

	if isDefault(e) {
		t.Error("the StorageClass became the default")
	}
}
