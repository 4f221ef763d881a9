package config

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

const (
	sum            = "AB:CD:EF:01:23:45:67:89:AB:CD:EF:01:23:45:67:89:AB:CD:EF:01"
	thumbprintLine = `thumbprint: "` + sum + `"`

	clean = `clusterID: prod-1
vcenters:
  - server: vc.example.com
    port: 443
    datacenters: [Zürich, 東京]
    username: DOMAIN\user
    password: hunter2
    ` + thumbprintLine + `
vsphereVersion: 7.0U3
kubeVersion: "1.30"
distribution: rke2
`
)

// edited returns the clean file with some texts replaced, given as pairs of old and new.
func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

// load reads a vsphere.yaml, and after it the arguments of --set.
func load(text string, assignments ...string) (*Config, error) {
	var settings []Setting
	for _, assignment := range assignments {
		settings = append(settings, Setting{Flag: "--set", Assignment: assignment})
	}

	return Load([]File{{Name: "vsphere.yaml", Data: []byte(text)}}, settings)
}

// asJSON returns a configuration as JSON, or the error's text.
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
	const want = `{"clusterID":"prod-1","vcenters":[{"server":"vc.example.com","port":443,` +
		`"datacenters":["Zürich","東京"],"username":"DOMAIN\\user","password":"hunter2",` +
		`"thumbprint":"` + sum + `"}],"vsphereVersion":"7.0U3","kubeVersion":"1.30","distribution":"rke2"}`

	withAnchor := "x-login: &login {username: 'DOMAIN\\user'}\n" + edited(`username: DOMAIN\user`, "<<: *login")

	for name, text := range map[string]string{
		"clean":                 clean,
		"BOM":                   "\ufeff" + clean,
		"CRLF":                  edited("\n", "\r\n"),
		"PowerShell":            utf16(unicode.LittleEndian, unicode.UseBOM, edited("\n", "\r\n")),
		"big-endian UTF-16":     utf16(unicode.BigEndian, unicode.UseBOM, clean),
		"document markers":      "# mine\n---\n" + clean + "---\n",
		"comments and spaces":   edited("\n", "  # note \n\n"),
		"trailing spaces":       edited("\n", "  \n"),
		"anchors":               withAnchor,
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
		got := asJSON(load(text))
		if got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, want)
		}
	}
}

func TestValuesStayAsTyped(t *testing.T) {
	type testCase struct{ text, want string }

	cases := []testCase{
		{edited("vc.example.com", "2001:db8::1"), `"server":"2001:db8::1"`},
		{edited("vc.example.com\n    port: 443", "'[2001:db8::1]:8443'"), `"server":"2001:db8::1","port":8443`},
		{edited("[Zürich, 東京]", "Lab Datacenter"), `"datacenters":["Lab Datacenter"]`},
		{edited("7.0U3", "7"), `"vsphereVersion":"7.0"`},
		{edited(`"1.30"`, "v1.28.14+rke2r1"), `"kubeVersion":"v1.28.14+rke2r1"`},
		{edited("hunter2", "' {{ .Values }} '"), `"password":" {{ .Values }} "`},
		{clean + "cpi: {podLabels: {a: 1.10, b: no}}", `"podLabels":{"a":"1.10","b":"no"}`},
		{clean + "cpi: {env: [{name: A, value: 007}]}", `"env":[{"name":"A","value":"007"}]`},
	}

	for _, typed := range []string{"12345678", "007", "1e5", "no", "0x1F", "1_000", "2026-01-01", "1.10", "true"} {
		cases = append(cases, testCase{edited("hunter2", typed), fmt.Sprintf(`"password":%q`, typed)})
	}

	for _, typed := range []string{"12345678", "007", "1e5", "no"} {
		cases = append(cases, testCase{edited("prod-1", typed), fmt.Sprintf(`"clusterID":%q`, typed)})
	}

	for _, typed := range []string{`"1"`, "yes", `"true"`, "True"} {
		cases = append(cases, testCase{edited(thumbprintLine, "insecure: "+typed), `"insecure":true`})
	}

	for _, tc := range cases {
		got := asJSON(load(tc.text))
		if !strings.Contains(got, tc.want) {
			t.Errorf("got %s, want %s", got, tc.want)
		}
	}
}

func TestFaultsHaveAPlaceAndAFix(t *testing.T) {
	for _, tc := range []struct{ text, want string }{
		// The file is no text, or no YAML.
		{edited("Zürich", "Z\xfcrich"), "vsphere.yaml:5: this line is not UTF-8"},
		{utf16(unicode.LittleEndian, unicode.IgnoreBOM, clean), "vsphere.yaml:1: this line is not UTF-8; save the"},
		{edited("port: ", "port:\u00a0"), "vsphere.yaml:4: not valid YAML: the line has a no-break space"},
		{edited("port: ", "server: [::1]:"), "vsphere.yaml:4: not valid YAML: a value that starts with [ is a list"},
		{edited("    port", "\tport"), "vsphere.yaml:4: not valid YAML: the line is indented with a tab; use spaces"},
		{edited(`DOMAIN\user`, `"AD\user"`), "use single quotes"},

		// The document has the wrong shape.
		{"", "vsphere.yaml is empty"},
		{"- a", "vsphere.yaml:1: expected keys with values"},
		{clean + "---\ncsi: {}", "vsphere.yaml:13: a second YAML document"},
		{clean + "formatVersion: 2\nnew: 1", "vsphere.yaml:12: formatVersion 2 is from a newer release"},

		// A key is wrong.
		{clean + "clusterID: b", "vsphere.yaml:12: clusterID: it is already set on line 1"},
		{clean + "replicas: 2", "vsphere.yaml:12: replicas: unknown key; it belongs under csi.controller"},
		{clean + "csi: {clusterID: x}", "csi.clusterID: unknown key; it belongs at the top level"},
		{
			edited("clusterID", "clusterId"),
			`vsphere.yaml:1: clusterId: unknown key; keys are case-sensitive: write "clusterID"`,
		},
		{edited("datacenters", "datacenter"), `did you mean "datacenters"`},

		// A value is wrong.
		{clean + "csi: {enabled: maybe}", "neither true nor false"},
		{edited("443", "44300000"), "vcenters[0].port: 44300000 is too large"},
		{edited(sum, "AB:CD"), "is not a thumbprint"},
		{edited("rke2", "rke3"), "write one of rke2, k3s"},
		{edited(`DOMAIN\user`, `"AD\tom"`), "use single quotes"},
		{edited(thumbprintLine, "caFile: nowhere.pem"), "vsphere.yaml:8: vcenters[0].caFile: cannot read nowhere.pem"},

		// The password is in a place where an error might quote it.
		{edited("vc.", "me:hunter2@vc."), "it holds a login"},
		{
			edited("hunter2", "!hunter2"),
			"vsphere.yaml:7: vcenters[0].password: YAML gives a value that starts with ! or & another meaning",
		},
		{edited("hunter2", "&hunter2"), "put it in single quotes"},
		{edited("hunter2", "*hunter2"), "vsphere.yaml:7: not valid YAML: a value that starts with * is an alias"},
		{edited("hunter2", "{hunter2}"), "put it in single quotes"},
		{edited(": hunter2", ":hunter2"), "vsphere.yaml:7"},
		{edited("hunter2", `"hunter2\nx"`), "control character"},
		{edited("password: hunter2", "passwordEnv: $hunter2"), "without $"},

		// Two keys disagree.
		{edited(".com", ".com:8443"), "it is 443, but server says 8443"},
		{edited("port: 443", "passwordEnv: P"), "vsphere.yaml:4: vcenters[0].passwordEnv: password is set too"},
		{edited("port: 443", "insecure: true"), "vsphere.yaml:4: vcenters[0].insecure: thumbprint is set too"},
	} {
		_, err := load(tc.text)

		got := fmt.Sprint(err)
		if !strings.Contains(got, tc.want) || strings.Contains(got, "hunter2") {
			t.Errorf("got %s, want %q and no password", got, tc.want)
		}
	}
}

func TestAllFaultsAtOnce(t *testing.T) {
	_, err := load(edited(
		"clusterID", "ClusterID",
		"443", "x",
		"rke2", "x",
		"    datacenters: [Zürich, 東京]", "",
	))

	var lines []int
	for _, fault := range problem.ListOf(err) {
		lines = append(lines, fault.Place.Line)
	}

	if !slices.Equal(lines, []int{1, 3, 4, 11}) {
		t.Errorf("got %v", err)
	}
}

func TestLaterSourcesWin(t *testing.T) {
	const (
		first = `{clusterID: a, distribution: k0s, images: {registry: a, pullSecrets: [a, b]},
  storageClasses: [{name: a, fsType: xfs}]}`
		second = "{clusterID: b, distribution: null, images: {pullSecrets: [c]}}"
		want   = `{"clusterID":"007","storageClasses":[{"name":"b","fsType":"xfs"}],` +
			`"images":{"registry":"a","pullSecrets":["c"]}}`
	)

	files := []File{{Name: "a", Data: []byte(first)}, {Name: "b", Data: []byte(second)}}
	settings := []Setting{
		{Flag: "--set", Assignment: "clusterID=007"},
		{Flag: "--set", Assignment: "storageClasses[0].name=b"},
	}

	got := asJSON(Load(files, settings))
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAPasswordInAFlagIsRefused(t *testing.T) {
	got := asJSON(load(clean, "vcenters[0].password=hunter2"))
	if !strings.Contains(got, "shell's history") || strings.Contains(got, "hunter2") {
		t.Errorf("got %s", got)
	}
}

func TestPasswordFile(t *testing.T) {
	const (
		isRead    = `"password":"pä ss"`
		isRefused = "vsphere.yaml:7: vcenters[0].passwordFile: pw:1: this line is not UTF-8; save the file as UTF-8"
	)

	t.Chdir(t.TempDir())

	cfg, err := load(edited("password: hunter2", "passwordFile: pw"))
	if err != nil {
		t.Fatalf("the file is read too early: %v", err)
	}

	for _, tc := range []struct{ text, want string }{
		{"pä ss", isRead},
		{"pä ss\n", isRead},
		{"pä ss\r\n", isRead},
		{"\ufeffpä ss\r\n", isRead},
		{utf16(unicode.LittleEndian, unicode.UseBOM, "pä ss\r\n"), isRead},
		{utf16(unicode.LittleEndian, unicode.IgnoreBOM, "pass"), isRefused},
		{"p\xe4 ss", isRefused},
		{"\n", "pw is empty; put the password in it"},
	} {
		if err := os.WriteFile("pw", []byte(tc.text), 0o600); err != nil {
			t.Fatal(err)
		}

		got := asJSON(cfg.ReadPasswords(nil))
		if !strings.Contains(got, tc.want) {
			t.Errorf("%q gives %s, want %s", tc.text, got, tc.want)
		}
	}
}

func TestAPathIsRelativeToItsFile(t *testing.T) {
	file := File{Dir: "site", Data: []byte(edited("password: hunter2", "passwordFile: pw"))}

	cfg, err := Load([]File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}

	got, want := cfg.VCenters[0].PasswordFile, filepath.Join("site", "pw")
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// awkwardText joins up to three pieces that mean something to YAML.
func awkwardText(random *rand.Rand) string {
	pieces := []string{
		"no", "007", "1e5", "null", "~", "#", ": ", "'", `"`, `\`, "é", "-", "*", "&", "!", "[", "{", " x", "1.10", "@",
	}

	var text strings.Builder
	for range 1 + random.IntN(3) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}

	return strings.TrimSpace(text.String())
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // seeded on purpose

	for range 500 {
		text := awkwardText(random)
		want := &Config{
			FormatVersion: 1,
			ClusterID:     text,
			VCenters:      []VCenter{{Server: "vc", Datacenters: []string{text}, Account: Account{Username: text}}},
		}

		written, err := want.YAML(nil)
		if err != nil {
			t.Fatal(err)
		}

		got, err := load(string(written))
		if err != nil || !reflect.DeepEqual(got.Values(), want.Values()) {
			t.Fatalf("%s\ngives %s", written, asJSON(got, err))
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, text := range []string{
		clean,
		"\ufeff" + clean,
		"a: &a [*a]",
		"cpi: {affinity: {nodeAffinity: 1}}",
		"vcenters: [~, {}]",
		"<<: [{csi: {}}, 1]",
		"\xff\xfea\x00",
	} {
		f.Add(text, "csi.controller.replicas=2")
	}
	f.Add(clean, "vcenters[3].port=1,a[0][1]={b,c}")

	f.Fuzz(func(t *testing.T, text, assignment string) {
		// With this key, Load would read any file.
		if strings.Contains(text+assignment, "caFile") {
			return
		}

		cfg, err := load(text, assignment)
		if err != nil {
			return
		}

		first, again := asJSON(cfg, nil), asJSON(FromValues("again", cfg.Values()))
		if again != first {
			t.Errorf("%s reads back as %s", first, again)
		}
	})
}
