package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	const root = "../.."
	files, err := generate(root)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if got, err := os.ReadFile(filepath.Join(root, path)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is stale; run make generate", path)
		}
	}
	for _, chart := range driverCharts() {
		err := fs.WalkDir(os.DirFS(root), "charts/"+chart+"/charts", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && files[path] == nil {
				t.Errorf("%s is left over; run make generate", path)
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	}
}
