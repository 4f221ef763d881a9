// Package golden holds a few full manifests for people to review, and small assertions over all the rest.
// Goldens show change; the assertions take what they expect from the drivers' source.
package golden

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

var update = flag.Bool("update", false, "rewrite the files in manifests/")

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
		path := filepath.Join("manifests", name)
		got := mustRender(t, layers...).text()

		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}

		// A missing file counts as empty, so that the diff shows all of a new case.
		want, _ := os.ReadFile(path)

		diff := udiff.Unified(path, "rendered", string(want), got)
		if diff != "" {
			t.Errorf("%s\nif this change is meant, run:\n  make golden", diff)
		}
	}

	for _, entry := range must(os.ReadDir("manifests")) {
		if cases[entry.Name()] == nil {
			t.Errorf("manifests/%s has no case", entry.Name())
		}
	}
}

func TestSameInputSameBytes(t *testing.T) {
	layers := []string{
		newest,
		testdata("common-features.yaml"),
		patch("DaemonSet", `[{"op": "add", "path": "/spec/minReadySeconds", "value": 5}]`),
	}

	want := mustRender(t, layers...).text()
	contains(t, want, "minReadySeconds: 5", "!vsphere-install/group")

	for i := range rounds(8) {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()

			got := mustRender(t, layers...).text()
			if got != want {
				t.Error(udiff.Unified("first", "again", want, got))
			}
		})
	}
}
