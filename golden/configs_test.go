package golden

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

var (
	ca     = strconv.Quote(lab.NewAuthority().PEM)
	withCA = vcenters("ca: " + ca)
)

// vcenters lists vc0, vc1 and so on, each with more keys.
func vcenters(more ...string) string {
	text := "vcenters:\n"
	for i, keys := range more {
		text += fmt.Sprintf("  - {<<: {server: vc%d, datacenters: [dc], username: a@b, password: p}, %s}\n", i, keys)
	}
	return text
}

func thumbprint(pair string, n int) string {
	return "thumbprint: '" + strings.Repeat(":"+pair, n)[1:] + "'"
}

func (r rendered) csiText() string {
	return string(find[corev1.Secret](r, "Secret", "vsphere-config-secret").Data["csi-vsphere.conf"])
}

func (r rendered) cpiText() string {
	return find[corev1.ConfigMap](r, "ConfigMap", "vsphere-cloud-config").Data["vsphere.conf"]
}

type cpiConfig struct {
	Global struct {
		SecretName, SecretNamespace string
		APIDisable                  bool
	}
	VCenter map[string]struct{ Datacenters []string }
}

func (r rendered) cpiConfig() (c cpiConfig) {
	if err := yaml.Unmarshal([]byte(r.cpiText()), &c); err != nil {
		r.Fatal(err)
	}
	return c
}

// dropped matches what Helm's engine cannot carry outside a password.
var dropped = regexp.MustCompile("<no value>|\u0085")

func awkward(random *rand.Rand) string {
	pieces := []string{
		"a", "Z", "7", " ", `"`, "'", `\`, `\n`, `\t`, `\u0041`, "#", ";", "=", "[", "]", ": ", "- ", "{{ .Values }}", "{{", "}}", "$(X)", "%s", "<>&", "`",
		"é", "密", "😀", "\u00a0", "\u2028", "\u200b", "\ufeff", "\u0085", "<no value>", "---", "null", "1e5", "~", "*", "!", "|",
	}
	var b strings.Builder
	for range 1 + random.IntN(8) {
		b.WriteString(pieces[random.IntN(len(pieces))])
	}
	return b.String()
}

func TestLoginsComeBackUnchanged(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 25)) //nolint:gosec // seeded on purpose
	for i := range 300 {
		// CSI 2.7 takes any user name, and 3.7 one of two forms.
		versions, user, password := on("7.0", "1.24", "kubeadm"), "x"+dropped.ReplaceAllString(awkward(random), "")+"x", awkward(random)
		if i%3 == 0 {
			versions, user = newest, []string{`DOM.AIN\new_user`, `AD\tom`, "k.8-s_@vsphere.local"}[random.IntN(3)]
		}
		r := of(t, versions, vcenters(fmt.Sprintf("username: %+q, password: %+q", user, password)))
		conf, err := lab.ReadCSIConfig(r.csiText())
		if err != nil {
			t.Fatalf("gcfg cannot read the login %q, %q: %v", user, password, err)
		}
		secret := find[corev1.Secret](r, "Secret", "vsphere-cloud-secret").Data
		got := [4]string{conf.VirtualCenter["vc0"].User, conf.VirtualCenter["vc0"].Password, string(secret["vc0.username"]), string(secret["vc0.password"])}
		if want := [4]string{user, password, user, password}; got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestOtherTextStaysText(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 4)) //nolint:gosec // seeded on purpose
	for range 150 {
		text := "x" + awkward(random) + "x"
		free := text + "\nkind: Namespace\n---\n\t" + awkward(random)
		layers := []string{newest, vcenters(fmt.Sprintf("datacenters: [%+q]", text)),
			fmt.Sprintf("cpi: {extraArgs: [%+q], podAnnotations: {a: %+[1]q}, env: [{name: A, value: %+[1]q}]}", free)}
		objects, err := try(layers...)
		if dropped.MatchString(free) {
			contains(t, fmt.Sprint(err), "vsphere.yaml:", "Helm's engine")
			continue
		} else if err != nil {
			t.Fatalf("%q: %v", layers, err)
		}
		r := rendered{t, objects}
		cpi := r.workloads().Workload(driver.RoleCPI)
		got := []string{
			must(lab.ReadCSIConfig(r.csiText())).VirtualCenter["vc0"].Datacenters, r.cpiConfig().VCenter["vc0"].Datacenters[0],
			cpi.Main.Args[len(cpi.Main.Args)-1], cpi.Pod.Annotations["a"], kubeapi.Env(cpi.Main, "A"),
		}
		if want := []string{text, text, free, free, free}; fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
			t.Fatalf("got  %+q\nwant %+q", got, want)
		}
	}
}

func TestTrustIsWrittenWhereTheDriverReadsIt(t *testing.T) {
	const zones = "topology: {region: r, zone: z}"
	global := func(r rendered) string { before, _, _ := strings.Cut(r.csiText(), "[VirtualCenter"); return before }

	r := of(t, on("6.7U3", "1.26", "kubeadm"), vcenters(thumbprint("AA", 20)))
	contains(t, global(r), `thumbprint = "AA:AA`)
	contains(t, r.cpiText(), `thumbprint: "AA:AA`)

	r = of(t, newest, zones, vcenters(thumbprint("AA", 20), thumbprint("BB", 32)))
	contains(t, strings.TrimPrefix(r.csiText(), global(r)), `thumbprint = "AA:AA`, `thumbprint = "BB:BB`)

	r = of(t, newest, withCA)
	contains(t, global(r), `ca-file = "/etc/vsphere-ca/ca.pem"`)
	contains(t, r.cpiText(), "caFile: /etc/cloud/ca-0.pem", "!ca-file")

	r = of(t, newest, vcenters("server: '2001:db8::1'"))
	if data := find[corev1.Secret](r, "Secret", "vsphere-cloud-secret").Data; string(data["server_0"]) != "2001:db8::1" || string(data["password_0"]) != "p" {
		t.Errorf("the Secret for an IPv6 address is %q", data)
	}
}

func TestTopologyIsOneSwitch(t *testing.T) {
	r := of(t, newest, "topology: {region: r, zone: z, categories: [rack]}")
	contains(t, r.cpiText(), `region: "r"`, `zone: "z"`)
	contains(t, r.csiText(), `topology-categories = "r,z,rack"`)
	contains(t, r.text(), "--feature-gates=Topology=true", "--strict-topology", "volumeBindingMode: WaitForFirstConsumer")
}

func TestChecksumsIgnorePasswords(t *testing.T) {
	public := func(more string) string {
		_, rest := of(t, newest, vcenters(more)).Split("Secret")
		return string(must(rest.YAML()))
	}
	if public("password: one") != public("password: two") {
		t.Error("the password shows outside the Secrets")
	}
	if public("username: a@b") == public("username: c@d") {
		t.Error("another user, which only the Secrets hold, restarts nothing")
	}
}
