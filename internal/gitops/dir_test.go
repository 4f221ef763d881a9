package gitops

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/plan"
)

// planWithClass returns a plan that shares no StorageClass, and so not all of its files, with another.
func planWithClass(t *testing.T, class string) *plan.Plan {
	t.Helper()

	text := fmt.Sprintf(`{clusterID: a, vsphereVersion: "8.0", kubeVersion: "1.34", storageClasses: [{name: %s}],
  vcenters: [{server: 127.0.0.1, datacenters: [dc], username: k8s@vsphere.local, password: example}]}`, class)

	cfg, err := config.Load([]config.File{{Name: "vsphere.yaml", Data: []byte(text)}}, nil)
	if err != nil {
		t.Fatal(err)
	}

	p, err := plan.New(cfg, facts.Facts{}, plan.Options{})
	if err != nil {
		t.Fatal(err)
	}

	return p
}

func TestRunsOnOneDirectoryTakeTurns(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")

	// The first round finds no directory, and the others find that of the round before.
	for round := range 4 {
		plans := make([]*plan.Plan, 4)
		errs := make([]error, len(plans))

		var running sync.WaitGroup
		for i := range plans {
			plans[i] = planWithClass(t, fmt.Sprintf("class-%d-%d", round, i))
			running.Go(func() { _, errs[i] = Sync(t.Context(), dir, plans[i], Options{}) })
		}
		running.Wait()

		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}

		matching := 0
		for _, p := range plans {
			result, err := Sync(t.Context(), dir, p, Options{Check: true})
			if err == nil && !result.Changed() {
				matching++
			}
		}

		written, _ := readIndex(dir)
		entries, _ := os.ReadDir(dir)
		if matching != 1 || len(entries) != len(written.Files)+1 {
			t.Fatalf("round %d: the directory is that of %d runs; it has %v, and its index lists %v",
				round, matching, entries, written.Files)
		}
	}
}
