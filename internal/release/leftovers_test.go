package release

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/render"
)

// binding grants the ClusterRole "role" to subjects such as "User/alice".
func binding(name string, subjects ...string) render.Object {
	var list []any

	for _, subject := range subjects {
		kind, subjectName, _ := strings.Cut(subject, "/")
		list = append(list, map[string]any{"kind": kind, "name": subjectName, "namespace": testNamespace})
	}

	o := with(object("ClusterRoleBinding", name), list, "subjects")

	return with(o, map[string]any{"kind": "ClusterRole", "name": "role"}, "roleRef")
}

func TestLeftovers(t *testing.T) {
	controller := csiController()
	controller.Pod.Labels = map[string]string{"app": "csi"}
	controller.Pod.Spec.ServiceAccountName = "account"

	account, role := object("ServiceAccount", "account"), object("ClusterRole", "role")
	login, ownBinding := object("Secret", "login"), binding("own", "ServiceAccount/account")
	cronJob := with(object("CronJob", "backup"), map[string]any{}, "spec", "jobTemplate")

	serviceFor := func(app string) render.Object { return with(object("Service", app), app, "spec", "selector", "app") }

	for name, c := range map[string]struct {
		objects         render.Objects
		planned, needed ref

		wantDeleted, wantNote string
	}{
		"what served the driver": {
			objects:     render.Objects{login, account, role, ownBinding, serviceFor("csi")},
			wantDeleted: "login account role own csi",
		},
		"a user of the ServiceAccount's name": {
			objects:     render.Objects{role, binding("own", "ServiceAccount/account", "User/account")},
			wantDeleted: "role own",
		},
		"a binding for somebody else too": {
			objects:  render.Objects{role, binding("shared", "ServiceAccount/account", "User/alice")},
			wantNote: "ClusterRole role, ClusterRoleBinding shared",
		},
		"a role with a second binding": {
			objects:     render.Objects{role, binding("other", "User/alice"), ownBinding},
			wantDeleted: "own",
			wantNote:    "ClusterRole role, ClusterRoleBinding other",
		},
		"anything else": {
			objects:  render.Objects{object("ExternalSecret", "login"), serviceFor("web")},
			wantNote: "outside any release: ExternalSecret storage/login, Service storage/web",
		},
		"the keep policy": {
			objects:  render.Objects{annotated(login, resourcePolicyAnnotation, "keep")},
			wantNote: "because it has helm.sh/resource-policy",
		},
		"what ours use":       {objects: render.Objects{login}, needed: refOf(login), wantNote: "Secret storage/login"},
		"what becomes ours":   {objects: render.Objects{login}, planned: refOf(login)},
		"a release with more": {objects: render.Objects{login, cronJob}, wantNote: "also runs other workloads"},
	} {
		old := oldRelease{name: "old", objects: append(c.objects, controllerObject())}
		old.addDriver(workloads(controller), liveConfig{source: sourceOf(login)})

		leftovers, notes := old.leftovers(func(o ref) bool { return o == c.planned }, sets.New(c.needed))

		requireEqual(t, name, namesOf(leftovers), c.wantDeleted)
		requireText(t, name, strings.Join(notes, "\n"), c.wantNote)
	}
}

func TestOldSecretNotes(t *testing.T) {
	login := object("Secret", "login")

	for name, c := range map[string]struct {
		source         render.Object
		changes        []Change
		existingSecret string
		want           string
	}{
		"it stays":             {source: login, want: "Secret storage/login holds the old install's login"},
		"it is deleted":        {source: login, changes: []Change{changeOf(Delete, login)}},
		"ours read it":         {source: login, existingSecret: "login"},
		"the config is public": {source: object("ConfigMap", "c")},
	} {
		s := csiStep(c.changes...)
		s.Settings.CSI.ExistingSecret = c.existingSecret

		notes := oldSecretNotes(s, liveConfig{source: sourceOf(c.source), conf: &driverconf.Conf{}})
		requireText(t, name, strings.Join(notes, "\n"), c.want)
	}
}

func sourceOf(o render.Object) evidence.Object {
	return evidence.Object{Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}
}
