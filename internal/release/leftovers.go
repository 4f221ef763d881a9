package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/render"
)

// oldRelease is a Helm release that a run adopts drivers from.
type oldRelease struct {
	name string
	// objects are those that it has made and still owns, as they are in the cluster.
	objects render.Objects
	// replaced are those of its workloads that the run replaces.
	replaced []*driver.Workload
	// configs are the Secrets and ConfigMaps that hold the config and logins of the run's drivers. Others that the pods
	// use, such as a pull Secret or a bundle of CAs, may serve more than them.
	configs []ref
}

// findLeftovers returns the objects to delete with an old release, and notes about those that stay.
func (r *Run) findLeftovers(ctx context.Context, h History) (leftovers []ref, notes []string, err error) {
	objects, err := r.liveObjectsOf(ctx, h)
	if err != nil {
		return nil, nil, err
	}

	old := oldRelease{name: h[0].Name, objects: objects}
	for _, s := range r.Steps {
		old.addDriver(r.liveWorkloads(s.Driver), r.liveConfigOf(s.Driver))
	}

	leftovers, notes = old.leftovers(r.has, neededBy(r.Steps))

	return leftovers, notes, nil
}

// addDriver notes which of the release's objects are the workloads and the config of a driver that the run replaces.
func (old *oldRelease) addDriver(workloads []*driver.Workload, live liveConfig) {
	for _, w := range workloads {
		if containsObject(old.objects, refOfWorkload(w)) {
			old.replaced = append(old.replaced, w)
		}
	}

	for _, o := range old.objects {
		if o.String() == live.source.String() {
			old.configs = append(old.configs, refOf(o))
		}
	}

	old.configs = append(old.configs, live.loginSecrets()...)
}

// leftovers picks the objects that only served the replaced workloads. A wrapper chart may hold anything else, such as
// the ExternalSecret without which a Secret is deleted. isPlanned matches the objects that a step deals with, and
// needed are those that our own workloads refer to.
func (old *oldRelease) leftovers(isPlanned func(ref) bool, needed sets.Set[ref]) (leftovers []ref, notes []string) {
	if old.runsOtherPods() {
		return nil, []string{"the release " + old.name + " also runs other workloads; " +
			"they and its remaining objects stay, outside any release"}
	}

	supporting := supportingObjects(old.replaced, old.configs, old.objects)

	var staying []string

	for _, object := range old.objects {
		o := refOf(object)

		switch {
		case o.isWorkload(), isPlanned(o):
			// The step of its driver replaces it.
		case hasKeepPolicy(object):
			notes = append(notes, keepPolicyNote(o))
		case supporting.Has(o) && !needed.Has(o):
			leftovers = append(leftovers, o)
		default:
			staying = append(staying, o.String())
		}
	}

	if len(staying) > 0 {
		notes = append(notes, fmt.Sprintf("of the release %s, these stay, outside any release: %s",
			old.name, strings.Join(staying, ", ")))
	}

	return leftovers, notes
}

func (old *oldRelease) runsOtherPods() bool {
	return slices.ContainsFunc(old.objects, func(o render.Object) bool {
		return runsPods(o) && !containsWorkload(old.replaced, refOf(o))
	})
}

// runsPods goes by an object's fields, so that it also knows a CronJob and most custom workloads.
func runsPods(o render.Object) bool {
	for _, path := range []string{"spec.containers", "spec.template.spec.containers", "spec.jobTemplate"} {
		_, found, _ := unstructured.NestedFieldNoCopy(o.Object, strings.Split(path, ".")...)
		if found {
			return true
		}
	}

	return false
}

// neededBy returns the objects that the steps' workloads refer to.
func neededBy(steps []*Step) sets.Set[ref] {
	needed := sets.New[ref]()

	for _, s := range steps {
		needed.Insert(s.existingSecretRef())
		needed.Insert(coreRef("ConfigMap", s.Rendered.Namespace, driver.ClusterIDConfigMap))

		for _, w := range s.Workloads {
			needed.Insert(referencesOf(w)...)
		}
	}

	return needed
}

// liveObjectsOf returns the objects that a release has made and still owns, as they are in the cluster.
func (r *Run) liveObjectsOf(ctx context.Context, h History) (render.Objects, error) {
	recorded, err := h.appliedObjects()
	if err != nil {
		return nil, err
	}

	var all render.Objects

	for _, o := range recorded {
		live, err := r.api.getRecorded(ctx, refOf(o), h[0].Namespace)
		if err != nil {
			return nil, err
		}

		if !exists(live) || containsObject(all, refOf(live)) {
			continue
		}

		// An object may have passed to another release that is not of this run.
		if driver.OwnerOf(live).IsOtherRelease(h[0].Name) && !r.has(refOf(live)) {
			continue
		}

		// As for Helm, the policy counts in the record too.
		if hasKeepPolicy(o) {
			_ = unstructured.SetNestedField(live.Object, "keep", annotationPath(resourcePolicyAnnotation)...)
		}

		all = append(all, live)
	}

	return all, nil
}

// getRecorded is get for an object in a release's manifest. Helm fills in the namespace only when it applies that.
func (a *api) getRecorded(ctx context.Context, o ref, releaseNamespace string) (render.Object, error) {
	o.Namespace = cmp.Or(o.Namespace, releaseNamespace)

	mapping, err := a.mapping(ctx, o)
	if errors.Is(err, errKindNotServed) {
		return render.Object{}, nil
	}

	if err != nil {
		return render.Object{}, err
	}

	if !mapping.namespaced {
		o.Namespace = ""
	}

	return a.get(ctx, o)
}
