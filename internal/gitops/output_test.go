package gitops

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/drone/envsubst/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/render"
)

// hostileText returns a line of what some format or templating gives a meaning to.
func hostileText(random *rand.Rand) string {
	pieces := []string{
		"${HOME}", "${ X }", "$${X}", "$$", "$", "$(X)", "$X",
		"{{", "}}", "{{ .X }}", "{{clusterId}}", "{", "%{", "%{{",
		`\`, `\\`, `\/`, `\x24`, `\n`, `"`, "'", "`",
		" ", "#", ";", ": ", "---", "ü", "😀", "\u2028", "1e3", "a",
	}

	var text strings.Builder
	for range 1 + random.IntN(6) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}

	return text.String()
}

// hostilePlan has such text wherever a user may write it, and returns the entry that holds its logins.
func hostilePlan(t *testing.T, system driver.Bootstrap, random *rand.Rand) (*plan.Plan, map[string]string) {
	t.Helper()

	entry := map[string]string{
		"username": `CORP\k8s`, "password": hostileText(random),
		"cpi_username": hostileText(random), "cpi_password": hostileText(random),
	}

	cfg := &config.Config{
		ClusterID: hostileText(random), VSphereVersion: "8.0U3", KubeVersion: "1.34",
		VCenters: []config.VCenter{{
			Server:      "127.0.0.1",
			Datacenters: []string{hostileText(random)},
			Account:     config.Account{Username: entry["username"], Password: entry["password"]},
			CPI:         &config.Account{Username: entry["cpi_username"], Password: entry["cpi_password"]},
		}},
		StorageClasses: []config.StorageClass{{Name: "a", StoragePolicy: hostileText(random)}},
	}
	cfg.Bootstrap.ClusterName = "prod"
	cfg.CSI.PrometheusRule.Enabled = true

	// Helm's nindent does not know Unicode's line separator.
	twoLines := strings.ReplaceAll(hostileText(random)+"\n"+hostileText(random), "\u2028", "")
	cfg.CPI.PodAnnotations = map[string]string{"note": twoLines}

	p, err := bootstrap.Plan(system, cfg, facts.Facts{}, plan.Options{})
	if err != nil {
		t.Fatal(err)
	}

	return p, entry
}

// afterTemplating returns an output as clusterctl's envsubst leaves it. Helm and Terraform must find nothing to do in
// it either, unless it has the templates of an ExternalSecret.
func afterTemplating(t *testing.T, p *plan.Plan, options Options) render.Objects {
	t.Helper()

	out, err := Render(p, options)
	if err != nil {
		t.Fatal(err)
	}

	text, err := out.Objects().YAML()
	if err != nil {
		t.Fatal(err)
	}

	hasTemplates := bytes.Contains(text, []byte("{{")) || bytes.Contains(text, []byte("%{"))
	if hasTemplates && options.Mode != External {
		t.Errorf("it has the start of a template:\n%s", text)
	}

	expanded, err := envsubst.Eval(string(text), func(string) string { return "expanded" })
	if err != nil {
		t.Fatalf("%v:\n%s", err, text)
	}

	return mustParse(t, expanded)
}

func mustParse(t *testing.T, text string) render.Objects {
	t.Helper()

	objects, err := render.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}

	return objects
}

// resolved replaces each ExternalSecret by its Secret.
func resolved(t *testing.T, objects render.Objects, entry map[string]string) render.Objects {
	t.Helper()

	external, all := objects.Split("ExternalSecret")

	for _, object := range external {
		secret, err := lab.ResolveExternalSecret(object, entry)
		if err != nil {
			t.Fatal(err)
		}

		all = append(all, secret)
	}

	return all
}

// unwrapped returns the objects inside some documents, without the marks that wrapping adds.
func unwrapped(t *testing.T, system driver.Bootstrap, documents render.Objects) render.Objects {
	t.Helper()

	text, err := documents.YAML()
	if err != nil {
		t.Fatal(err)
	}

	all := bootstrap.Unwrap(system, text)

	secrets, _ := documents.Split("Secret")
	for _, secret := range secrets {
		manifest, _ := base64.StdEncoding.DecodeString(dataOf(secret)[0])
		all = append(all, mustParse(t, string(manifest))...)
	}

	for _, object := range all {
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations", driver.BootstrapAnnotation)
		unstructured.RemoveNestedField(object.Object, "metadata", "labels", "objectset.rio.cattle.io/prune")
	}

	return all
}

// requireObjectsOf wants the objects of a plan, with its passwords, and no others.
func requireObjectsOf(t *testing.T, p *plan.Plan, got render.Objects) {
	t.Helper()

	out, err := p.Render(p.Config)
	if err != nil {
		t.Fatal(err)
	}

	for _, want := range out.Objects() {
		object, found := find(got, want)
		if !found || !reflect.DeepEqual(object.Object, want.Object) {
			t.Fatalf("%s is\n%v\nbut should be\n%v", want, object.Unstructured, want.Unstructured)
		}
	}

	for _, object := range got {
		if _, found := find(out.Objects(), object); !found {
			t.Errorf("%s is too much", object)
		}
	}
}

func TestUsersTextSurvivesWrappingAndTemplating(t *testing.T) {
	for _, options := range []Options{
		{For: driver.ClusterAPI, Mode: Inline},
		{For: driver.ClusterAPI, Mode: External},
		{For: driver.Rancher, Mode: Inline},
		{For: driver.Rancher, Mode: External},
		{For: driver.Talos, Mode: Inline},
	} {
		t.Run(fmt.Sprint(options.For, " ", options.Mode), func(t *testing.T) {
			random := rand.New(rand.NewPCG(17, 1)) //nolint:gosec // It is seeded on purpose.

			for range 10 {
				p, entry := hostilePlan(t, options.For, random)
				documents := resolved(t, afterTemplating(t, p, options), entry)

				requireObjectsOf(t, p, unwrapped(t, options.For, documents))
			}
		})
	}
}

func TestExternalSecretsGiveWhatTheChartsWould(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 5)) //nolint:gosec // It is seeded on purpose.

	for i := range 20 {
		p, entry := hostilePlan(t, "", random)
		entry["password"] += []string{"", "\n", "\r\n"}[i%3]

		out, err := Render(p, Options{Mode: External})
		if err != nil {
			t.Fatal(err)
		}

		requireObjectsOf(t, p, resolved(t, out.Objects(), entry))
	}
}

func TestExternalSecretsRefuseWhatTheDriversCannotRead(t *testing.T) {
	out, err := Render(planWithClass(t, "a"), Options{Mode: External})
	if err != nil {
		t.Fatal(err)
	}

	external, _ := out.Objects().Split("ExternalSecret")
	if len(external) != 2 {
		t.Fatalf("the ExternalSecrets are %s", external)
	}

	const badPassword = "the password is empty, or has a line break"

	for _, c := range []struct{ username, password, want string }{
		{"a@b", "", badPassword},
		{"a@b", "\n", badPassword},
		{"a@b", "a\x00", badPassword},
		{"a@b", "a\"\n[Global]\ncluster-id = \"other", badPassword},
		{"k8s", "a", "the username is not of the form name@domain"},
	} {
		entry := map[string]string{"username": c.username, "password": c.password}

		for _, object := range external {
			_, err := lab.ResolveExternalSecret(object, entry)
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s with %q: %v", object, c, err)
			}
		}
	}
}
