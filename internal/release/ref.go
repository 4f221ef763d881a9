package release

import (
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/render"
)

// ref names an object. The journal of an adoption stores it as JSON.
type ref struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

func refOf(o render.Object) ref {
	return ref{APIVersion: o.GetAPIVersion(), Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}
}

func refOfWorkload(w *driver.Workload) ref {
	return ref{APIVersion: "apps/v1", Kind: w.Kind, Namespace: w.Namespace, Name: w.Name}
}

// coreRef names an object of the core API group.
func coreRef(kind, namespace, name string) ref {
	return ref{APIVersion: "v1", Kind: kind, Namespace: namespace, Name: name}
}

func secretRef(namespace, name string) ref { return coreRef("Secret", namespace, name) }

// String names the object as render.Object does.
func (r ref) String() string { return r.Kind + " " + strings.TrimPrefix(r.Namespace+"/"+r.Name, "/") }

func (r ref) isWorkload() bool {
	return r.Kind == "Deployment" || r.Kind == "DaemonSet" || r.Kind == "StatefulSet"
}

func containsWorkload(workloads []*driver.Workload, target ref) bool {
	return slices.ContainsFunc(workloads, func(w *driver.Workload) bool { return refOfWorkload(w) == target })
}

func containsObject(objects render.Objects, target ref) bool {
	return slices.ContainsFunc(objects, func(o render.Object) bool { return refOf(o) == target })
}

// appendMissing appends the items that the list does not have yet.
func appendMissing[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}

	return list
}
