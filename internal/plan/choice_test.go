package plan

import (
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// precedenceCase is the value that one key of the chosen configuration must have. It is nil if the chart decides.
type precedenceCase struct {
	name          string
	config, facts string
	want          any
}

func testPrecedence(t *testing.T, key string, cases []precedenceCase) {
	t.Helper()

	for _, tc := range cases {
		t.Run(key+"/"+tc.name, func(t *testing.T) {
			values := choiceOf(t, tc.config, tc.facts).Config.Values()

			got, _, err := unstructured.NestedFieldNoCopy(values, strings.Split(key, ".")...)
			if err != nil || got != tc.want {
				t.Errorf("got %v, %v; want %v", got, err, tc.want)
			}
		})
	}
}

func TestTheUserBeatsTheFactsAndTheFactsBeatTheProfile(t *testing.T) {
	testPrecedence(t, "vsphereVersion", []precedenceCase{
		{"detected", "", vsphere7, "7.0U3"},
		{"set", "vsphereVersion: '9.0'", vsphere7, "9.0"},
	})
	testPrecedence(t, "kubeVersion", []precedenceCase{
		{"detected", "", "kubeVersion: v1.30.4", "1.30"},
		{"set", "kubeVersion: '1.31'", "kubeVersion: v1.30.4", "1.31"},
	})
	testPrecedence(t, "distribution", []precedenceCase{
		{"by the version's suffix", "", "kubeVersion: v1.30.4+rke2r1", "rke2"},
		{"detected", "", "distribution: talos", "talos"},
		{"set", "distribution: k0s", "distribution: talos", "k0s"},
	})
	testPrecedence(t, "cpi.version", []precedenceCase{
		{"the profile's", "", "", "1.34.0"},
		{"an older live one", "", "cpi: {version: 1.33.1}", "1.34.0"},
		{"a newer live one", "", "cpi: {version: 1.35.1}", "1.35.1"},
		{"set", "cpi: {version: 1.33.1}", "cpi: {version: 1.35.1}", "1.33.1"},
		{"set by a tag", "images: {cpi: {tag: v1.33.1}}", "cpi: {version: 1.35.1}", "1.33.1"},
		{"set beside a tag", "cpi: {version: 1.32.3}, images: {cpi: {tag: v1.33.1}}", "", "1.32.3"},
	})
	testPrecedence(t, "csi.namespace", []precedenceCase{
		{"the profile's", "", "", "vmware-system-csi"},
		{"live", "", "csi: {namespace: live}", "live"},
		{"set", "csi: {namespace: mine}", "csi: {namespace: live}", "mine"},
	})
}

func TestChooseNeedsBothVersions(t *testing.T) {
	for missingKey, known := range map[string]facts.Facts{
		"vsphereVersion": {KubeVersion: "1.34"},
		"kubeVersion":    {VSphereVersion: "8.0"},
	} {
		_, err := Choose(configOf(t, ""), known)
		if err == nil || !strings.Contains(problem.Of(err).Fix, "set "+missingKey) {
			t.Errorf("got %v, want it to ask for %s", err, missingKey)
		}
	}
}

func TestAChosenConfigAloneGivesTheSameAgain(t *testing.T) {
	given := configOf(t, "clusterID: a")
	before := given.Values()

	first, err := Choose(given, factsOf(t, withoutEMS+"cluster: {controlPlaneNodes: 2}, csi: {namespace: live}"))
	if err != nil {
		t.Fatal(err)
	}

	if !reflect.DeepEqual(given.Values(), before) {
		t.Errorf("the given configuration has become %v", given.Values())
	}

	second, err := Choose(first.Config, facts.Facts{})
	if err != nil {
		t.Fatal(err)
	}

	if !reflect.DeepEqual(second.Config.Values(), first.Config.Values()) {
		t.Errorf("got %v, want %v", second.Config.Values(), first.Config.Values())
	}
}
