package release

import (
	"fmt"
	"regexp"

	"github.com/aymanbagabas/go-udiff"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/render"
)

// Diff returns the change as a unified diff, without any secret value. It is empty for a deletion.
func (c Change) Diff() (string, error) {
	if c.Action == Delete {
		return "", nil
	}
	before, err := shown(c.live, render.Object{})
	if err != nil {
		return "", err
	}
	after, err := shown(c.result, c.live)
	if err != nil {
		return "", err
	}
	return udiff.Unified(fmt.Sprintf("live: %s", c.ref), fmt.Sprintf("planned: %s", c.ref), before, after), nil
}

// Other people's installs keep passwords in ConfigMaps and in environment variables.
var (
	passwordSetting  = regexp.MustCompile(`(?i)(password["']?[ \t]*[:=][ \t]*)\S.*`)
	passwordVariable = regexp.MustCompile(`(?i)(name: \w*password\w*\n\s*value: ).*`)
)

func shown(o, before render.Object) (string, error) {
	if !exists(o) {
		return "", nil
	}
	o = essence(o)
	unstructured.RemoveNestedField(o.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	if o.GetKind() == "Secret" {
		if err := mask(o, before); err != nil {
			return "", err
		}
		text, err := o.YAML()
		return string(text), err
	}
	text, err := o.YAML()
	text = passwordVariable.ReplaceAll(passwordSetting.ReplaceAll(text, []byte("${1}(hidden)")), []byte("${1}(hidden)"))
	return string(text), err
}

func mask(secret, before render.Object) error {
	delete(secret.Object, "stringData")
	data, _, _ := unstructured.NestedStringMap(secret.Object, "data")
	var old map[string]string
	if exists(before) {
		old, _, _ = unstructured.NestedStringMap(before.Object, "data")
	}
	for key, value := range data {
		data[key] = "(hidden)"
		if was, ok := old[key]; ok && was != value {
			data[key] = "(hidden, changed)"
		}
	}
	return unstructured.SetNestedStringMap(secret.Object, data, "data")
}
