// Package bootstrap wraps a plan's objects for the system that creates the cluster: Cluster API, Rancher, Talos or
// k0s. It is pure, and has one file for each system.
package bootstrap

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/render"
)

// Pruning is what a system does about an object that it has applied, once the output no longer has it.
type Pruning int

// The ways to prune.
const (
	// PrunesUnmarked spares the objects that volumes depend on, as Argo CD and Flux do.
	PrunesUnmarked Pruning = iota
	PrunesNothing
	PrunesAll
)

// system is one row of the table.
type system struct {
	// distributions are those that it can create. The first is assumed if the settings name none.
	distributions []string
	// namespace is where its Cluster objects usually are, if it has a management cluster.
	namespace string
	pruning   Pruning
	// wrap makes the documents of the output, and contents returns the text of the objects inside one of them.
	// Both are nil for a system that takes the objects as they are.
	wrap     func(Target, render.Objects) ([]Document, error)
	contents func(render.Object) []string
}

// systemOf returns the zero row for plain manifests.
func systemOf(name driver.Bootstrap) system {
	switch name {
	case driver.ClusterAPI:
		return clusterAPI()
	case driver.Rancher:
		return rancher()
	case driver.Talos:
		return talos()
	case driver.K0s:
		return system{distributions: []string{"k0s"}, pruning: PrunesAll}
	default:
		return system{}
	}
}

// PruningOf returns a system's way to prune. The empty name stands for plain manifests.
func PruningOf(name driver.Bootstrap) Pruning { return systemOf(name).pruning }

// Wrap returns the documents that bring the objects to a target. Only those that are marked as secret hold a Secret.
func Wrap(target Target, objects render.Objects) ([]Document, error) {
	wrap := systemOf(target.System).wrap
	if wrap == nil {
		return plainDocuments(objects), nil
	}

	return wrap(target, marked(objects, target.System))
}

// Unwrap returns the objects that a file of an earlier output brings to the cluster, as far as they can be read.
func Unwrap(name driver.Bootstrap, text []byte) render.Objects {
	documents, _ := render.Parse(text) // A damaged file brings nothing, and is about to be replaced.

	contents := systemOf(name).contents
	if contents == nil {
		return documents
	}

	var all render.Objects

	for _, document := range documents {
		for _, manifest := range contents(document) {
			objects, _ := render.Parse([]byte(manifest))
			all = append(all, objects...)
		}
	}

	return all
}

// marked returns a copy in which the workloads and the Secrets name the system. Later commands tell by that who will
// undo their changes.
func marked(objects render.Objects, name driver.Bootstrap) render.Objects {
	var (
		all  render.Objects
		mark = labels.Set{driver.BootstrapAnnotation: string(name)}
	)

	for _, object := range objects {
		copied := render.Object{Unstructured: object.DeepCopy()}
		all = append(all, copied)

		if slices.Contains([]string{"DaemonSet", "Deployment", secretKind}, copied.GetKind()) {
			copied.SetAnnotations(labels.Merge(copied.GetAnnotations(), mark))
		}
	}

	return all
}
