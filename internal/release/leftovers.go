package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/render"
)

// retiredWith lists the objects that go with an old release: those that only served the workloads which this run
// replaces. A wrapper chart may hold anything else, such as the ExternalSecret without which a Secret is deleted.
func (r *Run) retiredWith(ctx context.Context, h History, s *Step) ([]ref, error) {
	objects, err := r.liveObjectsOf(ctx, h)
	if err != nil {
		return nil, err
	}

	replaced := r.replacedAmong(objects)
	runsMore := slices.ContainsFunc(objects, func(o render.Object) bool {
		return runsPods(o) && !isAmong(replaced, refOf(o))
	})
	if runsMore {
		s.Notes = append(s.Notes, fmt.Sprintf("the release %s also runs other workloads; "+
			"they and its remaining objects stay, outside any release", h[0].Name))

		return nil, nil
	}

	served, needed := servantsOf(replaced, r.configObjects(objects), objects), r.neededAfterwards()

	var retired []ref
	var staying []string

	for _, o := range objects {
		switch old := refOf(o); {
		case isWorkload(old), r.has(old): // the step of its driver replaces it
		case isKept(o):
			s.Notes = appendNew(s.Notes, keptNote(old))
		case served[old] && !needed[old]:
			retired = append(retired, old)
		default:
			staying = append(staying, old.String())
		}
	}

	if len(staying) > 0 {
		s.Notes = appendNew(s.Notes, fmt.Sprintf("of the release %s, these stay, outside any release: %s",
			h[0].Name, strings.Join(staying, ", ")))
	}

	return retired, nil
}

// liveObjectsOf returns, as they are now, the objects that a release has made and still owns.
func (r *Run) liveObjectsOf(ctx context.Context, h History) (all render.Objects, err error) {
	recorded, err := h.applied()
	if err != nil {
		return nil, err
	}

	for _, o := range recorded {
		old := refOf(o)

		_, namespaced, err := r.api.mapping(ctx, old)
		switch {
		case errors.Is(err, errNoKind):
			continue
		case err != nil:
			return nil, err
		case !namespaced:
			old.Namespace = ""
		case old.Namespace == "": // Helm fills it in only when it applies
			old.Namespace = h[0].Namespace
		}

		live, err := r.api.get(ctx, old)
		if err != nil {
			return nil, err
		}

		listed := slices.ContainsFunc(all, func(other render.Object) bool { return refOf(other) == old })
		if !exists(live) || listed || r.isOthers(live, h[0].Name) {
			continue
		}

		// As for Helm, the policy counts in the record too.
		if isKept(o) {
			_ = unstructured.SetNestedField(live.Object, "keep", "metadata", "annotations", resourcePolicyKey)
		}

		all = append(all, live)
	}

	return all, nil
}

// isOthers reports whether an object has passed from a release to another that is not of this run.
func (r *Run) isOthers(live render.Object, release string) bool {
	owner := live.GetAnnotations()[releaseNameKey]

	return owner != "" && owner != release && !r.has(refOf(live))
}

// has reports whether any step has an entry for an object.
func (r *Run) has(o ref) bool {
	return slices.ContainsFunc(r.Steps, func(s *Step) bool { return s.has(o) })
}

// replacedAmong returns the workloads of this run's drivers that are among some objects.
func (r *Run) replacedAmong(objects render.Objects) (replaced []*driver.Workload) {
	for _, s := range r.Steps {
		live := r.state.Drivers[s.Driver]
		if live == nil {
			continue
		}

		for _, w := range live.Workloads {
			if slices.ContainsFunc(objects, func(o render.Object) bool { return refOf(o) == refOfWorkload(w) }) {
				replaced = append(replaced, w)
			}
		}
	}

	return replaced
}

// runsPods also knows a CronJob, and most custom workloads.
func runsPods(o render.Object) bool {
	for _, path := range []string{"spec.containers", "spec.template.spec.containers", "spec.jobTemplate"} {
		if _, found, _ := unstructured.NestedFieldNoCopy(o.Object, strings.Split(path, ".")...); found {
			return true
		}
	}

	return false
}

// configObjects lists the Secrets and ConfigMaps that hold the live config and logins of this run's drivers. Others
// that the pods use, such as a pull Secret or a bundle of CAs, may serve more than them.
func (r *Run) configObjects(among render.Objects) (all []ref) {
	for _, s := range r.Steps {
		live := r.state.Drivers[s.Driver]
		if live == nil {
			continue
		}

		for _, o := range among {
			if o.String() == live.Source {
				all = append(all, refOf(o))
			}
		}

		if live.Conf != nil {
			for _, secret := range live.Conf.Secrets {
				all = append(all, ref{"v1", "Secret", secret.Namespace, secret.Name})
			}
		}
	}

	return all
}

// neededAfterwards is the set of objects that our own workloads refer to.
func (r *Run) neededAfterwards() map[ref]bool {
	needed := map[ref]bool{}

	for _, s := range r.Steps {
		needed[ref{"v1", "Secret", s.Rendered.Namespace, s.Settings.Section(s.Driver).ExistingSecret}] = true
		needed[ref{"v1", "ConfigMap", s.Rendered.Namespace, driver.ClusterIDConfigMap}] = true

		for _, w := range s.Workloads {
			for _, o := range referencesOf(w) {
				needed[o] = true
			}
		}
	}

	return needed
}
