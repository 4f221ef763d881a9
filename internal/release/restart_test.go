package release

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/render"
)

func TestChangesPasswords(t *testing.T) {
	vcenters := func(passwords ...string) []config.VCenter {
		var all []config.VCenter
		for _, password := range passwords {
			all = append(all, config.VCenter{Account: config.Account{Password: password}})
		}

		return all
	}

	for name, c := range map[string]struct {
		before, after []config.VCenter
		want          bool
	}{
		"the same":                        {vcenters("a", "b"), vcenters("b", "a"), false},
		"one more vCenter, same password": {vcenters("a"), vcenters("a", "a"), false},
		"a new password":                  {vcenters("a", "b"), vcenters("a", "c"), true},
		"the Secret was deleted":          {nil, vcenters("a"), true},
	} {
		requireEqual(t, name, changesPasswords(c.before, c.after), c.want)
	}
}

func controllerMarked(mark string) render.Object {
	return with(controllerObject(), mark, podAnnotationPath(passwordChangeAnnotation)...)
}

func TestNextPasswordCount(t *testing.T) {
	secretMarked := func(mark string) render.Object {
		return annotated(object("Secret", "s"), passwordChangeAnnotation, mark)
	}

	for name, c := range map[string]struct {
		secret, controller render.Object
		want               string
	}{
		"the first change":            {object("Secret", "s"), controllerObject(), "1"},
		"the pods lag behind":         {secretMarked("3"), controllerMarked("2"), "4"},
		"the Secret was deleted":      {render.Object{}, controllerMarked("2"), "3"},
		"after the user's own Secret": {render.Object{}, controllerMarked("2030-01-01T00:00:00Z"), "1"},
	} {
		requireEqual(t, name, countAfter(markOnSecret(c.secret), markOnPods(c.controller)), c.want)
	}
}

func TestNeedsMark(t *testing.T) {
	for name, c := range map[string]struct {
		controller Change
		mark       string
		want       bool
	}{
		"no password has changed":         {changeOf(Update, controllerObject()), "", false},
		"the pods have the mark":          {changeOf(None, controllerMarked("2")), "2", false},
		"the pods have an older one":      {changeOf(None, controllerMarked("1")), "2", true},
		"a new template carries it along": {changeOf(Replace, controllerMarked("2")), "2", true},
		"a missing controller is let be":  {Change{Action: None}, "2", false},
	} {
		requireEqual(t, name, needsMark(c.controller, c.mark), c.want)
	}
}

func TestMarkIfPodsAreOlder(t *testing.T) {
	wrote := func(fields string, at int) metav1.ManagedFieldsEntry {
		return metav1.ManagedFieldsEntry{FieldsV1: metav1.NewFieldsV1(fields), Time: new(minute(at))}
	}

	// The data changes at minute 10, and a label at minute 20.
	secret := &metav1.ObjectMeta{
		CreationTimestamp: minute(0),
		ManagedFields:     []metav1.ManagedFieldsEntry{wrote(`{"f:data":{}}`, 10), wrote(`{"f:metadata":{}}`, 20)},
	}

	for name, c := range map[string]struct {
		created int
		phase   corev1.PodPhase
		want    string
	}{
		"older than the data":       {5, corev1.PodRunning, "2030-01-01T00:10:00Z"},
		"older only than the label": {15, corev1.PodRunning, ""},
		"older, but not running":    {5, corev1.PodPending, ""},
	} {
		pod := corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{CreationTimestamp: minute(c.created)},
			Status:     corev1.PodStatus{Phase: c.phase},
		}

		requireEqual(t, name, markIfPodsAreOlder(secret, []corev1.Pod{pod}), c.want)
	}
}

func TestNewServerNotes(t *testing.T) {
	a, b := []config.VCenter{{Server: "a"}}, []config.VCenter{{Server: "b"}}

	requireText(t, "another server", strings.Join(newServerNotes(a, b), "\n"), "exits on the new server b")
	requireText(t, "the same server", strings.Join(newServerNotes(a, a), "\n"), "")
	requireText(t, "no Secret before", strings.Join(newServerNotes(nil, b), "\n"), "")
}
