package release

import (
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/render"
)

// exists is false for the zero Object, which stands for one that the cluster does not have.
func exists(o render.Object) bool { return o.Unstructured != nil }

func copyOf(o render.Object) render.Object { return render.Object{Unstructured: o.DeepCopy()} }

func sameField(a, b render.Object, path ...string) bool {
	inA, _, _ := unstructured.NestedFieldNoCopy(a.Object, path...)
	inB, _, _ := unstructured.NestedFieldNoCopy(b.Object, path...)

	return reflect.DeepEqual(inA, inB)
}

// stringAt returns a field's value, or "" if the object or the field does not exist.
func stringAt(o render.Object, path ...string) string {
	if !exists(o) {
		return ""
	}

	value, _, _ := unstructured.NestedString(o.Object, path...)

	return value
}

func annotationPath(key string) []string { return []string{"metadata", "annotations", key} }

func podAnnotationPath(key string) []string {
	return []string{"spec", "template", "metadata", "annotations", key}
}

// withoutServerFields returns a copy without what the cluster changes by itself.
func withoutServerFields(o render.Object) render.Object {
	o = copyOf(o)
	delete(o.Object, "status")

	metadata := []string{"managedFields", "resourceVersion", "generation", "uid", "creationTimestamp", "selfLink"}
	for _, name := range metadata {
		unstructured.RemoveNestedField(o.Object, "metadata", name)
	}

	annotations := o.GetAnnotations()
	maps.DeleteFunc(annotations, func(key, _ string) bool { return isRolloutCounter(key) })

	if len(annotations) == 0 {
		annotations = nil
	}

	o.SetAnnotations(annotations)

	return o
}

// isRolloutCounter reports whether an annotation is one in which Kubernetes counts a workload's templates.
func isRolloutCounter(key string) bool {
	return key == "deployment.kubernetes.io/revision" || key == "deprecated.daemonset.template.generation"
}
