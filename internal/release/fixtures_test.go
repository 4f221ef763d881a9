package release

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	helmrelease "helm.sh/helm/v3/pkg/release"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/render"
)

const testNamespace = "storage"

func minute(n int) metav1.Time { return metav1.Date(2030, time.January, 1, 0, n, 0, 0, time.UTC) }

// object returns an object in testNamespace, unless its kind is cluster-scoped.
func object(kind, name string) render.Object {
	o := render.Object{Unstructured: &unstructured.Unstructured{}}
	o.SetKind(kind)
	o.SetName(name)

	switch kind {
	case "Deployment", "DaemonSet":
		o.SetAPIVersion("apps/v1")
	case "ClusterRole", "ClusterRoleBinding":
		o.SetAPIVersion("rbac.authorization.k8s.io/v1")
	default:
		o.SetAPIVersion("v1")
	}

	if kind != "StorageClass" && !strings.HasPrefix(kind, "Cluster") {
		o.SetNamespace(testNamespace)
	}

	return o
}

// with returns a copy in which a field is set.
func with(o render.Object, value any, path ...string) render.Object {
	o = copyOf(o)

	if err := unstructured.SetNestedField(o.Object, value, path...); err != nil {
		panic(err)
	}

	return o
}

func annotated(o render.Object, key, value string) render.Object {
	return with(o, value, annotationPath(key)...)
}

func labelled(o render.Object, key, value string) render.Object {
	return with(o, value, "metadata", "labels", key)
}

func inRelease(o render.Object, name string) render.Object {
	return annotated(annotated(o, driver.ReleaseNameAnnotation, name), driver.ReleaseNamespaceAnnotation, testNamespace)
}

// markedAsOurs returns an object as the CSI driver's step writes it.
func markedAsOurs(o render.Object) render.Object {
	return withOwnerMarks(labelled(o, driver.PartOfLabel, driver.Tool), csiStep().Rendered)
}

func controlledBy(o render.Object, kind string) render.Object {
	o = copyOf(o)
	o.SetOwnerReferences([]metav1.OwnerReference{{Kind: kind, Name: "vsphere", Controller: new(true)}})

	return o
}

// workloadOf returns a workload that has the kind, the name and the marks of an object.
func workloadOf(o render.Object, role driver.Role) *driver.Workload {
	return &driver.Workload{
		Kind: o.GetKind(),
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       o.GetNamespace(),
			Name:            o.GetName(),
			Labels:          o.GetLabels(),
			Annotations:     o.GetAnnotations(),
			OwnerReferences: o.GetOwnerReferences(),
		},
		Selector: &metav1.LabelSelector{},
		Role:     role,
		Desired:  1,
	}
}

func controllerObject() render.Object { return object("Deployment", "controller") }

func csiController() *driver.Workload { return workloadOf(controllerObject(), driver.RoleController) }

func nodePlugin() *driver.Workload { return workloadOf(object("DaemonSet", "node"), driver.RoleNode) }

func workloads(all ...*driver.Workload) []*driver.Workload { return all }

// changeOf returns an action on a live object that is wanted as it is.
func changeOf(action Action, live render.Object) Change {
	return Change{
		Action:     action,
		ref:        refOf(live),
		live:       live,
		want:       live,
		result:     live,
		isStaleKey: isChartKey,
		filter:     &redact.Filter{},
	}
}

func csiStep(changes ...Change) *Step {
	return &Step{
		Target: Target{
			Driver:   driver.CSI,
			Settings: &config.Config{},
			Rendered: render.Release{Name: "vsphere-csi", Namespace: testNamespace},
		},
		Changes: changes,
	}
}

func helmRevision(number int, status helmrelease.Status) Revision {
	return Revision{Release: &helmrelease.Release{
		Name:      "vsphere-csi",
		Namespace: testNamespace,
		Version:   number,
		Info:      &helmrelease.Info{Status: status},
	}}
}

// ourRevision is of the run that has the same number.
func ourRevision(number int, status helmrelease.Status) Revision {
	r := helmRevision(number, status)
	r.Labels = map[string]string{
		revisionLabel:  strconv.Itoa(number),
		runLabel:       strconv.Itoa(number),
		ownSecretLabel: "true",
	}

	return r
}

// requireRefusal wants a problem whose text has a part, or no error if that is empty.
func requireRefusal(t *testing.T, name string, err error, part string) {
	t.Helper()

	if err == nil {
		requireText(t, name, "", part)

		return
	}

	if _, ok := errors.AsType[*problem.Problem](err); !ok {
		t.Errorf("%s: %q is no Problem", name, err)
	}

	requireText(t, name, err.Error(), part)
}

// requireText wants a text that has a part, or no text if that is empty.
func requireText(t *testing.T, name, got, part string) {
	t.Helper()

	isUnwanted := part == "" && got != ""
	if isUnwanted || !strings.Contains(got, part) {
		t.Errorf("%s: got %q, want %q", name, got, part)
	}
}

func requireEqual[T comparable](t *testing.T, name string, got, want T) {
	t.Helper()

	if got != want {
		t.Errorf("%s: got %v, want %v", name, got, want)
	}
}

// namesOf joins the names of some objects with spaces.
func namesOf(refs []ref) string {
	var names []string
	for _, o := range refs {
		names = append(names, o.Name)
	}

	return strings.Join(names, " ")
}
