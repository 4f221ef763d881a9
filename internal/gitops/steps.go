package gitops

import (
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/render"
)

// immutableStep says what to do by hand if applying an object over its previous version would be refused.
func immutableStep(previous []byte, o render.Object) string {
	if o.Unstructured == nil || previous == nil {
		return ""
	}
	const noEffect = "volumes are not affected"
	immutable, ok := map[string]struct{ fields, effect string }{
		"StorageClass":       {"parameters provisioner reclaimPolicy volumeBindingMode", noEffect},
		"CSIDriver":          {"spec", noEffect},
		"RoleBinding":        {"roleRef", "apply at once afterwards"},
		"ClusterRoleBinding": {"roleRef", "apply at once afterwards"},
		"Deployment":         {"spec.selector", "its pods stop until the apply"},
		"DaemonSet":          {"spec.selector", "its pods stop until the apply"},
	}[o.GetKind()]
	if !ok {
		return ""
	}
	old, err := render.Parse(previous)
	if err != nil || len(old) != 1 { // someone has edited it, and it is about to be overwritten
		return ""
	}
	for field := range strings.FieldsSeq(immutable.fields) {
		was, _, _ := unstructured.NestedFieldNoCopy(old[0].Object, strings.Split(field, ".")...)
		is, _, _ := unstructured.NestedFieldNoCopy(o.Object, strings.Split(field, ".")...)
		if !reflect.DeepEqual(was, is) {
			command := strings.TrimSuffix(fmt.Sprintf("kubectl delete %s %s -n %s", strings.ToLower(o.GetKind()), o.GetName(), o.GetNamespace()), " -n ")
			return fmt.Sprintf("%s of %s is immutable and has changed; before you apply (%s), run: %s", field, o, immutable.effect, command)
		}
	}
	return ""
}

// droppedClassStep says what to do by hand about a class whose file goes, since it is never pruned.
func droppedClassStep(previous []byte) string {
	old, err := render.Parse(previous)
	switch {
	case err != nil || len(old) != 1 || old[0].GetKind() != "StorageClass":
		return ""
	case old[0].GetAnnotations()[facts.DefaultClassAnnotation] == "true":
		return fmt.Sprintf("%s stays in the cluster, and stays a default; to end that, run: kubectl annotate storageclass %s %s-", old[0], old[0].GetName(), facts.DefaultClassAnnotation)
	}
	return fmt.Sprintf("%s stays in the cluster; once no volume uses it, run: kubectl delete storageclass %s", old[0], old[0].GetName())
}
