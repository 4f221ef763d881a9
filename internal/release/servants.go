package release

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/render"
)

// servantsOf is the set of those objects that exist for some workloads: their config, their ServiceAccounts with
// their rights, and the Services in front of them.
func servantsOf(workloads []*driver.Workload, config []ref, objects render.Objects) map[ref]bool {
	served := map[ref]bool{}

	for _, w := range workloads {
		served[ref{"v1", "ServiceAccount", w.Namespace, w.ServiceAccount()}] = w.ServiceAccount() != "default"
		served[ref{"v1", "ConfigMap", w.Namespace, kubeapi.Flag(w.Main, "fss-name")}] = true // the feature states
	}

	for _, o := range config {
		served[o] = true
	}

	// A role goes only if all of its bindings do.
	roles := map[ref]bool{}

	for _, o := range objects {
		switch o.GetKind() {
		case "RoleBinding", "ClusterRoleBinding":
			role, subjects := bindingOf(o)
			onlyOurs := len(subjects) > 0 && !slices.ContainsFunc(subjects, func(subject ref) bool { return !served[subject] })
			soFar, seen := roles[role]

			served[refOf(o)], roles[role] = onlyOurs, onlyOurs && (soFar || !seen)
		case "Service":
			served[refOf(o)] = slices.ContainsFunc(workloads, func(w *driver.Workload) bool { return isServiceOf(o, w) })
		}
	}

	for role, goes := range roles {
		served[role] = goes
	}

	return served
}

// bindingOf returns the role and the subjects of a RoleBinding or a ClusterRoleBinding.
func bindingOf(o render.Object) (role ref, subjects []ref) {
	var binding rbacv1.RoleBinding
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &binding) // the server has checked it

	role = ref{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: binding.RoleRef.Kind, Name: binding.RoleRef.Name}
	if role.Kind == "Role" {
		role.Namespace = binding.Namespace
	}

	for _, subject := range binding.Subjects {
		account := ref{"v1", subject.Kind, cmp.Or(subject.Namespace, binding.Namespace), subject.Name}

		// Upstream's CPI manifests also bind a user of the same name as their ServiceAccount.
		isTwin := subject.Kind == rbacv1.UserKind && slices.ContainsFunc(binding.Subjects, func(other rbacv1.Subject) bool {
			return other.Kind == rbacv1.ServiceAccountKind && other.Name == subject.Name
		})
		if !isTwin {
			subjects = append(subjects, account)
		}
	}

	return role, subjects
}

func isServiceOf(service render.Object, w *driver.Workload) bool {
	selector, _, _ := unstructured.NestedStringMap(service.Object, "spec", "selector")
	selects := len(selector) > 0 && labels.SelectorFromSet(selector).Matches(labels.Set(w.Pod.Labels))

	return selects && service.GetNamespace() == w.Namespace
}
