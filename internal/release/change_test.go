package release

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/render"
)

func TestAnUpdateKeepsOnlyWhatTheClusterAssigns(t *testing.T) {
	live := with(object("Service", "s"), "10.0.0.1", "spec", "clusterIP")
	live = with(live, "edited.example.com", "spec", "externalName")
	live = labelled(live, "team", "storage")
	live = labelled(live, "helm.sh/chart", "old")

	c := changeOf(Update, live)
	c.want = object("Service", "s")

	for path, want := range map[string]string{
		"spec clusterIP":                "10.0.0.1",
		"spec externalName":             "",
		"metadata labels team":          "storage",
		"metadata labels helm.sh/chart": "",
	} {
		requireEqual(t, path, stringAt(c.forUpdate(), strings.Fields(path)...), want)
	}
}

func TestDropsAnnotation(t *testing.T) {
	theirs := with(object("Secret", "s"), "b2xk", "data", "password")
	ours := markedAsOurs(theirs)

	newPassword := changeOf(Update, ours)
	newPassword.want = with(ours, "bmV3", "data", "password")

	configMap := changeOf(Update, object("ConfigMap", "c"))

	for name, c := range map[string]struct {
		change Change
		key    string
		want   bool
	}{
		"kubectl's copy":               {configMap, corev1.LastAppliedConfigAnnotation, true},
		"the mark of a chart":          {configMap, "meta.helm.sh/release-name", true},
		"another tool's":               {configMap, "example.com/backup", false},
		"on a Secret that we adopt":    {changeOf(Update, theirs), "example.com/backup", true},
		"on a Secret with new data":    {newPassword, "example.com/backup", true},
		"on a Secret that stays as is": {changeOf(Update, ours), "example.com/backup", false},
		"the keep policy":              {newPassword, resourcePolicyAnnotation, false},
	} {
		requireEqual(t, name, c.change.dropsAnnotation(c.key), c.want)
	}
}

func TestDiffShowsNoPassword(t *testing.T) {
	secret := with(object("Secret", "s"), "hunter2", "data", "password")
	variables := []any{map[string]any{"name": "VSPHERE_PASSWORD", "value": "hunter2"}}

	for name, c := range map[string]struct {
		live, result render.Object
		want         string
	}{
		"a Secret's data":       {secret, with(secret, "hunter3", "data", "password"), "(hidden, changed)"},
		"a Secret's annotation": {annotated(secret, "backup", "hunter2"), secret, "backup: " + redact.Hidden},
		"a variable":            {with(controllerObject(), variables, "env"), controllerObject(), redact.Hidden},
		"a copy in JSON":        {annotated(controllerObject(), "a", "{hunter2}"), controllerObject(), redact.Hidden},
	} {
		change := changeOf(Update, c.live)
		change.want, change.result = c.result, c.result

		diff, err := change.Diff()
		if err != nil || strings.Contains(diff, "hunter") {
			t.Errorf("%s: got %q and %v", name, diff, err)
		}

		requireText(t, name, diff, c.want)
	}
}
