package externalsecret

import (
	"encoding/base64"
	"strconv"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func TestPlainUndoesOurTemplates(t *testing.T) {
	user := field{name: "username", needsDomain: true}
	e := &Entry{fields: []field{user}}

	for _, text := range []string{"", "Zürich $HOME", `a\"b`, `{{ "x" }} {{ .password | trimAll "\r\n" }}`, "a\n\tb"} {
		segments := e.pipelinesFor(driver.CSIConfigKey).split(text + user.marker() + text)
		want := text + "{{ .username }}" + text

		if got := Plain(guards(e.fields) + asTemplate(segments)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}

		want = strconv.Quote(base64.StdEncoding.EncodeToString([]byte(want)))
		if got := Plain(action(asPipeline(segments) + " | b64enc | quote")); got != want {
			t.Errorf("inside a manifest, %q gives %s, want %s", text, got, want)
		}
	}
}

func TestPlainLeavesOtherActions(t *testing.T) {
	for _, template := range []string{`{{ .user | upper }}`, "{{ if .a }}\nb\n{{ end -}}\n", `{{ "\q" }}`} {
		if got := Plain(template); got != template {
			t.Errorf("%q became %q", template, got)
		}
	}
}
