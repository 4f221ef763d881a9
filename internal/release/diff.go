package release

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/render"
)

// Diff returns the change as a unified diff, without any secret value. It is empty for a deletion.
func (c Change) Diff() (string, error) {
	if c.Action == Delete {
		return "", nil
	}
	before, err := c.shown(c.live, render.Object{})
	if err != nil {
		return "", err
	}
	after, err := c.shown(c.result, c.live)
	if err != nil {
		return "", err
	}
	return udiff.Unified(fmt.Sprintf("live: %s", c.ref), fmt.Sprintf("planned: %s", c.ref), before, after), nil
}

// Other people's installs keep passwords in ConfigMaps, which the filter knows, and in environment variables.
var passwordVariable = regexp.MustCompile(`(?i)(name: \w*password\w*\n\s*value: ).*`)

// shown returns one side of the diff. For the side after the change, before is the other.
func (c Change) shown(o, before render.Object) (string, error) {
	if !exists(o) {
		return "", nil
	}

	o = essence(o)
	c.hideCopies(o)

	if o.GetKind() == "Secret" {
		if err := mask(o, before); err != nil {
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
		doubtful := holdsCopy(key) || isJSON || (o.GetKind() == "Secret" && mayHoldPassword(key))

		if doubtful && value != c.want.GetAnnotations()[key] {
			annotations[key] = redact.Hidden
		}
	}

	o.SetAnnotations(annotations)
}

func mask(secret, before render.Object) error {
	delete(secret.Object, "stringData")
	data, _, _ := unstructured.NestedStringMap(secret.Object, "data")
	var old map[string]string
	if exists(before) {
		old, _, _ = unstructured.NestedStringMap(before.Object, "data")
	}
	for key, value := range data {
		data[key] = redact.Hidden
		if was, ok := old[key]; ok && was != value {
			data[key] = "(hidden, changed)"
		}
	}
	return unstructured.SetNestedStringMap(secret.Object, data, "data")
}
