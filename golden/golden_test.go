// Package golden holds a few full manifests for people to review, and small assertions over all the rest.
// Goldens show change; the assertions take what they expect from the drivers' source.
package golden

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/render"
)

var update = flag.Bool("update", false, "rewrite the files in manifests/")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func testdata(name string) string { return string(must(os.ReadFile(filepath.Join("testdata", name)))) }

func on(vsphere, kube, distribution string) string {
	return fmt.Sprintf("{vsphereVersion: %q, kubeVersion: %q, distribution: %q}", vsphere, kube, distribution)
}

var newest = on("9.0", "1.37", "kubeadm")

// planOf lays files over testdata/base.yaml.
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

func try(layers ...string) (render.Objects, error) {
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

func of(t *testing.T, layers ...string) rendered {
	t.Helper()
	objects, err := try(layers...)
	if err != nil {
		t.Fatalf("%q: %v", layers, err)
	}
	return rendered{t, objects}
}

func (r rendered) text() string { return string(must(r.YAML())) }

func typed[T any](o render.Object) (value T) {
	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(o.Object, &value, true); err != nil {
		panic(fmt.Errorf("%s: %w", o, err))
	}
	return value
}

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

func (r rendered) workloads() *kube.Installed {
	return &kube.Installed{Workloads: must(driver.WorkloadsIn(r.Objects))}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "!"); strings.Contains(text, unwanted) == negated {
			t.Errorf("want %q in:\n%.3000s", part, text)
		}
	}
}

func TestGolden(t *testing.T) {
	cases := map[string][]string{
		"6.7-kubeadm.yaml": {on("6.7U3", "1.28", "kubeadm")},
		"6.7-rke2.yaml":    {on("6.7U3", "1.28", "rke2")},
		"7.0-kubeadm.yaml": {on("7.0", "1.28", "kubeadm")},
		"7.0-rke2.yaml":    {on("7.0", "1.28", "rke2")},
		"newest.yaml":      {newest},
		"namespace.yaml":   {on("7.0U3", "1.34", "kubeadm"), "{cpi: {namespace: vsphere}, csi: {namespace: vsphere}}"},
	}
	for name, layers := range cases {
		path, got := filepath.Join("manifests", name), of(t, layers...).text()
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(path); got != string(want) {
			t.Errorf("if this change is meant, run: make golden\n%s", udiff.Unified(path, "rendered", string(want), got))
		}
	}
	for _, entry := range must(os.ReadDir("manifests")) {
		if cases[entry.Name()] == nil {
			t.Errorf("manifests/%s has no case", entry.Name())
		}
	}
}

func TestSameInputSameBytes(t *testing.T) {
	layers := []string{newest, testdata("common-features.yaml"), `patches: [{target: {kind: DaemonSet}, patch: '[{"op": "add", "path": "/spec/minReadySeconds", "value": 5}]'}]`}
	want := of(t, layers...).text()
	contains(t, want, "minReadySeconds: 5", "!vsphere-install/group")
	for i := range 8 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			if got := of(t, layers...).text(); got != want {
				t.Error(udiff.Unified("first", "again", want, got))
			}
		})
	}
}
