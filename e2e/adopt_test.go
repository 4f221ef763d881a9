package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// requireOnlyOurs expects working drivers of ours in these namespaces, and nothing of another installer.
func (e *env) requireOnlyOurs(cpiNamespace, csiNamespace string) {
	e.Helper()

	var got []string
	for _, w := range get((&kube.Client{Interface: e.Interface}).Workloads(e.Context()))(e) {
		got = append(got, w.String())
		if strings.Contains(w.Pod.String(), "LEFT_OVER") {
			e.Errorf("%s keeps a setting of the old install", w)
		}
	}

	for _, want := range []string{
		"DaemonSet " + cpiNamespace + "/" + cpiName,
		"Deployment " + csiNamespace + "/vsphere-csi-controller",
		"DaemonSet " + csiNamespace + "/vsphere-csi-node",
	} {
		if len(got) != 3 || !strings.Contains(fmt.Sprint(got), want) {
			e.Errorf("the workloads are %q, want three with %s", got, want)
		}
	}

	e.requireNoSecretLeftOver()
	e.requireWorking("cp-1", "worker-1")
	e.ok("diff")
}

func (e *env) requireNoSecretLeftOver() {
	e.Helper()

	for _, secret := range get(e.CoreV1().Secrets("").List(e.Context(), metav1.ListOptions{}))(e).Items {
		isOldRecord := secret.Labels["owner"] == "helm" && secret.Labels["vsphere-install/run"] == ""

		isJournal := secret.Name == "vsphere-install-adoption"
		if isOldRecord || isJournal {
			e.Errorf("the Secret %s/%s is left over", secret.Namespace, secret.Name)
		}

		// An adoption leaves the Secret of upstream's manifests as it is.
		stays := secret.Name == upstreamManifestsCPI.Secret
		if !stays && strings.Contains(fmt.Sprint(secret.Annotations), "word#1") {
			e.Errorf("the Secret %s/%s has the password in an annotation", secret.Namespace, secret.Name)
		}
	}
}

func TestAdoption(t *testing.T) {
	t.Parallel()

	for name, c := range map[string]struct {
		cpi, csi old
		found    []string
	}{
		"upstream's manifests": {
			cpi:   upstreamCPI,
			csi:   upstreamCSI,
			found: []string{"version 3.3.1, from upstream's manifests"},
		},
		"upstream's chart": {
			cpi: upstreamChartCPI,
			csi: upstreamCSI.with(func(o *old) {
				o.Replicas = 3
				o.Broken = true
			}),
			found: []string{"upstream's chart, as Helm release kube-system/vsphere-cpi"},
		},
		"Rancher": {
			cpi:   rancherCPI,
			csi:   rancherCSI,
			found: []string{"Rancher's chart, as Helm release kube-system/rancher-vsphere-csi"},
		},
		"vsphere-tmm": {
			cpi: tmmCPI,
			csi: tmmCSI,
			found: []string{
				"vsphere-tmm's chart, as Helm release vsphere/cpi",
				"vsphere-tmm's chart, as Helm release vsphere/vsphere-csi",
			},
		},
		"cormachogan": {
			cpi:   upstreamManifestsCPI,
			csi:   cormachoganCSI,
			found: []string{"version 2.0.0, from cormachogan's chart"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			e := newEnv(t, setup{})
			e.addVolume("data")
			e.installOld(c.cpi)
			e.installOld(c.csi)
			oldClass := e.class("vsphere-csi-sc")

			e.refuses("install", append(c.found, "install --adopt")...)
			e.run("diff --adopt").exits(2).lacks("word#1").writesNothing()

			r := e.ok("install --adopt")
			if c.cpi.Secret == "vccm" {
				r.has("Secret kube-system/vccm holds the old install's login, and stays")
			}

			e.requireOnlyOurs(c.cpi.Namespace, c.csi.Namespace)

			classChanged := e.class("vsphere-csi-sc").ResourceVersion != oldClass.ResourceVersion
			if classChanged || e.csiConfig(c.csi.Namespace).Global.ClusterID != "lab" {
				t.Error("the old StorageClass or the cluster ID has changed")
			}

			if e.class("vsphere-csi").Annotations["storageclass.kubernetes.io/is-default-class"] != "" {
				t.Error("there are two default StorageClasses")
			}

			if c.cpi.Release != "" && c.cpi.Release != "vsphere-cpi" {
				e.helm("3", "uninstall", c.cpi.Release, "-n", c.cpi.Namespace).exits(1).has("not found")
			}
		})
	}
}

// The lab's scheduler is one of those that do not try a pod again when the pod that repelled it is gone.
func TestAdoptionOfControllersThatTakeTimeToEnd(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{controlPlanes: 2})
	e.installOld(upstreamCPI)
	e.installOld(upstreamCSI.with(func(o *old) { o.Replicas = 2 }))
	e.Kubelet.SlowShutdown(time.Second)

	e.ok("install --adopt")
	e.requireOnlyOurs(upstreamCPI.Namespace, upstreamCSI.Namespace)
}

func TestAdoptingOurOwnChartsFromPlainHelm(t *testing.T) {
	t.Parallel()

	for _, major := range []string{"3", "4"} {
		t.Run("Helm "+major, func(t *testing.T) {
			t.Parallel()

			e := newEnv(t, setup{})
			e.configure("vsphereVersion: 7.0U3\n", "passwordEnv: VSPHERE_PASSWORD", "password: '"+lab.Password+"'")

			for _, name := range []string{"vsphere-cpi", "vsphere-csi"} {
				args := []string{"install", name, repoPath("charts/" + name)}
				args = append(args, "-n", "vsphere", "--create-namespace", "-f", "vsphere.yaml")
				e.helm(major, args...).exits(0).has("It is running when")
			}

			e.settle(untilReady)
			pods := e.pods("")
			e.refuses("install", "vsphere-install's chart, installed by plain Helm")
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

	windows := lab.Node("windows-1", "kubeadm", lab.Worker)
	windows.Labels["kubernetes.io/os"] = "windows"
	e.vc.AddVM("windows-1", 0)
	e.must(e.AddNode(t.Context(), windows))

	e.installOld(upstreamCPI.with(func(o *old) { o.More = "labels: {region: k8s-region, zone: k8s-zone}" }))
	e.installOld(upstreamCSI.with(func(o *old) {
		o.Namespace = "storage"
		o.Version = "3.8.0"
		o.ClusterID = ""
		o.GeneratedID = true
		o.More = "[Labels]\n    region = k8s-region\n    zone = k8s-zone"
	}))

	e.refuses("install --adopt", "would drop what it uses", "zone labels")
	e.refuses(
		"install --adopt --set topology.region=k8s-region --set topology.zone=k8s-zone",
		"Windows nodes",
		"failure-domain.beta.kubernetes.io/zone",
	)

	imported := e.ok("import --from-cluster").
		has("generatedClusterID: true", "clusterID: lab", "namespace: storage").
		writesNothing()
	e.write("vsphere.yaml", imported.stdout)
	e.ok("install --adopt").has("vsphere-csi 3.8.0 in storage", "the live driver is newer")

	conf := e.csiConfigText("storage")

	keepsLabel := strings.Contains(conf, `label = "failure-domain.beta.kubernetes.io/zone"`)
	if strings.Contains(conf, "cluster-id") || !keepsLabel {
		t.Errorf("the config is:\n%s", conf)
	}

	class := e.class("vsphere-csi-sc")

	isDefault := class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true"
	if class.Parameters["storagepolicyname"] != "Gold" || !isDefault {
		t.Errorf("the StorageClass is %v", class)
	}

	e.daemonSet("storage", "vsphere-csi-node-windows") // This fails the test if there is none.

	// The generated ID outlives an uninstall, and binds the next install.
	e.ok("uninstall --yes")
	e.configure("", "clusterID: lab", "clusterID: other")
	e.refuses("install", `registered under "lab"`)
	e.refuses("install -n other", "move the ConfigMap to other")
}

func TestFailedAdoptionRestoresTheOldInstall(t *testing.T) {
	for name, c := range map[string]struct{ cpi, csi old }{
		"Rancher":         {rancherCPI, rancherCSI},
		"other selectors": {upstreamManifestsCPI, tmmCSI},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEnv(t, setup{})
			e.addVolume("data")
			e.installOld(c.cpi)
			e.installOld(c.csi)
			before := e.snapshot()
			failing := "install --adopt --timeout 2s --set images.syncer.tag=" + lab.MissingImage

			// The first run is cut, so that the undoing rests on the journal alone.
			e.proxy.CutAt(28, lab.Delivered)
			e.run(failing).exits(1).has("unfinished")

			e.expireLock()
			e.refuses("install", "an adoption was interrupted")
			e.run(failing).exits(1).has("the old install is back as it was")
			e.settle(untilReady)
			e.sameAs(before, "after the failed adoption")
		})
	}
}

func TestAdoptionReplacesNoStorageClass(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.installOld(upstreamCPI)
	e.installOld(upstreamCSI)
	e.create(class("vsphere-csi", "storagepolicyname", lab.Policy))
	e.create("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: nfs}, provisioner: nfs.csi.k8s.io}")
	e.refuses(
		"install --adopt --set storageClasses[0].name=nfs",
		"StorageClass nfs belongs to the provisioner nfs.csi.k8s.io",
	)
	e.refuses("install --adopt --set storageClasses[0].name=vsphere-csi", "the settings of StorageClass vsphere-csi")

	e.create(class("blank", "storagepolicyname", ""))
	e.ok("import --from-cluster").has("StorageClass blank: all of it").lacks("name: blank")
	before := e.class("vsphere-csi").ResourceVersion
	e.ok("install --adopt").has("the driver already has a StorageClass vsphere-csi")
	e.ok("diff")

	if e.class("vsphere-csi").ResourceVersion != before {
		t.Error("the built-in StorageClass has replaced the old one")
	}
}
