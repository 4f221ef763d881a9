package e2e

import (
	"fmt"
	"maps"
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

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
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
		var created *unstructured.Unstructured
		var err error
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
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`, plural.Resource, group, kind, scope))
	e.eventually(kind+" is served", func() bool {
		list, err := e.Discovery().ServerResourcesForGroupVersion(group + "/v1")
		groups, _ := e.Discovery().RESTClient().Get().AbsPath("/apis").DoRaw(e.Context())
		return err == nil && strings.Contains(string(groups), group) && slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind })
	})
}

func (e *env) addSnapshotCRDs() {
	e.addCRD("snapshot.storage.k8s.io", "VolumeSnapshotClass", "Cluster")
	e.addCRD("snapshot.storage.k8s.io", "VolumeSnapshotContent", "Cluster")
}

// patch applies a strategic merge patch to an object named as in "deployments.v1.apps/namespace/name".
func (e *env) patch(key, patch string, subresource ...string) {
	e.Helper()
	parts := strings.Split(key, "/")
	resource, _ := schema.ParseResourceArg(parts[0])
	get(e.Dynamic.Resource(*resource).Namespace(parts[1]).Patch(e.Context(), parts[2], types.StrategicMergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...))(e)
}

func (e *env) remove(key string) {
	e.Helper()
	parts := strings.Split(key, "/")
	resource, _ := schema.ParseResourceArg(parts[0])
	e.must(e.Dynamic.Resource(*resource).Namespace(parts[1]).Delete(e.Context(), parts[2], metav1.DeleteOptions{}))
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
	return get(lab.ReadCSIConfig(string(e.secret(namespace, "vsphere-config-secret").Data["csi-vsphere.conf"])))(e)
}

// pods names the pods that have a label and are not being deleted.
func (e *env) pods(label string) (names []string) {
	for _, pod := range get(e.CoreV1().Pods("").List(e.Context(), metav1.ListOptions{LabelSelector: label}))(e).Items {
		if pod.DeletionTimestamp == nil {
			names = append(names, pod.Name)
		}
	}
	return names
}

func images(pod corev1.PodSpec) string {
	var all []string
	for _, c := range pod.Containers {
		all = append(all, c.Image)
	}
	return strings.Join(all, " ")
}

// settle waits until the controllers and the kubelet have done all that they will with the drivers' workloads.
// With ready, every pod must have become ready.
func (e *env) settle(ready bool) {
	e.Helper()
	client := &kube.Client{Interface: e.Interface}
	calm := 0
	e.eventually("the workloads have settled", func() bool {
		settled := true
		for _, d := range get(e.AppsV1().Deployments("").List(e.Context(), metav1.ListOptions{}))(e).Items {
			settled = settled && d.Status.ObservedGeneration == d.Generation && (!ready || d.Status.UpdatedReplicas == d.Status.Replicas)
		}
		for _, d := range get(e.AppsV1().DaemonSets("").List(e.Context(), metav1.ListOptions{}))(e).Items {
			settled = settled && d.Status.ObservedGeneration == d.Generation && d.Status.CurrentNumberScheduled == d.Status.DesiredNumberScheduled &&
				(!ready || d.Status.UpdatedNumberScheduled == d.Status.DesiredNumberScheduled)
		}
		registered := get(client.Registrations(e.Context()))(e)
		for _, w := range get(client.Workloads(e.Context()))(e) {
			settled = settled && (!ready || w.Ready == w.Desired && (w.Role != driver.RoleNode || len(registered) >= w.Desired))
			for _, pod := range get(client.Pods(e.Context(), w))(e) {
				seen := len(pod.Status.ContainerStatuses) > 0 || pod.Spec.NodeName == "" && len(pod.Status.Conditions) > 0
				settled = settled && seen && pod.DeletionTimestamp == nil
			}
		}
		if calm++; !settled {
			calm = 0
		}
		return calm >= 3
	})
}

// addVolume adds a bound claim and its volume of the CSI driver, registered in vCenter under the ID "lab".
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
spec: {accessModes: [ReadWriteOnce], storageClassName: vsphere-csi, volumeName: pv-NAME, resources: {requests: {storage: "1Gi"}}}
status: {phase: Bound}
`, "NAME", name)))
}

// snapshot returns the cluster's objects, without what differs between two equal runs.
func (e *env) snapshot() map[string]string {
	e.Helper()
	all := map[string]string{}
	for _, o := range get(e.Objects(e.Context()))(e) {
		if slices.Contains([]string{"Pod", "ReplicaSet", "ControllerRevision", "Event", "Lease"}, o.GetKind()) || o.GetName() == "default" {
			continue
		}
		labels, annotations := o.GetLabels(), o.GetAnnotations()
		maps.DeleteFunc(labels, func(key, _ string) bool { return key == "createdAt" || key == "modifiedAt" })
		maps.DeleteFunc(annotations, func(key, _ string) bool {
			return strings.HasSuffix(key, "/revision") || strings.HasSuffix(key, "template.generation")
		})
		key := o.Key()
		o.Object["metadata"] = fmt.Sprint(labels, annotations)
		for _, path := range [][]string{{"status"}, {"spec", "clusterIP"}, {"spec", "clusterIPs"}, {"data", "release"}} {
			unstructured.RemoveNestedField(o.Object, path...)
		}
		all[key] = string(get(render.Object{Unstructured: o.Unstructured}.YAML())(e))
	}
	return all
}

func (e *env) sameAs(want map[string]string, when string) {
	e.Helper()
	got := e.snapshot()
	for key := range got {
		if _, ok := want[key]; !ok {
			e.Errorf("%s, %s is left over", when, key)
		}
	}
	for key, text := range want {
		if got[key] != text {
			e.Errorf("%s, %s differs:\n%s\nwant:\n%s", when, key, got[key], text)
		}
	}
}
