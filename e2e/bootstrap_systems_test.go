package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/render"
)

// This file does with an output what each system's source does. It shares no code with the wrapping.

// deliver brings the output in a directory to the cluster.
type deliver func(e *env, dir string)

// objectsIn reads the manifests of the files that match a pattern, in the order of their names.
func (e *env) objectsIn(pattern string) render.Objects {
	var all render.Objects
	for _, path := range get(filepath.Glob(e.path(pattern)))(e) {
		all = append(all, get(render.Parse(get(os.ReadFile(path))(e)))(e)...)
	}

	return all
}

func (e *env) yamlOf(objects render.Objects) string { return string(get(objects.YAML())(e)) }

// fieldsOf fills a struct from an object.
func fieldsOf[T any](e *env, object render.Object) (fields T) {
	e.must(json.Unmarshal(get(json.Marshal(object))(e), &fields))

	return fields
}

// kindsFirst moves the objects of some kinds to the front, in that order.
func kindsFirst(objects render.Objects, kinds ...string) render.Objects {
	var first render.Objects

	for _, kind := range kinds {
		var matching render.Objects

		matching, objects = objects.Split(kind)
		first = append(first, matching...)
	}

	return append(first, objects...)
}

// createOrPatch creates each object in turn. One that exists gets the merge patch that turns it into the new one, as
// under Cluster API. Only a kind whose CRD is not served yet gets a second try, so a wrong order fails.
func (e *env) createOrPatch(objects render.Objects) {
	e.Helper()

	for _, object := range objects {
		plural, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		client := e.Dynamic.Resource(plural).Namespace(object.GetNamespace())

		live, err := client.Get(e.Context(), object.GetName(), metav1.GetOptions{})
		if err != nil {
			e.create(e.yamlOf(render.Objects{object}))

			continue
		}

		object.SetResourceVersion(live.GetResourceVersion())

		patch := get(jsonpatch.CreateMergePatch(get(json.Marshal(live))(e), get(json.Marshal(object))(e)))(e)
		get(client.Patch(e.Context(), object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}))(e)
	}
}

// serve installs a real CRD, and waits for it.
func (e *env) serve(name string) {
	e.Helper()

	manifest := string(get(lab.CRD(name))(e))
	e.kubectl(manifest, "apply", "--server-side", "-f", "-").exits(0)
	e.kubectl(manifest, "wait", "--for", "condition=established", "-f", "-").exits(0)
}

// deliverByClusterAPI lets the cluster stand in for the management cluster too, and reads the sources from there.
func deliverByClusterAPI(e *env, dir string) {
	e.serve("resource-set")
	e.kubectl("", "apply", "--server-side", "--validate=strict", "-k", dir).exits(0)

	type source struct{ Kind, Name string }

	sets := decode[struct {
		Items []struct{ Spec struct{ Resources []source } }
	}](e.kubectl("", "get", "clusterresourcesets", "-o", "json"))

	for _, s := range sets.Items[0].Spec.Resources {
		for _, manifest := range e.manifestsOfSource(s.Kind, s.Name) {
			objects := get(render.Parse([]byte(manifest)))(e)

			e.createOrPatch(kindsFirst(objects,
				"Namespace", "CustomResourceDefinition", "StorageClass", "Secret", "ConfigMap", "ServiceAccount"))
		}
	}
}

func (e *env) manifestsOfSource(kind, name string) []string {
	if kind == "ConfigMap" {
		configMap := get(e.CoreV1().ConfigMaps("default").Get(e.Context(), name, metav1.GetOptions{}))(e)

		return slices.Collect(maps.Values(configMap.Data))
	}

	secret := e.secret("default", name)
	if secret.Type != "addons.cluster.x-k8s.io/resource-set" {
		e.Fatalf("Cluster API does not read a Secret of the type %s", secret.Type)
	}

	var manifests []string
	for _, manifest := range secret.Data {
		manifests = append(manifests, string(manifest))
	}

	return manifests
}

// deliverByRancher writes the files of a server, which applies them in the order of their paths.
func deliverByRancher(e *env, dir string) {
	const manifests = "/var/lib/rancher/rke2/server/manifests/"

	type item struct{ Key, Path string }

	type fileSource struct {
		Secret struct {
			Name  string
			Items []item
		}
	}

	settings := fieldsOf[struct {
		Spec struct {
			RKEConfig struct {
				AdditionalManifest   string
				MachineSelectorFiles []struct{ FileSources []fileSource }
			}
		}
	}](e, e.objectsIn(dir + "/cluster.yaml")[0]).Spec.RKEConfig

	e.requireNoPassword("the Cluster", e.read(dir+"/cluster.yaml"))
	e.kubectl("", "apply", "-f", dir+"/cluster.yaml").exits(1)

	source := settings.MachineSelectorFiles[0].FileSources[0].Secret
	secret := fieldsOf[corev1.Secret](e, e.objectsIn(dir + "/secret-" + source.Name + ".yaml")[0])

	if secret.Annotations["rke.cattle.io/object-authorized-for-clusters"] != "lab" {
		e.Fatalf("Rancher would not let the cluster read %v", secret.ObjectMeta)
	}

	files := map[string]string{manifests + "rancher/addons.yaml": settings.AdditionalManifest}
	for _, item := range source.Items {
		files[item.Path] = string(secret.Data[item.Key])
	}

	for _, path := range slices.Sorted(maps.Keys(files)) {
		if !strings.HasPrefix(path, manifests) {
			e.Fatalf("no server applies %s", path)
		}

		objects := get(render.Parse([]byte(files[path])))(e)
		for _, object := range objects {
			object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{
				"objectset.rio.cattle.io/owner-gvk":  "k3s.cattle.io/v1, Kind=Addon",
				"objectset.rio.cattle.io/owner-name": strings.TrimSuffix(filepath.Base(path), ".yaml"),
			}))
		}

		e.createOrPatch(objects)
	}
}

// talosctl only reads and writes files here.
func (e *env) talosctl(args ...string) {
	e.Helper()

	e.exec(e.command(get(lab.Program("talosctl", "talosctl"))(e), args...)).exits(0)
}

// machineConfig has what we patch.
type machineConfig struct {
	Cluster struct {
		ExternalCloudProvider struct{ Enabled bool }
		InlineManifests       []struct{ Contents string }
	}
}

// machineConfigs has talosctl generate those of a new cluster with some flags, and validate them.
func (e *env) machineConfigs(flags ...string) (controlPlane, worker machineConfig) {
	generate := []string{"gen", "config", "lab", "https://127.0.0.1:1", "--force", "-o", "talos"}
	e.talosctl(append(generate, flags...)...)

	read := func(file string) machineConfig {
		e.talosctl("validate", "--strict", "--mode", "cloud", "--config", file)

		return fieldsOf[machineConfig](e, e.objectsIn(file)[0])
	}

	return read("talos/controlplane.yaml"), read("talos/worker.yaml")
}

func deliverByTalos(e *env, dir string) {
	controlPlane, worker := e.machineConfigs(
		"--config-patch-control-plane", "@"+dir+"/controlplane.yaml",
		"--config-patch-control-plane", "@"+dir+"/secrets.yaml",
		"--config-patch-worker", "@"+dir+"/worker.yaml",
	)

	if !controlPlane.Cluster.ExternalCloudProvider.Enabled || !worker.Cluster.ExternalCloudProvider.Enabled {
		e.Error("some kubelet would not wait for the CPI")
	}

	e.requireNoPassword("a worker's config", e.read("talos/worker.yaml"))

	var objects render.Objects
	for _, manifest := range controlPlane.Cluster.InlineManifests {
		objects = append(objects, get(render.Parse([]byte(manifest.Contents)))(e)...)
	}

	e.createOrPatch(kindsFirst(objects, "Namespace", "CustomResourceDefinition"))
}

// deliverByK0s takes every file that ends in .yaml, and of their objects first those without a namespace.
func deliverByK0s(e *env, dir string) {
	var clusterScoped, namespaced render.Objects

	for _, object := range e.objectsIn(dir + "/*.yaml") {
		applied := labels.Set{"k0s.k0sproject.io/last-applied-configuration": string(get(json.Marshal(object))(e))}
		object.SetAnnotations(labels.Merge(object.GetAnnotations(), applied))
		object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{"k0s.k0sproject.io/stack": "vsphere"}))

		if object.GetNamespace() == "" {
			clusterScoped = append(clusterScoped, object)
		} else {
			namespaced = append(namespaced, object)
		}
	}

	e.createOrPatch(append(clusterScoped, namespaced...))
}
