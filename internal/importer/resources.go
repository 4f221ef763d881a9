package importer

import (
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/vsphere-install/vsphere-install/internal/config"
)

// takeResources takes those of several containers, which share one key in vsphere.yaml.
func (im *importer) takeResources(name string, values *tree, paths ...string) config.Resources {
	var all []config.Resources
	for _, path := range paths {
		all = append(all, takeAs[config.Resources](values, path))
	}

	return im.shareResources(name, all)
}

// shareResources returns what suits all containers that have any: the largest of each request, and the largest of
// each limit that all of them have.
func (im *importer) shareResources(name string, containers []config.Resources) config.Resources {
	given := slices.DeleteFunc(slices.Clone(containers), func(r config.Resources) bool {
		return len(r.Requests)+len(r.Limits) == 0
	})

	var shared config.Resources
	for _, r := range given {
		shared.Requests, shared.Limits = largestOf(shared.Requests, r.Requests), largestOf(shared.Limits, r.Limits)
	}

	shared.Limits = without(shared.Limits, func(kind, _ string) bool {
		return slices.ContainsFunc(given, func(r config.Resources) bool { return r.Limits[kind] == "" })
	})

	differs := func(r config.Resources) bool { return !reflect.DeepEqual(r, given[0]) }
	if len(given) > 0 && slices.ContainsFunc(containers, differs) {
		im.drop(name, "the differences in resources between containers; the driver and the syncer share one setting, "+
			"and the sidecars another, so each got the largest")
	}

	return shared
}

// largestOf returns the larger amount of each kind.
func largestOf(amounts, others map[string]string) map[string]string {
	if len(amounts) == 0 {
		return maps.Clone(others)
	}

	largest := maps.Clone(amounts)

	for kind, amount := range others {
		if compareAmounts(amount, largest[kind]) > 0 {
			largest[kind] = amount
		}
	}

	return largest
}

// compareAmounts takes a text that is no quantity for zero.
func compareAmounts(a, b string) int {
	first, _ := resource.ParseQuantity(a)
	second, _ := resource.ParseQuantity(b)

	return first.Cmp(second)
}

func resourcesOf(c corev1.Container) config.Resources {
	return config.Resources{Requests: amountsOf(c.Resources.Requests), Limits: amountsOf(c.Resources.Limits)}
}

func amountsOf(list corev1.ResourceList) map[string]string {
	if len(list) == 0 {
		return nil
	}

	amounts := map[string]string{}
	for kind, amount := range list {
		amounts[string(kind)] = amount.String()
	}

	return amounts
}

// ownResources leaves out the requests that our chart has anyway. Helm merges those with the user's, so a limit below
// one of them gets a request to match, without which Kubernetes would refuse the pod.
func ownResources(given, ours config.Resources) config.Resources {
	requests := map[string]string{}

	for kind, limit := range given.Limits {
		if compareAmounts(limit, ours.Requests[kind]) < 0 {
			requests[kind] = limit
		}
	}

	maps.Copy(requests, given.Requests)

	given.Requests = without(requests, func(kind, amount string) bool {
		return compareAmounts(amount, ours.Requests[kind]) == 0
	})
	given.Limits = without(given.Limits, func(_, amount string) bool { return amount == "" })

	return given
}
