package gitops

import (
	"fmt"
	"reflect"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/render"
)

// immutableFields returns the fields of a kind that cannot be updated, and the effect of deleting such an object.
func immutableFields(kind string) (fields []string, effect string) {
	switch kind {
	case "StorageClass":
		return []string{"parameters", "provisioner", "reclaimPolicy", "volumeBindingMode"}, "volumes are not affected"
	case "CSIDriver":
		return []string{"spec"}, "volumes are not affected"
	case "RoleBinding", "ClusterRoleBinding":
		return []string{"roleRef"}, "apply at once afterwards"
	case "Deployment", "DaemonSet":
		return []string{"spec.selector"}, "its pods stop until the apply"
	default:
		return nil, ""
	}
}

// immutableFieldStep says what to do by hand if applying an object over its previous manifest would be refused.
// Otherwise it returns "".
func immutableFieldStep(previous []byte, object render.Object) string {
	fields, effect := immutableFields(object.GetKind())
	if len(fields) == 0 {
		return ""
	}

	old, isManifest := parseManifest(previous)
	if !isManifest {
		return "" // Someone has edited the file, and it is about to be overwritten.
	}

	for _, field := range fields {
		if !reflect.DeepEqual(fieldOf(old, field), fieldOf(object, field)) {
			return fmt.Sprintf("%s of %s is immutable and has changed; before you apply (%s), run:\n  %s",
				field, object, effect, deleteCommand(object))
		}
	}

	return ""
}

// droppedStorageClassStep says what to do by hand about a StorageClass whose file goes, since it is never pruned.
// For any other file it returns "".
func droppedStorageClassStep(previous []byte) string {
	old, isManifest := parseManifest(previous)
	if !isManifest || old.GetKind() != "StorageClass" {
		return ""
	}

	if old.GetAnnotations()[facts.DefaultClassAnnotation] == "true" {
		return fmt.Sprintf("%s stays in the cluster, and stays a default; to end that, run:\n  %s",
			old, kubectl("annotate", "storageclass", old.GetName(), facts.DefaultClassAnnotation+"-"))
	}

	return fmt.Sprintf("%s stays in the cluster; once no volume uses it, run:\n  %s",
		old, kubectl("delete", "storageclass", old.GetName()))
}

// parseManifest returns the object of a file that holds exactly one.
func parseManifest(text []byte) (object render.Object, isManifest bool) {
	objects, err := render.Parse(text)
	if err != nil || len(objects) != 1 {
		return render.Object{}, false
	}

	return objects[0], true
}

// fieldOf returns the value at a path such as "spec.selector", or nil.
func fieldOf(object render.Object, path string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, strings.Split(path, ".")...)

	return value
}

func deleteCommand(object render.Object) string {
	args := []string{"delete", strings.ToLower(object.GetKind()), object.GetName()}
	if object.GetNamespace() != "" {
		args = append(args, "-n", object.GetNamespace())
	}

	return kubectl(args...)
}

func kubectl(args ...string) string { return "kubectl " + shellescape.QuoteCommand(args) }
