package main

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"testing"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	const root = "../.."

	files, err := generate(root)
	if err != nil {
		t.Fatal(err)
	}

	for name, want := range files {
		got, err := os.ReadFile(filepath.Join(root, name))
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is stale; run make generate", name)
		}
	}

	for _, chart := range driverCharts() {
		dir := path.Join("charts", chart, "charts", "vsphere-lib")

		copies, err := readTree(filepath.Join(root, dir))
		if err != nil {
			t.Fatal(err)
		}

		for name := range copies {
			if files[path.Join(dir, name)] == nil {
				t.Errorf("%s is left over in %s; run make generate", name, dir)
			}
		}
	}
}
