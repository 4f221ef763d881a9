package golden

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// dropped matches what Helm's engine cannot carry outside a password.
var dropped = regexp.MustCompile("<no value>|\u0085")

// awkward returns a few pieces of text that mean something to YAML, INI, templates or a shell.
func awkward(random *rand.Rand) string {
	pieces := []string{
		"a", "Z", "7", " ", `"`, "'", `\`, `\n`, `\t`, `\u0041`, "#", ";", "=", "[", "]", ": ", "- ",
		"{{ .Values }}", "{{", "}}", "$(X)", "%s", "<>&", "`",
		"é", "密", "😀", "\u00a0", "\u2028", "\u200b", "\ufeff", "\u0085",
		"<no value>", "---", "null", "1e5", "~", "*", "!", "|",
	}

	var text strings.Builder
	for range 1 + random.IntN(8) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}

	return text.String()
}

func TestLoginsComeBackUnchanged(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 25)) //nolint:gosec // It is seeded on purpose.
	qualifiedUsers := []string{`DOM.AIN\new_user`, `AD\tom`, "k.8-s_@vsphere.local"}

	for i := range rounds(300) {
		// CSI 2.7 takes any user name, and 3.7 one of two forms.
		versions := on("7.0", "1.24", "kubeadm")
		user := "x" + dropped.ReplaceAllString(awkward(random), "") + "x"

		password := awkward(random)
		if i%3 == 0 {
			versions = newest
			user = qualifiedUsers[random.IntN(len(qualifiedUsers))]
		}

		r := mustRender(t, versions, vcenters(fmt.Sprintf("username: %+q, password: %+q", user, password)))

		csiConfig, err := lab.ReadCSIConfig(r.csiText())
		if err != nil {
			t.Fatalf("gcfg cannot read the login %q, %q: %v", user, password, err)
		}

		csi, cpi := csiConfig.VirtualCenter["vc0"], r.cpiSecret()
		got := []string{csi.User, csi.Password, string(cpi["vc0.username"]), string(cpi["vc0.password"])}

		want := []string{user, password, user, password}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestOtherTextStaysText(t *testing.T) {
	const podSettings = "cpi: {extraArgs: [%+q], podAnnotations: {a: %+[1]q}, env: [{name: A, value: %+[1]q}]}"

	random := rand.New(rand.NewPCG(7, 4)) //nolint:gosec // It is seeded on purpose.

	for range rounds(150) {
		line := "x" + awkward(random) + "x"
		lines := line + "\nkind: Namespace\n---\n\t" + awkward(random)
		layers := []string{newest, vcenters(fmt.Sprintf("datacenters: [%+q]", line)), fmt.Sprintf(podSettings, lines)}

		if dropped.MatchString(lines) {
			_, err := tryRender(layers...)
			contains(t, fmt.Sprint(err), "vsphere.yaml:", "Helm's engine")

			continue
		}

		r := mustRender(t, layers...)
		cpi := r.workloads().Workload(driver.RoleCPI)

		got := []string{
			must(lab.ReadCSIConfig(r.csiText())).VirtualCenter["vc0"].Datacenters,
			r.cpiConfig().VCenter["vc0"].Datacenters[0],
			cpi.Main.Args[len(cpi.Main.Args)-1],
			cpi.Pod.Annotations["a"],
			kubeapi.Env(cpi.Main, "A"),
		}

		want := []string{line, line, lines, lines, lines}
		if !slices.Equal(got, want) {
			t.Fatalf("got  %+q\nwant %+q", got, want)
		}
	}
}

// csiSections splits the CSI driver's config into its section Global and those of the vCenters.
func (r rendered) csiSections() (global, perVCenter string) {
	global, perVCenter, _ = strings.Cut(r.csiText(), "[VirtualCenter")

	return global, perVCenter
}

func TestTrustIsWrittenWhereTheDriverReadsIt(t *testing.T) {
	t.Run("one thumbprint", func(t *testing.T) {
		r := mustRender(t, on("6.7U3", "1.26", "kubeadm"), vcenters(thumbprint("AA", sha1Length)))
		global, _ := r.csiSections()

		contains(t, global, `thumbprint = "AA:AA`)
		contains(t, r.cpiText(), `thumbprint: "AA:AA`)
	})

	t.Run("a thumbprint each", func(t *testing.T) {
		both := vcenters(thumbprint("AA", sha1Length), thumbprint("BB", sha256Length))
		_, perVCenter := mustRender(t, newest, "topology: {region: r, zone: z}", both).csiSections()

		contains(t, perVCenter, `thumbprint = "AA:AA`, `thumbprint = "BB:BB`)
	})

	t.Run("a CA", func(t *testing.T) {
		r := mustRender(t, newest, withCA)
		global, _ := r.csiSections()

		contains(t, global, `ca-file = "/etc/vsphere-ca/ca.pem"`)
		contains(t, r.cpiText(), "caFile: /etc/cloud/ca-0.pem", "!ca-file")
	})
}

func TestTheLoginOfAnIPv6AddressHasNumberedKeys(t *testing.T) {
	data := mustRender(t, newest, vcenters("server: '2001:db8::1'")).cpiSecret()

	if string(data["server_0"]) != "2001:db8::1" || string(data["password_0"]) != "p" {
		t.Errorf("the Secret has %q", data)
	}
}

func TestTopologyIsOneSwitch(t *testing.T) {
	r := mustRender(t, newest, "topology: {region: r, zone: z, categories: [rack]}")

	contains(t, r.cpiText(), `region: "r"`, `zone: "z"`)
	contains(t, r.csiText(), `topology-categories = "r,z,rack"`)
	contains(t, r.text(), "--feature-gates=Topology=true", "--strict-topology")
	contains(t, r.text(), "volumeBindingMode: WaitForFirstConsumer")
}

func TestChecksumsIgnorePasswords(t *testing.T) {
	allButSecrets := func(more string) string {
		_, rest := mustRender(t, newest, vcenters(more)).Split("Secret")

		return string(must(rest.YAML()))
	}

	if allButSecrets("password: one") != allButSecrets("password: two") {
		t.Error("the password shows outside the Secrets")
	}

	if allButSecrets("username: a@b") == allButSecrets("username: c@d") {
		t.Error("another user, which only the Secrets hold, restarts nothing")
	}
}
