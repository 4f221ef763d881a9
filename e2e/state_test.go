package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/render"
)

// snapshot returns the cluster's objects, without what differs between two equal runs.
func (e *env) snapshot() map[string]string {
	e.Helper()

	all := map[string]string{}
	for _, o := range get(e.Objects(e.Context()))(e) {
		if isTransient(o) || o.GetName() == "default" {
			continue
		}

		key := o.Key() // comparableYAML removes the name.
		all[key] = string(get(comparableYAML(o))(e))
	}

	return all
}

// isTransient reports whether an object is of a kind that comes and goes with a rollout.
func isTransient(o lab.Object) bool {
	return slices.Contains([]string{"Pod", "ReplicaSet", "ControllerRevision", "Event", "Lease"}, o.GetKind())
}

// comparableYAML strips an object of times, counters and what the cluster has assigned, and returns the rest.
func comparableYAML(o lab.Object) ([]byte, error) {
	labels := o.GetLabels()
	delete(labels, "createdAt")
	delete(labels, "modifiedAt")

	annotations := o.GetAnnotations()
	maps.DeleteFunc(annotations, func(key, _ string) bool {
		return strings.HasSuffix(key, "/revision") || strings.HasSuffix(key, "template.generation")
	})

	o.Object["metadata"] = fmt.Sprint(labels, annotations)
	for _, path := range [][]string{{"status"}, {"spec", "clusterIP"}, {"spec", "clusterIPs"}, {"data", "release"}} {
		unstructured.RemoveNestedField(o.Object, path...)
	}

	return render.Object{Unstructured: o.Unstructured}.YAML()
}

// sameAs fails unless the cluster's objects are those of an earlier snapshot.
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
