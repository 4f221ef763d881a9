package driverconf

import (
	"fmt"
	"strings"
	"testing"
)

const csiFile = `[Global]
cluster-id = "a b"
user = "AD\\k8s"
password = "hunter2#;\""
query-limit = 5
[VirtualCenter "vc"]
datacenters = "Lab Datacenter, Annex"
`

// summary puts what was read on one line, for the tests to look for a part of it.
func summary(c *Conf) string {
	var text strings.Builder
	for _, vc := range c.Config.VCenters {
		fmt.Fprintf(&text, "%s %q %s %s %v ", vc.Address(), vc.Datacenters, vc.Username, vc.Password, vc.Trust)
	}

	fmt.Fprintf(&text, "id=%s keys=%v ", c.Config.ClusterID, c.Config.Topology.Keys())
	fmt.Fprintf(&text, "unsupported=%q ignored=%v misread=%v ", c.Unsupported, c.Ignored, c.Misread)
	fmt.Fprintf(&text, "folded=%v fault=%v", c.Folded, c.Fault)

	return text.String()
}

func TestParse(t *testing.T) {
	const whole = `vc:443 ["Lab Datacenter" "Annex"] AD\k8s hunter2#;" {   false} id=a b keys=[] ` +
		`unsupported=["[Global] query-limit"] ignored=[] misread=[] `

	for name, tc := range map[string]struct {
		conf *Conf
		want string
	}{
		"a sound file": {
			conf: ParseCSI(csiFile),
			want: whole + "folded=false fault=<nil>",
		},
		"folded into one line": {
			conf: ParseCSI(strings.ReplaceAll(csiFile, "\n", " ")),
			want: whole + "folded=true fault=1:10: expected EOL",
		},
		"an unescaped backslash": {
			conf: ParseCSI(strings.ReplaceAll(csiFile, `\\`, `\`)),
			want: "unknown escape sequence",
		},
		"a password without quotes": {
			conf: ParseCSI(csiFile + "password = a#b"),
			want: "it ends at its first # or ;",
		},
		"a backslash that makes a tab": {
			conf: ParseCSI(csiFile + `user = "AD\tom"`),
			want: "has a tab",
		},
		"insecure beats a thumbprint": {
			conf: ParseCSI(csiFile + "insecure-flag = 1\nthumbprint = AA"),
			want: "{   true}",
		},
		"topology categories": {
			conf: ParseCSI(csiFile + "[Labels]\ntopology-categories = a, b"),
			want: "keys=[topology.csi.vmware.com/a topology.csi.vmware.com/b]",
		},
		"a region and a zone": {
			conf: ParseCSI(csiFile + "[Labels]\nregion = r\nzone = z\n" +
				"[TopologyCategory \"z\"]\nlabel = topology.kubernetes.io/zone"),
			want: "keys=[failure-domain.beta.kubernetes.io/region topology.kubernetes.io/zone]",
		},
		"the CPI's YAML": {
			conf: ParseCPI("global: {port: 8443, password: 007, ca-file: x}\n" +
				"vcenter: {label: {server: vc, datacenters: [a]}}"),
			want: `vc:8443 ["a"]  007 {   false} id= keys=[] unsupported=[] ignored=[global.ca-file]`,
		},
		"the CPI's INI": {
			conf: ParseCPI("; old\n[Global]\nserver = vc\nca-file = /ca"),
			want: "vc:443 []   { /ca  false}",
		},
		"an empty file": {
			conf: ParseCPI(""),
			want: "fault=it is empty",
		},
	} {
		got := summary(tc.conf)
		if !strings.Contains(got, tc.want) {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, tc.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(csiFile)
	f.Add(strings.ReplaceAll(csiFile, "\n", " "))
	f.Add(`[Global] a = "\`)
	f.Add(`[VirtualCenter ""]`)
	f.Add("vcenter: {a: ~, b: [1]}")
	f.Add("[TopologyCategory]\nlabel")

	f.Fuzz(func(t *testing.T, text string) {
		for _, c := range []*Conf{ParseCSI(text), ParseCPI(text)} {
			if c.Folded && c.Fault == nil {
				t.Error("it is folded, but has no fault")
			}
		}
	})
}
