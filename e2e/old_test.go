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
	// Release is empty for plain manifests.
	Template, Release, Chart                   string
	Namespace, Name, Selector, Version         string
	Account, Config, File, Secret              string
	ClusterID, User, More, ReaderNamespace     string
	Replicas                                   int
	NodePlugins                                []nodePlugin
	Folded, WithoutConfig, Broken, GeneratedID bool

	Port                 int
	Thumbprint, Password string
}

type nodePlugin struct{ Name, Selector, OS string }

func (o old) with(edit func(*old)) old {
	edit(&o)
	return o
}

var (
	upstreamCPI = old{
		Template: "old-cpi.yaml", Namespace: "kube-system", Name: cpiName, Selector: "name: " + cpiName, Version: "1.34.0",
		Account: "cloud-controller-manager", Config: "vsphere-cloud-config", File: "vsphere.conf", Secret: "vsphere-cloud-secret",
	}
	upstreamManifestsCPI = upstreamCPI.with(func(o *old) { o.Selector, o.Config, o.Secret = "k8s-app: "+cpiName, "cloud-config", "vccm" })
	upstreamChartCPI     = upstreamCPI.with(func(o *old) {
		o.Release, o.Chart, o.Name, o.Selector = "vsphere-cpi", "vsphere-cpi", "vsphere-cpi", "app: vsphere-cpi"
	})
	rancherCPI = upstreamCPI.with(func(o *old) {
		o.Release, o.Chart, o.Name, o.File, o.Secret = "rancher-vsphere-cpi", "rancher-vsphere-cpi", "rancher-vsphere-cpi-cloud-controller-manager", "vsphere.yaml", "vsphere-cpi-creds"
		o.Selector, o.Account = "name: "+o.Name, o.Name
	})
	tmmCPI = upstreamCPI.with(func(o *old) {
		o.Release, o.Chart, o.Namespace, o.Name, o.Account, o.Config, o.Secret = "cpi", "vsphere-cpi", "vsphere", "cpi-vsphere-cpi", "cpi", "cpi-vsphere-cpi", ""
		o.Selector = "app.kubernetes.io/name: vsphere-cpi, app.kubernetes.io/instance: cpi, app.kubernetes.io/component: cloud-controller-manager"
	})

	upstreamCSI = old{
		Template: "old-csi.yaml", Namespace: csiNamespace, Selector: "app: vsphere-csi-controller", Version: "3.3.1", Config: "vsphere-config-secret", ClusterID: "lab",
		NodePlugins: []nodePlugin{{"vsphere-csi-node", "app: vsphere-csi-node", "linux"}, {"vsphere-csi-node-windows", "app: vsphere-csi-node-windows", "windows"}},
	}
	rancherCSI = upstreamCSI.with(func(o *old) {
		o.Release, o.Chart, o.Namespace = "rancher-vsphere-csi", "rancher-vsphere-csi", "kube-system"
	})
	tmmCSI = upstreamCSI.with(func(o *old) {
		const instance = "app.kubernetes.io/name: vsphere-csi, app.kubernetes.io/instance: vsphere-csi, app.kubernetes.io/component: "
		o.Release, o.Chart, o.Namespace, o.Config, o.Selector = "vsphere-csi", "vsphere-csi", "vsphere", "vsphere-csi", instance+"vsphere-csi-controller"
		o.NodePlugins = []nodePlugin{{"vsphere-csi", instance + "vsphere-csi-node", "linux"}}
	})
	cormachoganCSI = upstreamCSI.with(func(o *old) {
		o.Release, o.Chart, o.Namespace, o.Version = "csi", "vsphere-csi", "kube-system", "2.0.0"
		o.Selector, o.NodePlugins = "app.kubernetes.io/name: vsphere-csi, app.kubernetes.io/instance: csi", o.NodePlugins[:1]
	})
)

// installOld leaves what Helm or kubectl would have left, and waits until it runs.
func (e *env) installOld(o old) {
	e.Helper()
	o.Port, o.Thumbprint, o.User, o.Password = e.vc.Port(), e.vc.Thumbprint(), cmp.Or(o.User, lab.Username), lab.Password
	var manifest bytes.Buffer
	e.must(get(template.ParseFiles("testdata/"+o.Template))(e).Execute(&manifest, o))

	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: o.Namespace, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "privileged"}}}
	if _, err := e.CoreV1().Namespaces().Create(e.Context(), namespace, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
		e.must(err)
	}
	if o.GeneratedID {
		e.create("{apiVersion: v1, kind: ConfigMap, metadata: {name: vsphere-csi-cluster-id, namespace: " + o.Namespace + "}, immutable: true, data: {clusterID: lab}}")
	}
	objects := get(render.Parse(manifest.Bytes()))(e)
	for _, object := range objects {
		marks := map[string]string{corev1.LastAppliedConfigAnnotation: string(get(json.Marshal(object.Object))(e))}
		if o.Release != "" {
			marks = map[string]string{"meta.helm.sh/release-name": o.Release, "meta.helm.sh/release-namespace": o.Namespace}
			object.SetLabels(map[string]string{"app.kubernetes.io/managed-by": "Helm", "helm.sh/chart": o.Chart + "-1.0.0"})
		}
		for key, value := range marks {
			e.must(unstructured.SetNestedField(object.Object, value, "metadata", "annotations", key))
		}
	}
	e.create(string(get(objects.YAML())(e)))
	if o.Release != "" {
		e.must(storage.Init(driver.NewSecrets(e.CoreV1().Secrets(o.Namespace))).Create(&release.Release{
			Name: o.Release, Namespace: o.Namespace, Version: 1, Manifest: manifest.String(), Info: &release.Info{Status: release.StatusDeployed},
			Chart: &chart.Chart{Metadata: &chart.Metadata{APIVersion: "v2", Name: o.Chart, Version: "1.0.0"}},
		}))
	}
	e.settle(!o.Broken)
}
