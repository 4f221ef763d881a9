// Command generate rewrites the files that are derived from Go code and from the charts' commented
// values. Run it with "make generate"; its test fails when a file is stale.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/vsphere-install/vsphere-install/charts"
)

func main() {
	files, err := generate(".")
	if err != nil {
		log.Fatal(err)
	}

	if err := write(files); err != nil {
		log.Fatal(err)
	}
}

// A step reads sources below the repository's root, and adds what it generates to files.
type step func(root string, files map[string][]byte) error

// generate returns every generated file by its path from the repository's root.
func generate(root string) (map[string][]byte, error) {
	files := map[string][]byte{}

	for _, run := range []step{library, references, support, troubleshooting, vcenterAdmin, commands} {
		if err := run(root, files); err != nil {
			return nil, err
		}
	}

	return files, nil
}

// write saves the files. It first removes the copies of the library, so that no deleted template stays in them.
func write(files map[string][]byte) error {
	for _, chart := range driverCharts() {
		if err := os.RemoveAll(filepath.Join("charts", chart, "charts", "vsphere-lib")); err != nil {
			return err
		}
	}

	for path, data := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}

		if err := os.WriteFile(path, data, 0o644); err != nil {
			return fmt.Errorf("writing %s: %w", path, err)
		}
	}

	return nil
}

func driverCharts() []string { return []string{charts.CPI, charts.CSI} }
