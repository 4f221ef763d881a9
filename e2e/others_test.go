package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// These tests hold the rule that we change and delete only what the user meant.

// hostTenant adds the CPI and the CSI controller of another cluster, as a management cluster runs them.
func (e *env) hostTenant(namespace string) {
	e.Helper()

	e.create(strings.ReplaceAll(`
{apiVersion: v1, kind: Namespace, metadata: {name: TENANT}}
---
apiVersion: v1
kind: Secret
metadata: {name: kubeconfig, namespace: TENANT}
stringData:
  value: '{"apiVersion": "v1", "kind": "Config", "current-context": "c",
    "contexts": [{"name": "c", "context": {"cluster": "c"}}],
    "clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:1"}}]}'
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cloud-controller-manager, namespace: TENANT}
spec:
  replicas: 0
  selector: {matchLabels: {app: tenant-cpi}}
  template:
    metadata: {labels: {app: tenant-cpi}}
    spec:
      containers:
        - name: manager
          image: registry.k8s.io/cloud-pv-vsphere/cloud-provider-vsphere:v1.35.0
          args: [--cloud-provider=vsphere, --cloud-config=/etc/cloud/vsphere.conf, --kubeconfig, /etc/tenant/value]
          volumeMounts: [{name: kubeconfig, mountPath: /etc/tenant}]
      volumes: [{name: kubeconfig, secret: {secretName: kubeconfig}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: vsphere-csi-controller, namespace: TENANT}
spec:
  replicas: 0
  selector: {matchLabels: {app: tenant-csi}}
  template:
    metadata: {labels: {app: tenant-csi}}
    spec:
      containers:
        - name: vsphere-csi-controller
          image: registry.k8s.io/csi-vsphere/driver:v3.8.0
          env: [{name: X_CSI_MODE, value: controller}, {name: KUBECONFIG, value: /etc/tenant/value}]
`, "TENANT", namespace))
}

// requireUnchanged fails if any object of a snapshot that has one of the parts in its key is gone or differs.
func (e *env) requireUnchanged(before map[string]string, parts ...string) {
	e.Helper()

	now := e.snapshot()
	for _, part := range parts {
		found := false

		for key, text := range before {
			if strings.Contains(key, part) {
				found = true

				if now[key] != text {
					e.Errorf("%s has become:\n%s", key, now[key])
				}
			}
		}

		if !found {
			e.Errorf("there was no %s", part)
		}
	}
}

func TestTheDriversOfHostedClustersAreLeftAlone(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.hostTenant("tenant-a")
	before := e.snapshot()

	e.refuses("install -n tenant-a", "Deployment tenant-a/vsphere-csi-controller serves another cluster")

	e.installOld(upstreamManifestsCPI)
	e.refuses("install", "install --adopt").lacks("tenant-a")
	e.ok("install --adopt").
		has("are left alone: Deployment tenant-a/cloud-controller-manager", "vsphere-csi 3.7.3 in "+csiNamespace)

	e.rotatePassword("s3cond")
	e.ok("install --credentials-only")
	e.settle(untilReady)
	e.ok("doctor").has("0 failed, 0 warned")
	e.ok("uninstall --yes")
	e.requireUnchanged(before, "deployments/tenant-a/", "secrets/tenant-a/kubeconfig")

	// With a kubeconfig for this very cluster, it is this cluster's.
	hosted := string(e.secret("tenant-a", "kubeconfig").Data["value"])
	own := strings.ReplaceAll(hosted, "127.0.0.1:1", "kubernetes.default.svc")
	e.patch("secrets.v1./tenant-a/kubeconfig", fmt.Sprintf(`{"stringData":{"value":%q}}`, own))
	e.ok("detect").has("1.35.0 in tenant-a")
}

// addToRelease makes more objects part of another installer's release, as a wrapper chart does.
func (e *env) addToRelease(o old, manifest string) {
	e.Helper()

	e.create(manifest)

	records := e.helmRecords(o.Namespace)
	record := get(records.Last(o.Release))(e)
	record.Manifest += "\n---\n" + manifest
	e.must(records.Update(record))
}

func TestAdoptionDeletesOnlyWhatServedTheOldDriver(t *testing.T) {
	t.Parallel()

	const keep = `{"metadata":{"annotations":{"helm.sh/resource-policy":"keep"}}}`

	e := newEnv(t, setup{})
	e.addCRD("external-secrets.io", "ExternalSecret", "Namespaced")
	e.installOld(rancherCPI)
	e.installOld(rancherCSI)
	e.addToRelease(rancherCSI, `
{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: vsphere, namespace: kube-system}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: dashboard, namespace: kube-system}}
---
{apiVersion: v1, kind: Secret, metadata: {name: shared-token, namespace: kube-system}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: storage-team},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view},
 subjects: [{kind: Group, name: storage}]}`)

	e.patch("secrets.v1./kube-system/vsphere-cpi-creds", keep)
	e.patch(
		"deployments.v1.apps/kube-system/vsphere-csi-controller",
		`{"spec":{"template":{"spec":{"imagePullSecrets":[{"name":"shared-token"}]}}}}`,
	)

	e.settle(untilReady)

	const getUID = "-n kube-system get externalsecret vsphere -o jsonpath={.metadata.uid}"
	uid := e.kubectl("", strings.Fields(getUID)...).exits(0).stdout

	e.patch("secrets.v1./kube-system/vsphere-config-secret", `{"metadata":{"ownerReferences":[
		{"apiVersion":"external-secrets.io/v1","kind":"ExternalSecret","name":"vsphere",
		"uid":"`+uid+`","controller":true}]}}`)

	before := e.snapshot()

	e.refuses(
		"install --adopt",
		"the ExternalSecret vsphere manages Secret kube-system/vsphere-config-secret",
		"csi.existingSecret",
	)

	e.configure("csi: {existingSecret: vsphere-config-secret}\n")
	e.ok("install --adopt").has(
		"stay, outside any release: ",
		"ExternalSecret kube-system/vsphere,",
		"Secret kube-system/vsphere-cpi-creds stays, because it has helm.sh/resource-policy: keep",
		"deleted ServiceAccount kube-system/rancher-vsphere-cpi",
		"deleted ClusterRole system:rancher-vsphere-cpi",
		"deleted RoleBinding kube-system/servicecatalog",
	)

	e.kubectl("", "-n", "kube-system", "get", "externalsecret", "vsphere").exits(0)
	e.requireUnchanged(
		before,
		"/dashboard",
		"/shared-token",
		"/storage-team",
		"/vsphere-cpi-creds",
		"/vsphere-config-secret",
	)

	// The policy holds for our own objects too.
	e.patch("storageclasses.v1.storage.k8s.io//vsphere-csi", keep)
	e.patch("csidrivers.v1.storage.k8s.io//csi.vsphere.vmware.com", keep)
	e.ok("diff")
	e.ok("install --set storageClasses[0].name=new").has("StorageClass vsphere-csi stays").lacks("deleted")
	e.ok("uninstall --yes").has("CSIDriver csi.vsphere.vmware.com stays").lacks("deleted CSIDriver")
	e.class("vsphere-csi")
}

func TestLeavingAPrivateRegistryIsAnnounced(t *testing.T) {
	t.Parallel()

	const warning = "the CPI's images come from the private registry harbor.example.com, " +
		"and would now come from the public registry.k8s.io"

	e := newEnv(t, setup{})
	e.configure("csi: {enabled: false}\n")
	e.installOld(upstreamCPI)
	editingContainer(cpiKey, `{"name":"manager","image":"harbor.example.com/k8s/cloud-provider-vsphere:v1.34.0"}`)(e)

	e.run("diff --adopt").exits(2).has(warning, "set images.registry")
	e.ok("install --adopt --set images.registry=harbor.example.com").lacks("private registry")
	e.ok("install --dry-run").has(warning)

	const proxy = `{"name":"HTTPS_PROXY","value":"http://me:pr0xy-login@127.0.0.1:1"}`
	editingContainer(cpiKey, `{"name":"`+cpiName+`","env":[`+proxy+`]}`)(e)
	e.run("diff").exits(2).has("me:(hidden)@").lacks("pr0xy-login")
}

func TestAdoptingWhatCannotBeReadOrIsAnOperators(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.installOld(upstreamCPI)
	e.patch(cpiKey, `{"spec":{"template":{"spec":{"volumes":[
		{"name":"config","configMap":null,"hostPath":{"path":"/etc/kubernetes"}}]}}}}`)

	e.run("diff --adopt").exits(2).has("the live CPI reads its config from no Secret or ConfigMap")

	e.patch(cpiKey, `{"metadata":{"ownerReferences":[
		{"apiVersion":"example.com/v1","kind":"Drivers","name":"vsphere","uid":"1","controller":true}]}}`)

	e.refuses("install --adopt", "the Drivers vsphere manages DaemonSet", "--cascade=orphan")
}
