package e2e

import (
	"fmt"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func (e *env) requireOnlyOurs(cpiNamespace, csiNamespace string) {
	e.Helper()
	var got []string
	for _, w := range get((&kube.Client{Interface: e.Interface}).Workloads(e.Context()))(e) {
		if got = append(got, w.String()); strings.Contains(w.Pod.String(), "LEFT_OVER") {
			e.Errorf("%s keeps a setting of the old install", w)
		}
	}
	for _, want := range []string{"DaemonSet " + cpiNamespace + "/" + cpiName, "Deployment " + csiNamespace + "/vsphere-csi-controller", "DaemonSet " + csiNamespace + "/vsphere-csi-node"} {
		if len(got) != 3 || !strings.Contains(fmt.Sprint(got), want) {
			e.Errorf("the workloads are %q, want three with %s", got, want)
		}
	}
	for _, secret := range get(e.CoreV1().Secrets("").List(e.Context(), metav1.ListOptions{}))(e).Items {
		isRecord := secret.Labels["owner"] == "helm"
		if isRecord && secret.Labels["vsphere-install/run"] == "" || secret.Name == "vsphere-install-adoption" || secret.Name != "vccm" && strings.Contains(fmt.Sprint(secret.Annotations), "word#1") {
			e.Errorf("the Secret %s/%s is left over, or has the password in an annotation", secret.Namespace, secret.Name)
		}
	}
	e.requireWorking("cp-1", "worker-1")
	e.ok("diff")
}

func TestAdoption(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		cpi, csi old
		found    []string
	}{
		"upstream's manifests": {upstreamCPI, upstreamCSI, []string{"version 3.3.1, from upstream's manifests"}},
		"upstream's chart":     {upstreamChartCPI, upstreamCSI.with(func(o *old) { o.Replicas, o.Broken = 3, true }), []string{"upstream's chart, as Helm release kube-system/vsphere-cpi"}},
		"Rancher":              {rancherCPI, rancherCSI, []string{"Rancher's chart, as Helm release kube-system/rancher-vsphere-csi"}},
		"vsphere-tmm":          {tmmCPI, tmmCSI, []string{"vsphere-tmm's chart, as Helm release vsphere/cpi", "vsphere-tmm's chart, as Helm release vsphere/vsphere-csi"}},
		"cormachogan":          {upstreamManifestsCPI, cormachoganCSI, []string{"version 2.0.0, from cormachogan's chart"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := newEnv(t, setup{})
			e.addVolume("data")
			e.installOld(c.cpi)
			e.installOld(c.csi)
			class := e.class("vsphere-csi-sc")
			e.refuses("install", append(c.found, "install --adopt")...)
			e.run("diff --adopt").exits(2).lacks("word#1").writesNothing()
			if r := e.ok("install --adopt"); c.cpi.Secret == "vccm" {
				r.has("Secret kube-system/vccm holds the old install's login, and stays")
			}
			e.requireOnlyOurs(c.cpi.Namespace, c.csi.Namespace)
			if now := e.class("vsphere-csi-sc"); now.ResourceVersion != class.ResourceVersion || e.csiConfig(c.csi.Namespace).Global.ClusterID != "lab" {
				t.Error("the old class or the cluster ID has changed")
			}
			if e.class("vsphere-csi").Annotations["storageclass.kubernetes.io/is-default-class"] != "" {
				t.Error("there are two default classes")
			}
			if c.cpi.Release != "" && c.cpi.Release != "vsphere-cpi" {
				e.helm("3", "uninstall", c.cpi.Release, "-n", c.cpi.Namespace).exits(1).has("not found")
			}
		})
	}
}

func TestAdoptingOurOwnChartsFromPlainHelm(t *testing.T) {
	t.Parallel()
	for _, major := range []string{"3", "4"} {
		t.Run("Helm "+major, func(t *testing.T) {
			t.Parallel()
			e := newEnv(t, setup{})
			e.configure("vsphereVersion: 7.0U3\n", "passwordEnv: VSPHERE_PASSWORD", "password: '"+lab.Password+"'")
			for _, name := range []string{"vsphere-cpi", "vsphere-csi"} {
				e.helm(major, "install", name, repoPath("charts/"+name), "-n", "vsphere", "--create-namespace", "-f", "vsphere.yaml").exits(0).has("It works when")
			}
			e.settle(true)
			pods := e.pods("")
			e.refuses("install", "our chart, installed by plain Helm")
			e.ok("install --adopt")
			e.requireOnlyOurs("vsphere", "vsphere")
			e.requirePasswordIn("vsphere")
			if now := e.pods(""); fmt.Sprint(now) != fmt.Sprint(pods) {
				t.Errorf("the pods were %v, and are %v", pods, now)
			}
		})
	}
}

func (e *env) requirePasswordIn(namespace string) {
	e.Helper()
	if got := e.csiConfig(namespace).VirtualCenter["127.0.0.1"].Password; got != lab.Password {
		e.Errorf("the driver's password is %q", got)
	}
}

func TestImportThenAdoptKeepsWhatIsInUse(t *testing.T) {
	t.Parallel()
	e := newEnv(t, setup{})
	e.must(e.vc.Tag(t.Context(), "k8s-region", "r", 0, 1))
	e.must(e.vc.Tag(t.Context(), "k8s-zone", "z", 0, 1))
	windows := lab.Node("windows-1", "kubeadm", false)
	windows.Labels["kubernetes.io/os"] = "windows"
	e.vc.AddVM("windows-1", 0)
	e.must(e.AddNode(t.Context(), windows))
	e.installOld(upstreamCPI.with(func(o *old) { o.More = "labels: {region: k8s-region, zone: k8s-zone}" }))
	e.installOld(upstreamCSI.with(func(o *old) {
		o.Namespace, o.Version, o.ClusterID, o.GeneratedID, o.More = "storage", "3.8.0", "", true, "[Labels]\n    region = k8s-region\n    zone = k8s-zone"
	}))
	e.refuses("install --adopt", "would drop what it uses", "zone labels")
	e.refuses("install --adopt --set topology.region=k8s-region --set topology.zone=k8s-zone", "Windows nodes", "failure-domain.beta.kubernetes.io/zone")

	e.write("vsphere.yaml", e.ok("import --from-cluster").has("generatedClusterID: true", "clusterID: lab", "namespace: storage").writesNothing().stdout)
	e.ok("install --adopt").has("vsphere-csi 3.8.0 in storage", "the live driver is newer")
	conf := string(e.secret("storage", "vsphere-config-secret").Data["csi-vsphere.conf"])
	if strings.Contains(conf, "cluster-id") || !strings.Contains(conf, `label = "failure-domain.beta.kubernetes.io/zone"`) {
		t.Errorf("the config is:\n%s", conf)
	}
	if class := e.class("vsphere-csi-sc"); class.Parameters["storagepolicyname"] != "Gold" || class.Annotations["storageclass.kubernetes.io/is-default-class"] != "true" {
		t.Errorf("the class is %v", class)
	}
	e.daemonSet("storage", "vsphere-csi-node-windows")

	// The generated ID outlives an uninstall, and binds the next install.
	e.ok("uninstall --yes")
	e.configure("", "clusterID: lab", "clusterID: other")
	e.refuses("install", `registered under "lab"`)
	e.refuses("install -n other", "move the ConfigMap to other")
}

func TestFailedAdoptionRestoresTheOldInstall(t *testing.T) {
	for name, pair := range map[string][2]old{"Rancher": {rancherCPI, rancherCSI}, "other selectors": {upstreamManifestsCPI, tmmCSI}} {
		t.Run(name, func(t *testing.T) {
			e := newEnv(t, setup{})
			e.addVolume("data")
			e.installOld(pair[0])
			e.installOld(pair[1])
			before := e.snapshot()
			failing := "install --adopt --timeout 2s --set images.syncer.tag=" + lab.MissingImage
			e.proxy.CutAt(28, true) // so that the undoing rests on the journal alone
			e.run(failing).exits(1).has("unfinished")
			e.expireLock()
			e.refuses("install", "an adoption was interrupted")
			e.run(failing).exits(1).has("the old install is back as it was")
			e.settle(true)
			e.sameAs(before, "after the failed adoption")
		})
	}
}

func TestHandOver(t *testing.T) {
	t.Parallel()
	e := newEnv(t, setup{})
	e.installOld(upstreamCPI)
	e.installOld(upstreamCSI)
	for _, c := range []struct{ field, key, value, want string }{
		{"labels", "helm.toolkit.fluxcd.io/name", "csi", "suspend helmrelease csi"},
		{"labels", "kustomize.toolkit.fluxcd.io/name", "infra", "prune: false"},
		{"annotations", "argocd.argoproj.io/tracking-id", "csi:apps/Deployment", "--cascade=false"},
	} {
		e.patch(controllerKey, fmt.Sprintf(`{"metadata":{%q:{%q:%q}}}`, c.field, c.key, c.value))
		e.refuses("install --adopt", c.want, "would undo our changes", c.key+"-")
		e.patch(controllerKey, fmt.Sprintf(`{"metadata":{%q:{%q:null}}}`, c.field, c.key))
	}
	e.patch("nodes.v1.//cp-1", `{"metadata":{"annotations":{"cluster.x-k8s.io/machine":"m"}}}`)
	e.create("{apiVersion: v1, kind: Secret, metadata: {name: cloud-provider-vsphere-credentials, namespace: kube-system}}")
	e.refuses("install --adopt", "Cluster API", "ClusterResourceSet")

	e.proxy.ReportVersion("v1.34.3-eks-1234567")
	e.refuses("install --adopt", "EKS Anywhere", "set cpi.enabled to false").lacks("CLUSTER-crs-0")
	e.refuses("install --adopt --set cpi.enabled=false", "EKS Anywhere", "disableCSI: true")

	e = newEnv(t, setup{cluster: rke2})
	e.installOld(rancherCPI.with(func(o *old) { o.Version = "1.29.0" }))
	e.installOld(rancherCSI)
	e.addCRD("helm.cattle.io", "HelmChart", "Namespaced")
	for _, name := range []string{"rancher-vsphere-cpi", "rancher-vsphere-csi"} {
		e.create("{apiVersion: helm.cattle.io/v1, kind: HelmChart, metadata: {name: " + name + ", namespace: kube-system}}")
	}
	r := e.refuses("install --adopt", "1. Save the settings: vsphere-install import --from-cluster", ".yaml.skip", "built-in cloud controller off", "no downtime")
	r.has("touch '/var/lib/rancher/rke2/server/manifests/rancher-vsphere-csi.yaml.skip'").lacks("machineSelectorFiles")

	e.patch("nodes.v1.//cp-1", `{"metadata":{"labels":{"rke.cattle.io/machine":"m"}}}`)
	e.followKubectlSteps(e.refuses("install --adopt", "spec.rkeConfig.machineSelectorFiles"))
	e.ok("install --adopt")
	e.requireOnlyOurs("kube-system", "kube-system")
}

// followKubectlSteps runs the kubectl commands that a refusal prints.
func (e *env) followKubectlSteps(refusal result) {
	e.Helper()

	for line := range strings.Lines(refusal.stderr) {
		if _, arguments, found := strings.Cut(line, "kubectl "); found {
			e.kubectl("", strings.Fields(arguments)...).exits(0)
		}
	}
}

func TestHandOverFromK3s(t *testing.T) {
	t.Parallel()

	const addonMarks = `{"objectset.rio.cattle.io/owner-gvk": "k3s.cattle.io/v1, Kind=Addon",
		"objectset.rio.cattle.io/owner-name": %q}`

	// The CPI comes from a HelmChart with a name of the user's choice, and the CSI driver from plain manifests.
	e := newEnv(t, setup{distribution: "k3s"})
	e.installOld(tmmCPI)
	e.installOld(upstreamCSI)
	e.patch(controllerKey, fmt.Sprintf(`{"metadata":{"annotations":`+addonMarks+`}}`, "storage"))

	e.addCRD("helm.cattle.io", "HelmChart", "Namespaced")
	e.addCRD("k3s.cattle.io", "Addon", "Namespaced")
	e.create(`{apiVersion: k3s.cattle.io/v1, kind: Addon, metadata: {name: cloud, namespace: kube-system},
		spec: {source: /data/server/manifests/my site/cloud.yml}}`)
	e.create(fmt.Sprintf(`{apiVersion: helm.cattle.io/v1, kind: HelmChart,
		metadata: {name: cpi, namespace: default, annotations: `+addonMarks+`}, spec: {targetNamespace: vsphere}}`,
		"cloud"))
	e.create("{apiVersion: helm.cattle.io/v1, kind: HelmChart, metadata: {name: traefik, namespace: kube-system}}")

	e.followKubectlSteps(e.refuses("install --adopt", "K3s manages the HelmChart cpi,",
		"touch '/data/server/manifests/my site/cloud.yml.skip'").lacks("rke2", "RKE2", "traefik"))
	e.followKubectlSteps(e.refuses("install --adopt", "K3s manages Deployment",
		"touch '/var/lib/rancher/k3s/server/manifests/storage.yaml.skip'"))

	e.ok("install --adopt")
	e.requireOnlyOurs("vsphere", csiNamespace)
}

func TestHandOverFromFleet(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.installOld(upstreamCPI)
	e.installOld(tmmCSI)

	markRelease := func(keepResources string) {
		records := storage.Init(driver.NewSecrets(e.CoreV1().Secrets(tmmCSI.Namespace)))
		record := get(records.Last(tmmCSI.Release))(e)
		record.Chart.Metadata.Annotations = map[string]string{
			"fleet.cattle.io/bundle-id":      "infra-csi",
			"fleet.cattle.io/keep-resources": keepResources,
		}
		e.must(records.Update(record))
	}

	markRelease("false")
	e.refuses("install --adopt", "Rancher Fleet bundle infra-csi", "keepResources: true")

	markRelease("true")
	e.followKubectlSteps(e.refuses("install --adopt", "Rancher Fleet bundle infra-csi").lacks("keepResources"))

	e.ok("install --adopt")
	e.requireOnlyOurs("kube-system", tmmCSI.Namespace)
}

func TestAdoptionReplacesNoClass(t *testing.T) {
	t.Parallel()
	e := newEnv(t, setup{})
	e.installOld(upstreamCPI)
	e.installOld(upstreamCSI)
	e.create(class("vsphere-csi", "storagepolicyname", lab.Policy))
	e.create("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: nfs}, provisioner: nfs.csi.k8s.io}")
	e.refuses("install --adopt --set storageClasses[0].name=nfs", "StorageClass nfs is a class of nfs.csi.k8s.io")
	e.refuses("install --adopt --set storageClasses[0].name=vsphere-csi", "the settings of StorageClass vsphere-csi")
	e.create(class("blank", "storagepolicyname", ""))
	e.ok("import --from-cluster").has("StorageClass blank: the whole class").lacks("name: blank")
	before := e.class("vsphere-csi").ResourceVersion
	e.ok("install --adopt").has("the driver already has a class vsphere-csi")
	if e.ok("diff"); e.class("vsphere-csi").ResourceVersion != before {
		t.Error("the built-in class has replaced the old one")
	}
}
