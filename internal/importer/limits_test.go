package importer

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/config"
)

const csiConf = `[Global]
cluster-id = "prod-1"
[VirtualCenter "vc.example.com"]
user = "k8s@vsphere.local"
password = "Zq7-hunter2"
datacenters = "Lab"
`

// wrapped returns a text inside that many ConfigMaps.
func wrapped(t *testing.T, text string, levels int) string {
	t.Helper()

	for range levels {
		text = fmt.Sprintf("kind: ConfigMap\nmetadata: {name: a}\ndata: {a: %s}", must(json.Marshal(text))(t))
	}

	return text
}

func TestNestingIsLimited(t *testing.T) {
	if _, err := importText(wrapped(t, csiConf, 5)); err != nil {
		t.Errorf("five levels: %v", err)
	}

	_, err := importText(wrapped(t, csiConf, 10))
	if err == nil || !strings.Contains(err.Error(), "nested more than") {
		t.Errorf("ten levels: %v", err)
	}
}

func TestAliasesDoNotMultiplyEmbeddedTexts(t *testing.T) {
	text := wrapped(t, csiConf, 1)

	for range 3 {
		text = fmt.Sprintf("kind: ConfigMap\ndata: {a: &a %s, b: *a, c: *a}", must(json.Marshal(text))(t))
	}

	if read := must(importText(text))(t).Read; len(read) != 1 {
		t.Errorf("it was read %d times", len(read))
	}
}

func TestABinaryFileIsSkipped(t *testing.T) {
	result := must(Files([]config.File{
		{Name: "chart.tgz", Data: []byte("\x1f\x8b\x08\x00\xff")},
		{Name: "csi-vsphere.conf", Data: []byte(csiConf)},
	}))(t)

	if len(result.Skipped) != 1 || !strings.HasPrefix(result.Skipped[0], "chart.tgz") {
		t.Errorf("it skipped %q", result.Skipped)
	}
}

// A quote or a line end that is lost can make the password part of another value, or of a key.
func TestNoDamageToASourceShowsItsPassword(t *testing.T) {
	for _, text := range []string{
		csiConf,
		"[Workspace]\nserver = \"vc\"\ndefault-datastore = \"a\"\n[Global]\npassword = \"Zq7-hunter2\"\nuser = a@b\n",
		"vcenter:\n  vc.example.com:\n    server: vc\n    password: Zq7-hunter2\n    datacenters: [Lab]\n",
		"vCenter:\n  host: \"vc\"\n  password: \"Zq7-hunter2\"\n  username: \"a@b\"\n  clusterId: \"a\"\n",
		"vCenter: {host: vc, username: a@b, password: Zq7-hunter2, datacenters: Lab}\n",
		"external_vsphere_vcenter_ip: vc\nexternal_vsphere_user: a@b\nexternal_vsphere_password: Zq7-hunter2\n",
	} {
		for i := range text {
			for _, replacement := range []string{"", " ", `"`, `\`, "#", "\n"} {
				damaged := text[:i] + replacement + text[i+1:]

				if shown := allThatIsShown(t, damaged); strings.Contains(shown, "hunter2") {
					t.Errorf("%q gives:\n%s", damaged, shown)
				}
			}
		}
	}
}

func allThatIsShown(t *testing.T, source string) string {
	t.Helper()

	result, err := importText(source)
	if err != nil {
		return err.Error()
	}

	return string(must(result.Config.YAML(nil))(t)) + result.Notes()
}
