package release

import (
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/render"
)

// passwordVariable matches an environment variable that holds a password, as other people's installs have. They also
// keep passwords in ConfigMaps, which the filter knows.
var passwordVariable = regexp.MustCompile(`(?i)(name: \w*password\w*\n\s*value: ).*`)

// Diff returns the change as a unified diff, without any secret value. It is empty for a deletion.
func (c Change) Diff() (string, error) {
	if c.Action == Delete {
		return "", nil
	}

	if c.summary != "" {
		return "  " + c.summary + "\n", nil
	}

	before, err := c.redactedYAML(c.live, render.Object{})
	if err != nil {
		return "", err
	}

	after, err := c.redactedYAML(c.result, c.live)
	if err != nil {
		return "", err
	}

	return udiff.Unified("live: "+c.Object(), "planned: "+c.Object(), before, after), nil
}

// redactedYAML returns one side of the diff. For the side after the change, before is the other side.
func (c Change) redactedYAML(o, before render.Object) (string, error) {
	if !exists(o) {
		return "", nil
	}

	o = withoutServerFields(o)
	c.hideCopies(o)

	if o.GetKind() == "Secret" {
		if err := hideSecretData(o, before); err != nil {
			return "", err
		}

		text, err := o.YAML()

		return string(text), err
	}

	text, err := o.YAML()
	text = passwordVariable.ReplaceAll(text, []byte("${1}"+redact.Hidden))

	return c.filter.Text(string(text)), err
}

// hideCopies hides the annotations that may hold an earlier state of the object, unless we have rendered them.
func (c Change) hideCopies(o render.Object) {
	annotations := o.GetAnnotations()

	for key, value := range annotations {
		isJSON := strings.HasPrefix(strings.TrimSpace(value), "{")
		mayCopyData := o.GetKind() == "Secret" && mayHoldPassword(key)
		mayBeCopy := holdsObjectCopy(key) || isJSON || mayCopyData

		if mayBeCopy && value != c.want.GetAnnotations()[key] {
			annotations[key] = redact.Hidden
		}
	}

	o.SetAnnotations(annotations)
}

// hideSecretData hides each value of a Secret, and marks those that differ from the Secret before, which may not exist.
func hideSecretData(secret, before render.Object) error {
	delete(secret.Object, "stringData")

	var oldData map[string]string
	if exists(before) {
		oldData, _, _ = unstructured.NestedStringMap(before.Object, "data")
	}

	data, _, _ := unstructured.NestedStringMap(secret.Object, "data")
	for key, value := range data {
		data[key] = redact.Hidden

		if oldValue, ok := oldData[key]; ok && oldValue != value {
			data[key] = "(hidden, changed)"
		}
	}

	return unstructured.SetNestedStringMap(secret.Object, data, "data")
}
