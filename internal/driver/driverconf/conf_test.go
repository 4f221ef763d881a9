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

func summary(c *Conf) string {
	var b strings.Builder
	for _, vc := range c.Config.VCenters {
		fmt.Fprintf(&b, "%s %q %s %s %v ", vc.Address(), vc.Datacenters, vc.Username, vc.Password, vc.Trust)
	}
	return fmt.Sprintf("%sid=%s keys=%v unsupported=%q ignored=%v misread=%v folded=%v fault=%v",
		&b, c.Config.ClusterID, c.Config.Topology.Keys(), c.Unsupported, c.Ignored, c.Misread, c.Folded, c.Fault)
}

func TestParse(t *testing.T) {
	const read = `vc:443 ["Lab Datacenter" "Annex"] AD\k8s hunter2#;" {   false} id=a b keys=[] unsupported=["[Global] query-limit"] ignored=[] misread=[] `
	for _, c := range []struct {
		conf *Conf
		want string
	}{
		{ParseCSI(csiFile), read + "folded=false fault=<nil>"},
		{ParseCSI(strings.ReplaceAll(csiFile, "\n", " ")), read + "folded=true fault=1:10: expected EOL"},
		{ParseCSI(strings.ReplaceAll(csiFile, `\\`, `\`)), "unknown escape sequence"},
		{ParseCSI(csiFile + "password = a#b"), "it ends at its first # or ;"},
		{ParseCSI(csiFile + `user = "AD\tom"`), "has a tab"},
		{ParseCSI(csiFile + "insecure-flag = 1\nthumbprint = AA"), "{   true}"},
		{ParseCSI(csiFile + "[Labels]\ntopology-categories = a, b"), "keys=[topology.csi.vmware.com/a topology.csi.vmware.com/b]"},
		{ParseCSI(csiFile + "[Labels]\nregion = r\nzone = z\n[TopologyCategory \"z\"]\nlabel = topology.kubernetes.io/zone"),
			"keys=[failure-domain.beta.kubernetes.io/region topology.kubernetes.io/zone]"},
		{ParseCPI("global: {port: 8443, password: 007, ca-file: x}\nvcenter: {label: {server: vc, datacenters: [a]}}"), `vc:8443 ["a"]  007 {   false} id= keys=[] unsupported=[] ignored=[global.ca-file]`},
		{ParseCPI("; old\n[Global]\nserver = vc\nca-file = /ca"), "vc:443 []   { /ca  false}"},
		{ParseCPI(""), "fault=it is empty"},
	} {
		if got := summary(c.conf); !strings.Contains(got, c.want) {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{csiFile, strings.ReplaceAll(csiFile, "\n", " "), `[Global] a = "\`, `[VirtualCenter ""]`, "vcenter: {a: ~, b: [1]}", "[TopologyCategory]\nlabel"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, c := range []*Conf{ParseCSI(text), ParseCPI(text)} {
			if c.Folded && c.Fault == nil {
				t.Error("it is folded, but has no fault")
			}
		}
	})
}
