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
	"github.com/vsphere-install/vsphere-install/internal/problem"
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
	rounds, runs := 4, 4
	if testing.Short() {
		rounds, runs = 2, 2
	}

	dir := filepath.Join(t.TempDir(), "out")

	// The first round finds no directory, and the others find that of the round before.
	for round := range rounds {
		plans := make([]*plan.Plan, runs)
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

func TestAForgottenFlagKeepsTheSecrets(t *testing.T) {
	for name, tc := range map[string]struct {
		options  Options
		previous index
		want     secretStorage
		refusal  string
	}{
		"a new directory": {
			want: secretStorage{mode: Omit},
		},
		"encrypted Secrets stay": {
			previous: index{Mode: SOPS, KSOPS: true},
			want:     secretStorage{mode: SOPS, ksops: true},
		},
		"inline Secrets need the flag again": {
			previous: index{Mode: Inline},
			refusal:  "out holds the Secrets",
		},
		"the flag removes them": {
			options:  Options{Mode: Omit},
			previous: index{Mode: Inline},
			want:     secretStorage{mode: Omit},
		},
		"nothing to rotate": {
			options:  Options{RotateSecrets: true},
			previous: index{Mode: Omit},
			refusal:  "out holds no encrypted Secrets to rotate",
		},
	} {
		got, err := chooseStorage("out", tc.options, tc.previous)

		refusal := ""
		if err != nil {
			refusal = problem.Of(err).Cause
		}

		if got != tc.want || refusal != tc.refusal {
			t.Errorf("%s: got %+v, %q; want %+v, %q", name, got, refusal, tc.want, tc.refusal)
		}
	}
}
