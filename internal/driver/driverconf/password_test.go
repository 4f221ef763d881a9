package driverconf

import (
	"strings"
	"testing"
)

func TestWithCSIPassword(t *testing.T) {
	const text = `[Global]
cluster-id = "prod"

[VirtualCenter "east"]
user = "k8s@vsphere.local"
password = "old"

[VirtualCenter "west"]
user = "k8s@vsphere.local"
password = "other"
`

	for _, password := range []string{"plain", `"quoted" \n`, "a;b#c", " spaced ", `[Global]`, "pässword$1"} {
		edited, isReplaced := WithCSIPassword(text, "east", password)

		vcenters := ParseCSI(edited).Config.VCenters
		if !isReplaced || vcenters[0].Password != password || vcenters[1].Password != "other" {
			t.Errorf("%q gives %t:\n%s", password, isReplaced, edited)
		}
	}

	for name, tc := range map[string]struct{ text, server, password string }{
		"another vCenter":           {text, "north", "new"},
		"a line edited by hand":     {strings.Replace(text, `password = "old"`, `password="old"`, 1), "east", "new"},
		"a password with a newline": {text, "east", "new\"\ninsecure-flag = \"true"},
	} {
		if edited, isReplaced := WithCSIPassword(tc.text, tc.server, tc.password); isReplaced {
			t.Errorf("%s gives:\n%s", name, edited)
		}
	}
}
