package main

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/charts"
	"github.com/vsphere-install/vsphere-install/internal/crd"
	"github.com/vsphere-install/vsphere-install/render"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}

	return value
}

// servedVersion returns a CRD's first version, without what upstream edits by hand in its manifests.
func servedVersion(o render.Object) map[string]any {
	versions, _, _ := unstructured.NestedSlice(o.Object, "spec", "versions")
	served := versions[0].(map[string]any)

	crd.RemoveKey(served, "description")
	crd.RemoveKey(served, "restoreSize")

	return served
}

func TestTheCRDsAreCurrentAndAgreeWithUpstreams(t *testing.T) {
	moduleDir := must(runGo("list", "-m", "-f", "{{.Dir}}", module))
	version := must(runGo("list", "-m", "-f", "{{.Version}}", module))

	if version != crd.Version {
		t.Errorf("go.mod has %s; write that as crd.Version", version)
	}

	all := must(render.Parse(must(charts.SnapshotCRDs())))
	if len(all) != 3 {
		t.Fatalf("the chart has %d CRDs", len(all))
	}

	for _, ours := range all {
		if got := ours.GetAnnotations()[crd.VersionAnnotation]; got != version {
			t.Errorf("%s is from %s, and go.mod has %s; run: make crds", ours, got, version)
		}

		plural, _, _ := unstructured.NestedString(ours.Object, "spec", "names", "plural")
		file := filepath.Join(moduleDir, "config/crd/snapshot.storage.k8s.io_"+plural+".yaml")
		theirs := must(render.Parse(must(os.ReadFile(file))))[0]

		if !reflect.DeepEqual(servedVersion(ours), servedVersion(theirs)) {
			t.Errorf("%s differs from %s", ours, file)
		}
	}
}
