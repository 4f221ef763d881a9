package e2e

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/render"
)

const (
	csiNamespace = "vmware-system-csi"
	cpiName      = "vsphere-cloud-controller-manager"
)

// create adds the objects of a manifest, with their status.
func (e *env) create(manifest string) {
	e.Helper()

	for _, o := range get(render.Parse([]byte(manifest)))(e) {
		plural, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
		resource := e.Dynamic.Resource(plural).Namespace(o.GetNamespace())

		var (
			created *unstructured.Unstructured
			err     error
		)
		e.eventually("the kind "+o.GetKind()+" is served", func() bool {
			created, err = resource.Create(e.Context(), o.Unstructured, metav1.CreateOptions{})
			return err == nil || !strings.Contains(err.Error(), "could not find the requested resource")
		})
		e.must(err)

		if status, ok := o.Object["status"]; ok {
			created.Object["status"] = status
			get(resource.UpdateStatus(e.Context(), created, metav1.UpdateOptions{}))(e)
		}
	}
}

// addCRD serves a kind with any content.
func (e *env) addCRD(group, kind, scope string) {
	e.Helper()

	plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
	e.create(fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]s.%[2]s, annotations: {api-approved.kubernetes.io: unapproved}}
spec:
  group: %[2]s
  scope: %[4]s
  names: {kind: %[3]s, plural: %[1]s}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`, plural.Resource, group, kind, scope))

	e.eventually(kind+" is served", func() bool { return e.serves(group, kind) })
}

// serves reports whether discovery lists both a group and a kind in it.
func (e *env) serves(group, kind string) bool {
	groups, _ := e.Discovery().RESTClient().Get().AbsPath("/apis").DoRaw(e.Context())

	list, err := e.Discovery().ServerResourcesForGroupVersion(group + "/v1")
	if err != nil || !strings.Contains(string(groups), group) {
		return false
	}

	return slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind })
}

func (e *env) addSnapshotCRDs() {
	e.addCRD("snapshot.storage.k8s.io", "VolumeSnapshotClass", "Cluster")
	e.addCRD("snapshot.storage.k8s.io", "VolumeSnapshotContent", "Cluster")
	e.addCRD("snapshot.storage.k8s.io", "VolumeSnapshot", "Namespaced")
}

// locate returns the client and the name of an object whose key is as in "deployments.v1.apps/namespace/name".
func (e *env) locate(key string) (client dynamic.ResourceInterface, name string) {
	parts := strings.Split(key, "/")
	resource, _ := schema.ParseResourceArg(parts[0])

	return e.Dynamic.Resource(*resource).Namespace(parts[1]), parts[2]
}

// patch applies a strategic merge patch to the object with a key; see locate.
func (e *env) patch(key, patch string, subresource ...string) {
	e.Helper()

	client, name := e.locate(key)
	_, err := client.Patch(
		e.Context(),
		name,
		types.StrategicMergePatchType,
		[]byte(patch),
		metav1.PatchOptions{},
		subresource...,
	)
	e.must(err)
}

// remove deletes the object with a key; see locate.
func (e *env) remove(key string) {
	e.Helper()

	client, name := e.locate(key)
	e.must(client.Delete(e.Context(), name, metav1.DeleteOptions{}))
}

// csiConfigText returns the live csi-vsphere.conf.
func (e *env) csiConfigText(namespace string) string {
	e.Helper()

	return string(e.secret(namespace, "vsphere-config-secret").Data["csi-vsphere.conf"])
}

const (
	controllerKey = "deployments.v1.apps/" + csiNamespace + "/vsphere-csi-controller"
	nodePluginKey = "daemonsets.v1.apps/" + csiNamespace + "/vsphere-csi-node"
	cpiKey        = "daemonsets.v1.apps/kube-system/" + cpiName
)

func (e *env) controller(namespace string) *appsv1.Deployment {
	e.Helper()

	return get(e.AppsV1().Deployments(namespace).Get(e.Context(), "vsphere-csi-controller", metav1.GetOptions{}))(e)
}

func (e *env) daemonSet(namespace, name string) *appsv1.DaemonSet {
	e.Helper()

	return get(e.AppsV1().DaemonSets(namespace).Get(e.Context(), name, metav1.GetOptions{}))(e)
}

// class returns a StorageClass.
func (e *env) class(name string) *storagev1.StorageClass {
	e.Helper()

	return get(e.StorageV1().StorageClasses().Get(e.Context(), name, metav1.GetOptions{}))(e)
}

func (e *env) node(name string) *corev1.Node {
	e.Helper()

	return get(e.CoreV1().Nodes().Get(e.Context(), name, metav1.GetOptions{}))(e)
}

func (e *env) secret(namespace, name string) *corev1.Secret {
	e.Helper()

	return get(e.CoreV1().Secrets(namespace).Get(e.Context(), name, metav1.GetOptions{}))(e)
}

func (e *env) csiConfig(namespace string) lab.CSIConfig {
	e.Helper()

	return get(lab.ReadCSIConfig(e.csiConfigText(namespace)))(e)
}

// copySecret creates a Secret with the data of another in the same namespace.
func (e *env) copySecret(namespace, from, to string) {
	e.Helper()

	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: to}, Data: e.secret(namespace, from).Data}
	get(e.CoreV1().Secrets(namespace).Create(e.Context(), secret, metav1.CreateOptions{}))(e)
}

// pods names the pods that have a label and are not being deleted.
func (e *env) pods(label string) []string {
	pods := get(e.CoreV1().Pods("").List(e.Context(), metav1.ListOptions{LabelSelector: label}))(e)

	var names []string
	for _, pod := range pods.Items {
		if pod.DeletionTimestamp == nil {
			names = append(names, pod.Name)
		}
	}

	return names
}

// images returns the images of a pod's containers, separated by spaces.
func images(pod corev1.PodSpec) string {
	var all []string
	for _, c := range pod.Containers {
		all = append(all, c.Image)
	}

	return strings.Join(all, " ")
}

// addVolume adds a bound PVC and its PV of the CSI driver, registered in vCenter under the ID "lab".
// Pairs of old and new text change the manifest.
func (e *env) addVolume(name string, replacements ...string) {
	e.Helper()

	e.vc.AddVolume(name, "lab")
	e.create(strings.NewReplacer(replacements...).Replace(strings.ReplaceAll(`
apiVersion: v1
kind: PersistentVolume
metadata: {name: pv-NAME}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: vsphere-csi
  persistentVolumeReclaimPolicy: Delete
  csi: {driver: csi.vsphere.vmware.com, volumeHandle: NAME, fsType: ext4}
  #volume
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: NAME, namespace: default}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: vsphere-csi
  volumeName: pv-NAME
  resources: {requests: {storage: "1Gi"}}
status: {phase: Bound}
`, "NAME", name)))
}
