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

// concurrentRequests limits the requests that are under way at once.
const concurrentRequests = 16

// errKindNotServed means that the cluster does not serve an object's kind.
var errKindNotServed = errors.New("the cluster does not have this kind")

// writeMode says whether the server stores a write.
type writeMode int

const (
	persist writeMode = iota
	dryRun
)

// dryRunOption returns the value for the DryRun field of a request's options.
func (m writeMode) dryRunOption() []string {
	if m == dryRun {
		return []string{metav1.DryRunAll}
	}

	return nil
}

// api reads and writes objects of any kind.
type api struct {
	*kube.Client

	mu sync.Mutex
	// discoveries holds, by API version, a function that asks the server for its resources once.
	discoveries map[string]func() (*metav1.APIResourceList, error)
}

func newAPI(client *kube.Client) *api {
	return &api{Client: client, discoveries: map[string]func() (*metav1.APIResourceList, error){}}
}

// discover returns the resources of one API version, or nil if the server has no such API. A full discovery would take
// seconds on a cluster with many CRDs.
func (a *api) discover(ctx context.Context, apiVersion string) (*metav1.APIResourceList, error) {
	a.mu.Lock()

	discovery, known := a.discoveries[apiVersion]
	if !known {
		discovery = sync.OnceValues(func() (*metav1.APIResourceList, error) { return a.Resources(ctx, apiVersion) })
		a.discoveries[apiVersion] = discovery
	}

	a.mu.Unlock()

	return discovery()
}

// forgetDiscovery makes the next discover ask again.
func (a *api) forgetDiscovery(apiVersion string) {
	a.mu.Lock()
	defer a.mu.Unlock()

	delete(a.discoveries, apiVersion)
}

// restMapping is how the server serves a kind.
type restMapping struct {
	resource   schema.GroupVersionResource
	namespaced bool
}

func (a *api) mapping(ctx context.Context, r ref) (restMapping, error) {
	list, err := a.discover(ctx, r.APIVersion)
	if err != nil {
		return restMapping{}, err
	}

	if list != nil {
		groupVersion := schema.FromAPIVersionAndKind(r.APIVersion, r.Kind).GroupVersion()

		for _, served := range list.APIResources {
			isSubresource := strings.Contains(served.Name, "/")
			if served.Kind == r.Kind && !isSubresource {
				return restMapping{resource: groupVersion.WithResource(served.Name), namespaced: served.Namespaced}, nil
			}
		}
	}

	return restMapping{}, fmt.Errorf("%s: %w", r, errKindNotServed)
}

func (a *api) resource(ctx context.Context, r ref) (dynamic.ResourceInterface, error) {
	mapping, err := a.mapping(ctx, r)
	if err != nil {
		return nil, err
	}

	resource := a.Dynamic.Resource(mapping.resource)
	if mapping.namespaced {
		return resource.Namespace(r.Namespace), nil
	}

	return resource, nil
}

// get returns the zero Object if the cluster has none of that name. See exists.
func (a *api) get(ctx context.Context, r ref) (render.Object, error) {
	resource, err := a.resource(ctx, r)
	if errors.Is(err, errKindNotServed) {
		return render.Object{}, nil
	}

	if err != nil {
		return render.Object{}, err
	}

	live, err := kube.Optional(resource.Get(ctx, r.Name, metav1.GetOptions{}))

	return render.Object{Unstructured: live}, a.Explain("read "+r.String(), err)
}

func (a *api) create(ctx context.Context, o render.Object, mode writeMode) (render.Object, error) {
	resource, err := a.resource(ctx, refOf(o))
	if err != nil {
		return render.Object{}, err
	}

	result, err := resource.Create(ctx, o.Unstructured, metav1.CreateOptions{
		FieldManager:    driver.Tool,
		FieldValidation: metav1.FieldValidationStrict,
		DryRun:          mode.dryRunOption(),
	})

	return render.Object{Unstructured: result}, err
}

func (a *api) update(ctx context.Context, o render.Object, mode writeMode) (render.Object, error) {
	resource, err := a.resource(ctx, refOf(o))
	if err != nil {
		return render.Object{}, err
	}

	result, err := resource.Update(ctx, o.Unstructured, metav1.UpdateOptions{
		FieldManager:    driver.Tool,
		FieldValidation: metav1.FieldValidationStrict,
		DryRun:          mode.dryRunOption(),
	})

	return render.Object{Unstructured: result}, err
}

// remove deletes an object if it is there, unless its kind is protected.
func (a *api) remove(ctx context.Context, r ref) error {
	if isProtectedKind(r.Kind) {
		return nil
	}

	resource, err := a.resource(ctx, r)
	if err == nil {
		options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
		err = resource.Delete(ctx, r.Name, options)
	}

	if apierrors.IsNotFound(err) || errors.Is(err, errKindNotServed) {
		return nil
	}

	return a.Explain("delete "+r.String(), err)
}
