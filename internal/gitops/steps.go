package gitops

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/externalsecret"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/render"
)

// steps lists what the user must do by hand, to get from the old output to the new.
func (d *directory) steps() []string {
	system := d.options.For
	steps := stepsBetween(d.previousObjects(), d.nextObjects(), system)

	if !system.HasManagementCluster() {
		return append(steps, d.newCRDsSteps()...)
	}

	// The two clusters may have objects of the same names.
	ofManagement := stepsBetween(d.unwrapOldFiles(""), d.nextManifests(), "")

	return slices.Concat(
		prefixed("in the management cluster, ", ofManagement),
		prefixed("in the workload cluster, ", steps),
	)
}

func stepsBetween(previous, next render.Objects, system driver.Bootstrap) []string {
	var steps []string

	for _, old := range previous {
		object, isKept := find(next, old)
		if isKept {
			steps = append(steps, immutableFieldStep(old, object))
		} else {
			steps = append(steps, droppedStep(old, system))
		}
	}

	return slices.DeleteFunc(steps, func(step string) bool { return step == "" })
}

func prefixed(prefix string, steps []string) []string {
	for i, step := range steps {
		steps[i] = prefix + step
	}

	return steps
}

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
func immutableFieldStep(old, object render.Object) string {
	fields, effect := immutableFields(object.GetKind())

	for _, field := range fields {
		if !reflect.DeepEqual(fieldOf(old, field), fieldOf(object, field)) {
			return fmt.Sprintf("%s of %s is immutable and has changed; before you apply (%s), run:\n  %s",
				field, object, effect, deleteCommand(object))
		}
	}

	return ""
}

// droppedStep says what becomes of an object that the output no longer has. It returns "" if that is as expected.
func droppedStep(old render.Object, system driver.Bootstrap) string {
	kind, pruning := old.GetKind(), bootstrap.PruningOf(system)
	isNeededByVolumes := kind == "StorageClass" || kind == "Secret"

	switch {
	case pruning == bootstrap.PrunesAll && isNeededByVolumes:
		return fmt.Sprintf("%s has left the output, so %s will delete it", old, system.Title())
	case kind == "StorageClass":
		return droppedStorageClassStep(old)
	case kind == "Secret":
		return fmt.Sprintf("%s has left the output, so Argo CD or Flux would delete it; to keep it, first run:\n  %s",
			old, keepCommand(old))
	case kind == externalsecret.Kind:
		return fmt.Sprintf("%s stays in the cluster, and goes on writing its Secret; to end that, run:\n  %s",
			old, deleteCommand(old, "--cascade=orphan"))
	case pruning == bootstrap.PrunesNothing && !isCRD(old) && kind != "Namespace":
		return fmt.Sprintf("%s stays, since %s deletes nothing; to remove it, run:\n  %s",
			old, system.Title(), deleteCommand(old))
	default:
		return ""
	}
}

// droppedStorageClassStep is for one that is not pruned.
func droppedStorageClassStep(old render.Object) string {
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

func deleteCommand(object render.Object, flags ...string) string {
	return kubectlOn(object, "delete", flags...)
}

// keepCommand tells Argo CD and Flux not to prune an object.
func keepCommand(object render.Object) string {
	var annotations []string
	for key, value := range driver.NeverPrune() {
		annotations = append(annotations, key+"="+value)
	}

	slices.Sort(annotations)

	return kubectlOn(object, "annotate", annotations...)
}

func kubectlOn(object render.Object, verb string, more ...string) string {
	args := []string{verb, strings.ToLower(object.GetKind()), object.GetName()}
	if object.GetNamespace() != "" {
		args = append(args, "-n", object.GetNamespace())
	}

	return kubectl(append(args, more...)...)
}

func kubectl(args ...string) string { return "kubectl " + shellescape.QuoteCommand(args) }
