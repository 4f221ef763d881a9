package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"text/template"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/render"
)

// old describes another installer's driver, for the templates in testdata/.
type old struct {
	// Template names the file in testdata/.
	Template string
	// Release and Chart are empty for plain manifests.
	Release, Chart string

	Namespace, Name, Selector, Version string
	Replicas                           int
	NodePlugins                        []nodePlugin

	// Account names the ServiceAccount, Config the object that holds the config, and File the key in that object.
	Account, Config, File string
	// Secret holds the CPI's login. If it is empty, the login is in the config.
	Secret string
	// ReaderNamespace has the RoleBinding by which the CPI reads the API server's CA. It belongs in kube-system.
	ReaderNamespace string

	ClusterID, User string
	// More is added to the config.
	More string

	// Folded puts the config on one line, and WithoutConfig leaves it out.
	Folded, WithoutConfig bool
	// Broken says that the pods will not become ready.
	Broken bool
	// GeneratedID adds the ConfigMap in which the driver keeps a cluster ID of its own making.
	GeneratedID bool

	// installOld sets these from the lab's vCenter.
	Port                 int
	Thumbprint, Password string
}

type nodePlugin struct{ Name, Selector, OS string }

// with returns a changed copy.
func (o old) with(edit func(*old)) old {
	edit(&o)
	return o
}

// These are the CPIs of other installers.
var (
	upstreamCPI = old{
		Template:  "old-cpi.yaml",
		Namespace: "kube-system",
		Name:      cpiName,
		Selector:  "name: " + cpiName,
		Version:   "1.34.0",
		Account:   "cloud-controller-manager",
		Config:    "vsphere-cloud-config",
		File:      "vsphere.conf",
		Secret:    "vsphere-cloud-secret",
	}

	upstreamManifestsCPI = upstreamCPI.with(func(o *old) {
		o.Selector = "k8s-app: " + cpiName
		o.Config = "cloud-config"
		o.Secret = "vccm"
	})

	upstreamChartCPI = upstreamCPI.with(func(o *old) {
		o.Release = "vsphere-cpi"
		o.Chart = "vsphere-cpi"
		o.Name = "vsphere-cpi"
		o.Selector = "app: vsphere-cpi"
	})

	rancherCPI = upstreamCPI.with(func(o *old) {
		o.Release = "rancher-vsphere-cpi"
		o.Chart = "rancher-vsphere-cpi"
		o.Name = "rancher-vsphere-cpi-cloud-controller-manager"
		o.Selector = "name: " + o.Name
		o.Account = o.Name
		o.File = "vsphere.yaml"
		o.Secret = "vsphere-cpi-creds"
	})

	tmmCPI = upstreamCPI.with(func(o *old) {
		o.Release = "cpi"
		o.Chart = "vsphere-cpi"
		o.Namespace = "vsphere"
		o.Name = "cpi-vsphere-cpi"
		o.Selector = "app.kubernetes.io/name: vsphere-cpi, app.kubernetes.io/instance: cpi, " +
			"app.kubernetes.io/component: cloud-controller-manager"

		o.Account = "cpi"
		o.Config = "cpi-vsphere-cpi"
		o.Secret = ""
	})
)

// These are the CSI drivers of other installers.
var (
	upstreamCSI = old{
		Template:  "old-csi.yaml",
		Namespace: csiNamespace,
		Selector:  "app: vsphere-csi-controller",
		Version:   "3.3.1",
		Config:    "vsphere-config-secret",
		ClusterID: "lab",
		NodePlugins: []nodePlugin{
			{Name: "vsphere-csi-node", Selector: "app: vsphere-csi-node", OS: "linux"},
			{Name: "vsphere-csi-node-windows", Selector: "app: vsphere-csi-node-windows", OS: "windows"},
		},
	}

	rancherCSI = upstreamCSI.with(func(o *old) {
		o.Release = "rancher-vsphere-csi"
		o.Chart = "rancher-vsphere-csi"
		o.Namespace = "kube-system"
	})

	tmmCSI = upstreamCSI.with(func(o *old) {
		const component = "app.kubernetes.io/name: vsphere-csi, app.kubernetes.io/instance: vsphere-csi, " +
			"app.kubernetes.io/component: "

		o.Release = "vsphere-csi"
		o.Chart = "vsphere-csi"
		o.Namespace = "vsphere"
		o.Config = "vsphere-csi"
		o.Selector = component + "vsphere-csi-controller"
		o.NodePlugins = []nodePlugin{{Name: "vsphere-csi", Selector: component + "vsphere-csi-node", OS: "linux"}}
	})

	cormachoganCSI = upstreamCSI.with(func(o *old) {
		o.Release = "csi"
		o.Chart = "vsphere-csi"
		o.Namespace = "kube-system"
		o.Version = "2.0.0"
		o.Selector = "app.kubernetes.io/name: vsphere-csi, app.kubernetes.io/instance: csi"
		o.NodePlugins = o.NodePlugins[:1]
	})
)

// installOld leaves what Helm or kubectl would have left, and waits until it runs.
func (e *env) installOld(o old) {
	e.Helper()

	o.Port = e.vc.Port()
	o.Thumbprint = e.vc.Thumbprint()
	o.User = cmp.Or(o.User, lab.Username)
	o.Password = lab.Password

	var manifest bytes.Buffer
	source := get(template.ParseFiles("testdata/" + o.Template))(e)
	e.must(source.Execute(&manifest, o))

	e.ensurePrivilegedNamespace(o.Namespace)

	if o.GeneratedID {
		e.create(`{apiVersion: v1, kind: ConfigMap, immutable: true, data: {clusterID: lab},
			metadata: {name: vsphere-csi-cluster-id, namespace: ` + o.Namespace + `}}`)
	}

	objects := get(render.Parse(manifest.Bytes()))(e)
	for _, object := range objects {
		e.markAsInstalled(object, o)
	}

	e.create(string(get(objects.YAML())(e)))

	if o.Release != "" {
		e.recordOldRelease(o, manifest.String())
	}

	if o.Broken {
		e.settle(untilCalm)
	} else {
		e.settle(untilReady)
	}
}

func (e *env) ensurePrivilegedNamespace(name string) {
	e.Helper()

	labels := map[string]string{"pod-security.kubernetes.io/enforce": "privileged"}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}

	_, err := e.CoreV1().Namespaces().Create(e.Context(), namespace, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		e.must(err)
	}
}

// markAsInstalled gives an object the annotations and labels that kubectl or Helm would give it.
func (e *env) markAsInstalled(object render.Object, o old) {
	e.Helper()

	annotate := func(key, value string) {
		e.must(unstructured.SetNestedField(object.Object, value, "metadata", "annotations", key))
	}

	if o.Release == "" {
		annotate(corev1.LastAppliedConfigAnnotation, string(get(json.Marshal(object.Object))(e)))
		return
	}

	annotate("meta.helm.sh/release-name", o.Release)
	annotate("meta.helm.sh/release-namespace", o.Namespace)
	object.SetLabels(map[string]string{"app.kubernetes.io/managed-by": "Helm", "helm.sh/chart": o.Chart + "-1.0.0"})
}

func (e *env) recordOldRelease(o old, manifest string) {
	e.Helper()

	record := &release.Release{
		Name:      o.Release,
		Namespace: o.Namespace,
		Version:   1,
		Manifest:  manifest,
		Info:      &release.Info{Status: release.StatusDeployed},
		Chart:     &chart.Chart{Metadata: &chart.Metadata{APIVersion: "v2", Name: o.Chart, Version: "1.0.0"}},
	}

	e.must(e.helmRecords(o.Namespace).Create(record))
}

// helmRecords returns Helm's store of the release records in a namespace.
func (e *env) helmRecords(namespace string) *storage.Storage {
	return storage.Init(driver.NewSecrets(e.CoreV1().Secrets(namespace)))
}
