package release

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/render"
)

// supportingObjects returns the objects that exist only for some workloads: their configs, their ServiceAccounts with
// their roles and bindings, and the Services in front of them.
func supportingObjects(workloads []*driver.Workload, configs []ref, objects render.Objects) sets.Set[ref] {
	supporting := sets.New(configs...)

	for _, w := range workloads {
		if w.ServiceAccount() != "default" {
			supporting.Insert(coreRef("ServiceAccount", w.Namespace, w.ServiceAccount()))
		}

		featureStates := kubeapi.Flag(w.Main, "fss-name")
		supporting.Insert(coreRef("ConfigMap", w.Namespace, featureStates))
	}

	// A role counts only if all of its bindings do.
	sharedRoles := sets.New[ref]()

	for _, o := range objects {
		switch o.GetKind() {
		case "RoleBinding", "ClusterRoleBinding":
			role, subjects := roleAndSubjectsOf(o)

			if len(subjects) > 0 && supporting.HasAll(subjects...) {
				supporting.Insert(refOf(o), role)
			} else {
				sharedRoles.Insert(role)
			}
		case "Service":
			if slices.ContainsFunc(workloads, func(w *driver.Workload) bool { return isServiceOf(o, w) }) {
				supporting.Insert(refOf(o))
			}
		}
	}

	return supporting.Difference(sharedRoles)
}

// roleAndSubjectsOf reads a RoleBinding or a ClusterRoleBinding.
func roleAndSubjectsOf(o render.Object) (role ref, subjects []ref) {
	// The object is from the server, which has validated it.
	var binding rbacv1.RoleBinding
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &binding)

	role = ref{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: binding.RoleRef.Kind, Name: binding.RoleRef.Name}
	if role.Kind == "Role" {
		role.Namespace = binding.Namespace
	}

	for _, subject := range binding.Subjects {
		// Upstream's CPI manifests also bind a user of the same name as their ServiceAccount.
		if subject.Kind == rbacv1.UserKind && hasServiceAccount(binding.Subjects, subject.Name) {
			continue
		}

		subjects = append(subjects, coreRef(subject.Kind, cmp.Or(subject.Namespace, binding.Namespace), subject.Name))
	}

	return role, subjects
}

func hasServiceAccount(subjects []rbacv1.Subject, name string) bool {
	return slices.ContainsFunc(subjects, func(subject rbacv1.Subject) bool {
		return subject.Kind == rbacv1.ServiceAccountKind && subject.Name == name
	})
}

func isServiceOf(service render.Object, w *driver.Workload) bool {
	selector, _, _ := unstructured.NestedStringMap(service.Object, "spec", "selector")
	selectsPods := len(selector) > 0 && labels.SelectorFromSet(selector).Matches(labels.Set(w.Pod.Labels))

	return selectsPods && service.GetNamespace() == w.Namespace
}
