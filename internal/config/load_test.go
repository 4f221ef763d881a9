package config

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	sum   = "AB:CD:EF:01:23:45:67:89:AB:CD:EF:01:23:45:67:89:AB:CD:EF:01"
	clean = `clusterID: prod-1
vcenters:
  - server: vc.example.com
    port: 443
    datacenters: [Zürich, 東京]
    username: DOMAIN\user
    password: hunter2
    thumbprint: "` + sum + `"
vsphereVersion: 7.0U3
kubeVersion: "1.30"
distribution: rke2
`
)

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

func load(text string, sets ...string) (*Config, error) {
	var settings []Setting
	for _, set := range sets {
		settings = append(settings, Setting{"--set", set})
	}
	return Load([]File{{Name: "vsphere.yaml", Data: []byte(text)}}, settings)
}

func asJSON(c *Config, err error) string {
	if err != nil {
		return err.Error()
	}
	text, _ := json.Marshal(c)
	return string(text)
}

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func TestFormsThatMeanTheSame(t *testing.T) {
	const want = `{"clusterID":"prod-1","vcenters":[{"server":"vc.example.com","port":443,"datacenters":["Zürich","東京"],"username":"DOMAIN\\user",` +
		`"password":"hunter2","thumbprint":"` + sum + `"}],"vsphereVersion":"7.0U3","kubeVersion":"1.30","distribution":"rke2"}`
	for name, text := range map[string]string{
		"clean":                 clean,
		"BOM":                   "\ufeff" + clean,
		"CRLF":                  edited("\n", "\r\n"),
		"PowerShell":            utf16(unicode.LittleEndian, unicode.UseBOM, edited("\n", "\r\n")),
		"big-endian UTF-16":     utf16(unicode.BigEndian, unicode.UseBOM, clean),
		"document markers":      "# mine\n---\n" + clean + "---\n",
		"comments and spaces":   edited("\n", "  # note \n\n"),
		"trailing spaces":       edited("\n", "  \n"),
		"anchors":               "x-login: &login {username: 'DOMAIN\\user'}\n" + edited(`username: DOMAIN\user`, "<<: *login"),
		"empty sections":        clean + "csi:\ntopology:\nstorageClasses:\ncpi:\n  nodes:\n",
		"a browser's URL":       edited("vc.example.com", "https://vc.example.com/ui/"),
		"a port in the server":  edited("vc.example.com\n    port: ", "vc.example.com:"),
		"a quoted port":         edited("443", `"443"`),
		"commas":                edited("[Zürich, 東京]", "Zürich, 東京"),
		"lower-case thumbprint": edited(sum, strings.ToLower(sum)),
		"no colons":             edited(sum, strings.ReplaceAll(sum, ":", "")),
		"openssl's line":        edited(sum, "SHA1 Fingerprint="+sum),
		"a block scalar":        edited("hunter2", "|\n      hunter2"),
		"Update 3c":             edited("7.0U3", "7.0 Update 3c"),
		"a build's version":     edited("7.0U3", "7.0.3.01400"),
		"1.30 unquoted":         edited(`"1.30"`, "1.30"),
		"capitals":              edited("rke2", "RKE2"),
		"insecure off":          edited("    port", "    insecure: no\n    port"),
		"JSON":                  want,
	} {
		if got := asJSON(load(text)); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, want)
		}
	}
}

func TestValuesStayAsTyped(t *testing.T) {
	cases := map[string]string{
		edited("vc.example.com", "2001:db8::1"):                                    `"server":"2001:db8::1"`,
		edited("vc.example.com\n    port: 443", "'[2001:db8::1]:8443'"):            `"server":"2001:db8::1","port":8443`,
		edited("[Zürich, 東京]", "Lab Datacenter"):                                   `"datacenters":["Lab Datacenter"]`,
		edited("7.0U3", "7"):                                                       `"vsphereVersion":"7.0"`,
		edited(`"1.30"`, "v1.28.14+rke2r1"):                                        `"kubeVersion":"v1.28.14+rke2r1"`,
		edited("hunter2", "' {{ .Values }} '"):                                     `"password":" {{ .Values }} "`,
		clean + "cpi: {podLabels: {a: 1.10, b: no}, env: [{name: A, value: 007}]}": `"podLabels":{"a":"1.10","b":"no"},"env":[{"name":"A","value":"007"}]`,
	}
	for _, typed := range []string{"12345678", "007", "1e5", "no", "0x1F", "1_000", "2026-01-01", "1.10", "true"} {
		cases[edited("hunter2", typed)] = fmt.Sprintf(`"password":%q`, typed)
	}
	for _, typed := range []string{"12345678", "007", "1e5", "no"} {
		cases[edited("prod-1", typed)] = fmt.Sprintf(`"clusterID":%q`, typed)
	}
	for _, typed := range []string{`"1"`, "yes", `"true"`, "True"} {
		cases[edited(`thumbprint: "`+sum+`"`, "insecure: "+typed)] = `"insecure":true`
	}
	for text, want := range cases {
		if got := asJSON(load(text)); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFaultsHaveAPlaceAndAFix(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "vsphere.yaml is empty",
		"- a":                               "vsphere.yaml:1: expected keys with values",
		clean + "clusterID: b":              "vsphere.yaml:12: clusterID: it is already set on line 1",
		clean + "---\ncsi: {}":              "vsphere.yaml:13: a second YAML document",
		clean + "formatVersion: 2\nnew: 1":  "vsphere.yaml:12: formatVersion 2 is from a newer release",
		clean + "replicas: 2":               "vsphere.yaml:12: replicas: unknown key; it belongs under csi.controller",
		clean + "csi: {clusterID: x}":       "csi.clusterID: unknown key; it belongs at the top level",
		clean + "csi: {enabled: maybe}":     "neither true nor false",
		edited("port: ", "port:\u00a0"):     "vsphere.yaml:4: not valid YAML: the line has a no-break space",
		edited("port: ", "server: [::1]:"):  "vsphere.yaml:4: not valid YAML: a value that starts with [ is a list",
		edited("    port", "\tport"):        "vsphere.yaml:4: not valid YAML: the line is indented with a tab; use spaces",
		edited("clusterID", "clusterId"):    `vsphere.yaml:1: clusterId: unknown key; keys are case-sensitive: write "clusterID"`,
		edited("datacenters", "datacenter"): `did you mean "datacenters"`,
		edited("443", "44300000"):           "vcenters[0].port: 44300000 is too large",
		edited(".com", ".com:8443"):         "it is 443, but server says 8443",
		edited("vc.", "me:hunter2@vc."):     "it holds a login",
		edited(sum, "AB:CD"):                "is not a thumbprint",
		edited("Zürich", "Z\xfcrich"):       "vsphere.yaml:5: this line is not UTF-8",
		edited("rke2", "rke3"):              "write one of rke2, k3s",
		edited(`DOMAIN\user`, `"AD\user"`):  "use single quotes",
		edited(`DOMAIN\user`, `"AD\tom"`):   "use single quotes",
		edited("hunter2", "!hunter2"):       "vsphere.yaml:7: vcenters[0].password: YAML gives a value that starts with ! or & another meaning",
		edited("hunter2", "&hunter2"):       "put it in single quotes",
		edited("hunter2", "*hunter2"):       "vsphere.yaml:7: not valid YAML: a value that starts with * is an alias",
		edited("hunter2", "{hunter2}"):      "put it in single quotes",
		edited(": hunter2", ":hunter2"):     "vsphere.yaml:7",
		edited("hunter2", `"hunter2\nx"`):   "control character",

		edited("password: hunter2", "passwordEnv: $hunter2"):   "without $",
		edited("    port", "    passwordEnv: P\n    port"):     "vsphere.yaml:4: vcenters[0].passwordEnv: password is set too",
		edited("    port", "    insecure: true\n    port"):     "vsphere.yaml:4: vcenters[0].insecure: thumbprint is set too",
		edited(`thumbprint: "`+sum+`"`, "caFile: nowhere.pem"): "vsphere.yaml:8: vcenters[0].caFile: cannot read nowhere.pem",
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q and no password", err, want)
		}
	}
}

func TestAllFaultsAtOnce(t *testing.T) {
	_, err := load(edited("clusterID", "ClusterID", "443", "x", "rke2", "x", "    datacenters: [Zürich, 東京]", ""))
	var places []string
	for line := range strings.Lines(fmt.Sprint(err)) {
		place, _, _ := strings.Cut(line, ": ")
		places = append(places, strings.TrimPrefix(place, "vsphere.yaml:"))
	}
	if fmt.Sprint(places) != "[1 3 4 11]" {
		t.Errorf("got %v", err)
	}
}

func TestLaterSourcesWin(t *testing.T) {
	got := asJSON(Load([]File{
		{Name: "a", Data: []byte("{clusterID: a, distribution: k0s, images: {registry: a, pullSecrets: [a, b]}, storageClasses: [{name: a, fsType: xfs}]}")},
		{Name: "b", Data: []byte("{clusterID: b, distribution: null, images: {pullSecrets: [c]}}")},
	}, []Setting{{"--set", "clusterID=007"}, {"--set", "storageClasses[0].name=b"}}))
	if want := `{"clusterID":"007","storageClasses":[{"name":"b","fsType":"xfs"}],"images":{"registry":"a","pullSecrets":["c"]}}`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := asJSON(load(clean, "vcenters[0].password=hunter2")); !strings.Contains(got, "shell's history") || strings.Contains(got, "hunter2") {
		t.Errorf("a password in --set gives %s", got)
	}
}

func TestPasswordFile(t *testing.T) {
	dir := t.TempDir()
	cfg, err := Load([]File{{Dir: dir, Data: []byte(edited("password: hunter2", "passwordFile: pw"))}}, nil)
	if err != nil {
		t.Fatalf("the file is read too early: %v", err)
	}
	for _, text := range []string{"pä ss", "pä ss\n", "pä ss\r\n", "\ufeffpä ss\r\n", utf16(unicode.LittleEndian, unicode.UseBOM, "pä ss\r\n")} {
		if err := os.WriteFile(filepath.Join(dir, "pw"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := asJSON(cfg.ReadPasswords(nil)); !strings.Contains(got, `"password":"pä ss"`) {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // seeded on purpose
	pieces := []string{"no", "007", "1e5", "null", "~", "#", ": ", "'", `"`, `\`, "é", "-", "*", "&", "!", "[", "{", " x", "1.10", "@"}
	for range 500 {
		text := pieces[random.IntN(len(pieces))]
		for range random.IntN(3) {
			text += pieces[random.IntN(len(pieces))]
		}
		text = strings.TrimSpace(text)
		want := &Config{FormatVersion: 1, ClusterID: text, VCenters: []VCenter{{Server: "vc", Datacenters: []string{text}, Account: Account{Username: text}}}}
		written, _ := want.YAML(nil)
		if got, err := load(string(written)); err != nil || !reflect.DeepEqual(got.Values(), want.Values()) {
			t.Fatalf("%s\ngives %s", written, asJSON(got, err))
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, text := range []string{clean, "\ufeff" + clean, "a: &a [*a]", "cpi: {affinity: {nodeAffinity: 1}}", "vcenters: [~, {}]", "<<: [{csi: {}}, 1]", "\xff\xfea\x00"} {
		f.Add(text, "csi.controller.replicas=2")
	}
	f.Add(clean, "vcenters[3].port=1,a[0][1]={b,c}")
	f.Fuzz(func(t *testing.T, text, set string) {
		if strings.Contains(text+set, "caFile") { // it would read any file
			return
		}
		cfg, err := load(text, set)
		if err != nil {
			return
		}
		if again, err := FromValues("again", cfg.Values()); asJSON(again, err) != asJSON(cfg, nil) {
			t.Errorf("%s reads back as %s", asJSON(cfg, nil), asJSON(again, err))
		}
	})
}
