package release

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/render"
)

// Action is what a run does to an object.
type Action string

// The actions.
const (
	None   Action = "none"
	Create Action = "create"
	Update Action = "update"
	// Replace deletes and creates, because a field that changes is immutable.
	Replace Action = "replace"
	Delete  Action = "delete"
)

// Change is what a run does to one object.
type Change struct {
	Action Action

	ref ref
	// want is what we rendered. live and result are the object before and after, as the server has it.
	want, live, result render.Object
	// isStaleKey matches the labels and annotations to take off the live object. Those of others stay.
	isStaleKey func(key string) bool
	// filter hides passwords in the diff.
	filter *redact.Filter
	// summary stands in for the diff of an object that was edited, and not rendered.
	summary string
}

// Object names the object.
func (c Change) Object() string { return c.ref.String() }

// forReplace returns the wanted object with the labels and annotations that others have put on the live one.
func (c Change) forReplace() render.Object {
	o := copyOf(c.want)
	o.SetLabels(mergeKeys(c.live.GetLabels(), o.GetLabels(), c.isStaleKey))
	o.SetAnnotations(mergeKeys(c.live.GetAnnotations(), o.GetAnnotations(), c.dropsAnnotation))

	return o
}

// mergeKeys returns the wanted labels or annotations, and those of the live ones that are not dropped.
func mergeKeys(live, want map[string]string, drops func(key string) bool) map[string]string {
	merged := map[string]string{}

	for key, value := range live {
		if !drops(key) {
			merged[key] = value
		}
	}

	maps.Copy(merged, want)

	return merged
}

// forUpdate returns what overwrites the live object whole, so that no container or argument of an old install or of an
// edit survives. Only what the cluster itself assigns is kept.
func (c Change) forUpdate() render.Object {
	o := c.forReplace()

	for _, path := range preservedFields(o.GetKind()) {
		_, isRendered, _ := unstructured.NestedFieldNoCopy(o.Object, path...)
		value, isLive, _ := unstructured.NestedFieldNoCopy(c.live.Object, path...)

		if isLive && !isRendered {
			// This fails only for a malformed object, which the server refuses too.
			_ = unstructured.SetNestedField(o.Object, value, path...)
		}
	}

	return o
}

// preservedFields lists the fields that keep their live values in an update, unless we render them.
func preservedFields(kind string) [][]string {
	paths := [][]string{
		{"metadata", "resourceVersion"},
		{"metadata", "finalizers"},
		{"metadata", "ownerReferences"},
		podAnnotationPath("kubectl.kubernetes.io/restartedAt"),
		podAnnotationPath(passwordChangeAnnotation),
	}

	switch kind {
	case "Service":
		return append(paths,
			[]string{"spec", "clusterIP"},
			[]string{"spec", "clusterIPs"},
			[]string{"spec", "ipFamilies"},
			[]string{"spec", "ipFamilyPolicy"},
		)
	case "ServiceAccount":
		return append(paths, []string{"secrets"}, []string{"imagePullSecrets"})
	default:
		return paths
	}
}

// changesConfig reports whether the change gives a driver another config, login or CA.
func (c Change) changesConfig() bool {
	isFeatureStates := strings.HasPrefix(c.ref.Name, "internal-feature-states.")
	isConfigFile := c.ref.Kind == "ConfigMap" && !isFeatureStates
	holdsConfig := c.ref.Kind == "Secret" || isConfigFile

	switch c.Action {
	case Create:
		return holdsConfig
	case Update, Replace:
		return holdsConfig && !sameField(c.live, c.result, "data")
	default:
		return false
	}
}

// startsPods reports whether the change of a workload gives it new pods.
func (c Change) startsPods() bool {
	switch c.Action {
	case Create, Replace:
		return true
	case Update:
		return !sameField(c.live, c.result, "spec", "template")
	default:
		return false
	}
}

// workloadAfter returns a workload as it will be after the change, or nil.
func (c Change) workloadAfter() (*driver.Workload, error) {
	after := c.result
	if c.Action == None {
		after = c.live
	}

	if !exists(after) {
		return nil, nil
	}

	workloads, err := driver.WorkloadsIn(render.Objects{after})
	if err != nil {
		return nil, err
	}

	return workloads[0], nil
}
