package release

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/render"
)

const (
	fieldManager = driver.Tool
	// trialName stands in for a name that is taken, in a dry run.
	trialName = "dry-run-of-vsphere-install"
)

// ref names an object.
type ref struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

func refOf(o render.Object) ref {
	return ref{o.GetAPIVersion(), o.GetKind(), o.GetNamespace(), o.GetName()}
}

func refOfWorkload(w *driver.Workload) ref { return ref{"apps/v1", w.Kind, w.Namespace, w.Name} }

func (r ref) String() string { return r.Kind + " " + strings.TrimPrefix(r.Namespace+"/"+r.Name, "/") }

// errNoKind means that the cluster does not serve an object's kind.
var errNoKind = errors.New("the cluster does not have this kind")

// api reads and writes objects of any kind.
type api struct {
	*kube.Client
	mu     sync.Mutex
	served map[string]func() (*metav1.APIResourceList, error)
}

func newAPI(client *kube.Client) *api {
	return &api{Client: client, served: map[string]func() (*metav1.APIResourceList, error){}}
}

// mapping asks only for the APIs that are used: a full discovery takes seconds on a cluster with many CRDs.
func (a *api) mapping(ctx context.Context, r ref) (resource schema.GroupVersionResource, namespaced bool, err error) {
	a.mu.Lock()
	if a.served[r.APIVersion] == nil {
		a.served[r.APIVersion] = sync.OnceValues(func() (*metav1.APIResourceList, error) { return a.Resources(ctx, r.APIVersion) })
	}
	lookUp := a.served[r.APIVersion]
	a.mu.Unlock()

	list, err := lookUp()
	if err != nil {
		return resource, false, err
	}
	if list != nil {
		for _, served := range list.APIResources {
			if served.Kind == r.Kind && !strings.Contains(served.Name, "/") {
				return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind).GroupVersion().WithResource(served.Name), served.Namespaced, nil
			}
		}
	}
	return resource, false, fmt.Errorf("%s: %w", r, errNoKind)
}

func (a *api) resource(ctx context.Context, r ref) (dynamic.ResourceInterface, error) {
	resource, namespaced, err := a.mapping(ctx, r)
	if namespaced {
		return a.Dynamic.Resource(resource).Namespace(r.Namespace), err
	}
	return a.Dynamic.Resource(resource), err
}

// get returns an Object with a nil Unstructured if there is none.
func (a *api) get(ctx context.Context, r ref) (o render.Object, err error) {
	resource, err := a.resource(ctx, r)
	if errors.Is(err, errNoKind) {
		return o, nil
	}
	if err == nil {
		o.Unstructured, err = kube.Optional(resource.Get(ctx, r.Name, metav1.GetOptions{}))
		err = a.Explain("read "+r.String(), err)
	}
	return o, err
}

func exists(o render.Object) bool { return o.Unstructured != nil }

func dryRunOption(dryRun bool) []string {
	if dryRun {
		return []string{metav1.DryRunAll}
	}
	return nil
}

func (a *api) create(ctx context.Context, o render.Object, dryRun bool) (result render.Object, err error) {
	resource, err := a.resource(ctx, refOf(o))
	if err == nil {
		result.Unstructured, err = resource.Create(ctx, o.Unstructured,
			metav1.CreateOptions{FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict, DryRun: dryRunOption(dryRun)})
	}
	return result, err
}

func (a *api) update(ctx context.Context, o render.Object, dryRun bool) (result render.Object, err error) {
	resource, err := a.resource(ctx, refOf(o))
	if err == nil {
		result.Unstructured, err = resource.Update(ctx, o.Unstructured,
			metav1.UpdateOptions{FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict, DryRun: dryRunOption(dryRun)})
	}
	return result, err
}

// remove deletes an object if it is there.
func (a *api) remove(ctx context.Context, r ref) error {
	if precious(r.Kind) {
		return nil
	}
	resource, err := a.resource(ctx, r)
	if err == nil {
		err = resource.Delete(ctx, r.Name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
	}
	if apierrors.IsNotFound(err) || errors.Is(err, errNoKind) {
		return nil
	}
	return a.Explain("delete "+r.String(), err)
}

// precious kinds are never deleted, whatever a release record lists.
func precious(kind string) bool {
	switch kind {
	case "Namespace", "Node", "PersistentVolume", "PersistentVolumeClaim", "CustomResourceDefinition":
		return true
	}
	return false
}
