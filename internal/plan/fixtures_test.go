package plan

import (
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// The tests write a configuration and facts as the keys of a YAML mapping, such as "clusterID: a, cpi: {…}".
// Unless their facts say otherwise, they run on vSphere 8.0 and Kubernetes 1.34, which get CPI 1.34.0 and CSI 3.7.3.
// The last CSI version that connects without Extended Master Secret is 3.6.0.

// These are keys for facts.
const (
	vsphere7   = "vsphereVersion: 7.0U3, "
	withEMS    = "vcenters: [{server: vc, release: '8.0', extendedMasterSecret: true}], "
	withoutEMS = "vcenters: [{server: vc, release: '8.0', extendedMasterSecret: false}], "
)

func configOf(t *testing.T, keys string) *config.Config {
	t.Helper()

	cfg, err := config.Load([]config.File{{Name: "vsphere.yaml", Data: []byte("{" + keys + "}")}}, nil)
	if err != nil {
		t.Fatal(err)
	}

	return cfg
}

func factsOf(t *testing.T, keys string) facts.Facts {
	t.Helper()

	const defaults = "formatVersion: 1, <<: {vsphereVersion: '8.0', kubeVersion: '1.34'}, "

	loaded, err := facts.Load("facts.yaml", []byte("{"+defaults+keys+"}"))
	if err != nil {
		t.Fatal(err)
	}

	return loaded
}

func choiceOf(t *testing.T, configKeys, factsKeys string) *Choice {
	t.Helper()

	choice, err := Choose(configOf(t, configKeys), factsOf(t, factsKeys))
	if err != nil {
		t.Fatal(err)
	}

	return choice
}

// guardCase is a plan that the guards refuse once, under key, or that they let pass if key is empty.
type guardCase struct {
	config, facts string
	options       Options

	key string
	// cause and fix are parts of the refusal's.
	cause, fix string
}

// testGuards goes through New, so that it also fails for a guard that is not called.
func testGuards(t *testing.T, cases map[string]guardCase) {
	t.Helper()

	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := New(configOf(t, tc.config), factsOf(t, tc.facts), tc.options)
			tc.check(t, err)
		})
	}
}

func (tc guardCase) check(t *testing.T, err error) {
	t.Helper()

	if tc.key == "" {
		if err != nil {
			t.Errorf("it was refused: %v", err)
		}

		return
	}

	refusals := problem.ListOf(err)
	if len(refusals) != 1 {
		t.Fatalf("got %v, want one refusal under %s", err, tc.key)
	}

	got := refusals[0]
	if got.Key != tc.key || !strings.Contains(got.Cause, tc.cause) || !strings.Contains(got.Fix, tc.fix) {
		t.Errorf("got %q, want the key %s, the cause %q and the fix %q", got, tc.key, tc.cause, tc.fix)
	}
}

// checkLines requires one line for each of the wanted parts, in that order.
func checkLines(t *testing.T, lines, wantedParts []string) {
	t.Helper()

	if len(lines) != len(wantedParts) {
		t.Fatalf("got %q, want lines with %q", lines, wantedParts)
	}

	for i, part := range wantedParts {
		if !strings.Contains(lines[i], part) {
			t.Errorf("got %q, want %q in it", lines[i], part)
		}
	}
}
