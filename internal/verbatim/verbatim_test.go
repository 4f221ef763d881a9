package verbatim

import (
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/drone/envsubst/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/render"
)

// Keys are covered too, since a patch can put any text there.
func TestEveryShortTextSurvives(t *testing.T) {
	alphabet := []string{"", "$", "{", "}", "(", "%", `\`, "/", `"`, "\n", " ", "😀"}

	for _, a := range alphabet {
		for _, b := range alphabet {
			for _, c := range alphabet {
				requireVerbatim(t, a+b+c)
			}
		}
	}
}

func requireVerbatim(t *testing.T, text string) {
	t.Helper()

	want := &unstructured.Unstructured{Object: map[string]any{"data": map[string]any{text: []any{text}}}}

	written, err := YAML(render.Objects{{Unstructured: want}})
	if err != nil {
		t.Fatal(err)
	}

	objects, err := render.Parse([]byte(written))
	if err != nil || !reflect.DeepEqual(objects[0].Unstructured, want) {
		t.Errorf("%q is written as %q, and read as %v (%v)", text, written, objects, err)
	}

	unquoted, err := strconv.Unquote(Quote(text))
	if err != nil || unquoted != text {
		t.Errorf("%q is quoted as %s", text, Quote(text))
	}

	for _, output := range []string{written, Quote(text)} {
		expanded, err := envsubst.Eval(output, strings.ToUpper)
		if err != nil || expanded != output || strings.Contains(output, "{{") || strings.Contains(output, "%{") {
			t.Errorf("%q is written as %q, which a template would change", text, output)
		}
	}
}
