package golden

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/render"
)

// A test describes its input as layers: texts of vsphere.yaml, which are laid over testdata/base.yaml in order.

var (
	newest = on("9.0", "1.37", "kubeadm")

	// ca is a CA's PEM text, quoted for YAML.
	ca     = strconv.Quote(lab.NewAuthority().PEM)
	withCA = vcenters("ca: " + ca)
)

// The lengths of thumbprints, in bytes.
const (
	sha1Length   = 20
	sha256Length = 32
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}

	return value
}

// sample returns all cases or, under -short, every nth.
func sample[T any](cases []T, n int) []T {
	if !testing.Short() {
		return cases
	}

	var sampled []T
	for i := 0; i < len(cases); i += n {
		sampled = append(sampled, cases[i])
	}

	return sampled
}

// rounds says how often a test repeats: n times or, under -short, a thirtieth of that, but at least twice.
func rounds(n int) int {
	if testing.Short() {
		return max(n/30, 2)
	}

	return n
}

func testdata(name string) string { return string(must(os.ReadFile(filepath.Join("testdata", name)))) }

// on returns a layer that sets the versions and the distribution.
func on(vsphere, kube, distribution string) string {
	return fmt.Sprintf("{vsphereVersion: %q, kubeVersion: %q, distribution: %q}", vsphere, kube, distribution)
}

// vcenters returns a layer that lists vc0, vc1 and so on, each with more keys.
func vcenters(more ...string) string {
	text := "vcenters:\n"
	for i, keys := range more {
		text += fmt.Sprintf("  - {<<: {server: vc%d, datacenters: [dc], username: a@b, password: p}, %s}\n", i, keys)
	}

	return text
}

// thumbprint returns the key of a vCenter whose thumbprint repeats one byte.
func thumbprint(hexByte string, length int) string {
	return "thumbprint: '" + strings.Repeat(hexByte+":", length-1) + hexByte + "'"
}

// planOf plans the layers without a cluster.
func planOf(layers ...string) (*plan.Plan, error) {
	files := []config.File{{Name: "base.yaml", Data: []byte(testdata("base.yaml"))}}
	for _, text := range layers {
		files = append(files, config.File{Name: "vsphere.yaml", Data: []byte(text)})
	}

	cfg, err := config.Load(files, nil)
	if err != nil {
		return nil, err
	}

	return plan.New(cfg, facts.Facts{}, plan.Options{})
}

// tryRender renders layers that may be refused.
func tryRender(layers ...string) (render.Objects, error) {
	p, err := planOf(layers...)
	if err != nil {
		return nil, err
	}

	out, err := p.Render(p.Config)

	return out.Objects(), err
}

// rendered is an output in which a test looks things up.
type rendered struct {
	*testing.T
	render.Objects
}

// mustRender renders layers that must work.
func mustRender(t *testing.T, layers ...string) rendered {
	t.Helper()

	objects, err := tryRender(layers...)
	if err != nil {
		t.Fatalf("%q: %v", layers, err)
	}

	return rendered{T: t, Objects: objects}
}

func (r rendered) text() string { return string(must(r.YAML())) }

func (r rendered) workloads() *evidence.Installed {
	return &evidence.Installed{Workloads: must(driver.WorkloadsIn(r.Objects))}
}

// csiText returns the CSI driver's config.
func (r rendered) csiText() string {
	return string(find[corev1.Secret](r, "Secret", "vsphere-config-secret").Data["csi-vsphere.conf"])
}

// cpiText returns the CPI's config.
func (r rendered) cpiText() string {
	return find[corev1.ConfigMap](r, "ConfigMap", "vsphere-cloud-config").Data["vsphere.conf"]
}

// cpiSecret returns the CPI's logins.
func (r rendered) cpiSecret() map[string][]byte {
	return find[corev1.Secret](r, "Secret", "vsphere-cloud-secret").Data
}

type cpiConfig struct {
	Global struct {
		SecretName, SecretNamespace string
		APIDisable                  bool
	}
	VCenter map[string]struct{ Datacenters []string }
}

func (r rendered) cpiConfig() cpiConfig {
	var parsed cpiConfig
	if err := yaml.Unmarshal([]byte(r.cpiText()), &parsed); err != nil {
		r.Fatal(err)
	}

	return parsed
}

// typed converts an object to its Go type, which must know all of its fields.
func typed[T any](o render.Object) T {
	const refuseUnknownFields = true

	var value T

	err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(o.Object, &value, refuseUnknownFields)
	if err != nil {
		panic(fmt.Errorf("%s: %w", o, err))
	}

	return value
}

// find returns an object that must be there.
func find[T any](r rendered, kind, name string) T {
	r.Helper()

	for _, o := range r.Objects {
		if o.GetKind() == kind && o.GetName() == name {
			return typed[T](o)
		}
	}

	r.Fatalf("there is no %s %s", kind, name)
	panic("not reached")
}

// contains checks that a text has each part. A part that starts with "!" must be absent instead.
func contains(t *testing.T, text string, parts ...string) {
	t.Helper()

	for _, part := range parts {
		part, mustBeAbsent := strings.CutPrefix(part, "!")
		isPresent := strings.Contains(text, part)

		if isPresent && mustBeAbsent {
			t.Errorf("want no %q in:\n%.3000s", part, text)
		}

		if !isPresent && !mustBeAbsent {
			t.Errorf("want %q in:\n%.3000s", part, text)
		}
	}
}
