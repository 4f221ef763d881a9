package profiles_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func ExampleChoose() {
	p, err := profiles.Choose(profiles.Request{
		VSphere:    profiles.VSphereVersion{Major: 6, Minor: 7, Update: 3},
		Kubernetes: "v1.28.14+rke2r1",
	})

	fmt.Println(p.Distribution, p.CPI, p.CSI, p.Features.Resize, err)
	// Output: rke2 {1.28.1 kube-system} {3.1.2 kube-system} false <nil>
}

func TestChoose(t *testing.T) {
	live := func(version string) profiles.DriverRequest {
		return profiles.DriverRequest{Live: profiles.Driver{Version: version, Namespace: "old"}}
	}
	set := func(version string) profiles.DriverRequest {
		return profiles.DriverRequest{Set: profiles.Driver{Version: version}}
	}

	for _, c := range []struct {
		vsphere, kube string
		csi           profiles.DriverRequest
		// want is a part of: distribution, CPI, CSI, features, warnings, error.
		want string
	}{
		{vsphere: "6.7U3", kube: "1.20", want: "{1.20.1 kube-system} {2.4.3 vmware-system-csi}"},
		{vsphere: "6.7U3", kube: "1.20", want: "{false false false false} []"},
		{vsphere: "7.0", kube: "1.27", want: "{3.3.1 vmware-system-csi} {true false true false} []"},
		{vsphere: "7.0U2", kube: "1.31", want: "{3.5.1 vmware-system-csi} {true true true false} []"},
		{vsphere: "7.0U3", kube: "1.21", want: "{2.5.4 vmware-system-csi} {true true true true} []"},
		{vsphere: "8.0", kube: "1.20", want: "{true true true false} []"},
		{vsphere: "9.0", kube: "v1.36.1+k3s1", want: "k3s {1.36.0 kube-system} {3.7.3 vmware-system-csi}"},
		{vsphere: "6.7U3", kube: "1.29", want: "{3.1.2 vmware-system-csi} {false false false false}"},
		{vsphere: "6.7U3", kube: "1.29", want: "[vSphere 6.7U3 with Kubernetes 1.29 is untested"},
		{vsphere: "8.0", kube: "1.99", want: "[Kubernetes 1.99 is untested"},
		{vsphere: "10.0", kube: "1.34", want: "[vSphere 10.0 is untested"},
		{vsphere: "6.7U2", kube: "1.28", want: "6.7U3 or later"},
		{vsphere: "7.0", kube: "1.19", want: "1.20 or later"},
		{vsphere: "7.0", kube: "latest", want: "not a Kubernetes version"},
		{vsphere: "7.0", kube: "v1.29.3+vmware.1", want: "Tanzu is not supported"},
		{vsphere: "7.0", kube: "1.28", csi: live("3.4.0"), want: "{3.4.0 old}"},
		{vsphere: "7.0", kube: "1.28", csi: live("3.0.2"), want: "{3.3.1 old}"},
		{vsphere: "6.7U3", kube: "1.28", csi: live("3.3.1"), want: "{3.1.2 old}"}, // It cannot start there.
		{vsphere: "7.0", kube: "1.24", csi: live("2.7.3"), want: "{2.7.2 old}"},   // No registry has it.
		{vsphere: "8.0", kube: "1.25", csi: live("3.1.1"), want: "{3.1.1 old}"},   // Rancher's mirror has it.
		{vsphere: "8.0", kube: "1.24", csi: live("3.0.0"), want: "{2.7.2 old}"},
		{vsphere: "8.0", kube: "1.37", want: "{1.37.0 kube-system} {3.7.3 vmware-system-csi}"},
		{vsphere: "8.0", kube: "1.37", want: "[CSI 3.7.3 with Kubernetes 1.37 is untested"},
		{vsphere: "8.0", kube: "1.32", want: "{1.32.3 kube-system} {3.6.3 vmware-system-csi}"},
		{vsphere: "7.0", kube: "1.34", csi: set("3.1.2"), want: "{3.1.2 vmware-system-csi}"},
		{vsphere: "6.7U3", kube: "1.28", csi: set("3.2.0"), want: "use 3.1.2 or earlier"},
		{vsphere: "7.0", kube: "1.28", csi: set("2.3.2"), want: "use 2.4.0 or later"},
	} {
		vsphere, _ := profiles.ParseVSphereVersion(c.vsphere)
		p, err := profiles.Choose(profiles.Request{VSphere: vsphere, Kubernetes: c.kube, CSI: c.csi})

		got := fmt.Sprint(p.Distribution, " ", p.CPI, p.CSI, p.Features, p.Warnings, err)
		if !strings.Contains(got, c.want) {
			t.Errorf("%s with %s: got %s, want %s", c.vsphere, c.kube, got, c.want)
		}

		for _, reason := range p.Reasons {
			if reason.Why == "" || reason.Choice == "" {
				t.Errorf("%s with %s: no reason in %+v", c.vsphere, c.kube, reason)
			}
		}
	}
}

func TestARefusedDistributionHasAFix(t *testing.T) {
	_, err := profiles.Choose(profiles.Request{
		VSphere:      profiles.VSphereVersion{Major: 8},
		Kubernetes:   "1.34",
		Distribution: "openshift",
	})
	if err == nil {
		t.Fatal("it was accepted")
	}

	if fix := problem.Of(err).Fix; !strings.Contains(fix, "ClusterCSIDriver") {
		t.Errorf("the fix is %q", fix)
	}
}

func TestParseVSphereVersion(t *testing.T) {
	for typed, want := range map[string]string{
		"7":             "7.0",
		"7.0":           "7.0",
		"7.0u3":         "7.0U3",
		"7.0 Update 3c": "7.0U3",
		"7.0.3.01400":   "7.0U3",
		"v8.0.2":        "8.0U2",
		"6.7":           "6.7U3",
		"6.7.0":         "6.7U3",
		"6.7U1":         "6.7U1",
		"9.0.1":         "9.0.1",
	} {
		got, err := profiles.ParseVSphereVersion(typed)
		if err != nil || got.String() != want {
			t.Errorf("%q gives %s, %v; want %q", typed, got, err, want)
		}
	}

	for _, typed := range []string{"seven", "0", "7."} {
		got, err := profiles.ParseVSphereVersion(typed)
		if err == nil {
			t.Errorf("%q gives %s, want an error", typed, got)
		}
	}
}

// Unlike a typed 6.7, a reported one is the version without any update.
func TestVSphereVersionOfAPI(t *testing.T) {
	for api, want := range map[string]string{
		"6.7":     "6.7U0",
		"6.7.3":   "6.7U3",
		"7.0.0.0": "7.0",
		"7.0.1.1": "7.0U1",
		"8.0.0.1": "8.0",
	} {
		got, err := profiles.VSphereVersionOfAPI(api)
		if err != nil || got.String() != want {
			t.Errorf("%q gives %s, %v; want %q", api, got, err, want)
		}
	}
}

func TestAVSphereVersionReadsBackUnchanged(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 7)) //nolint:gosec // It is seeded on purpose.

	for range 2000 {
		want := profiles.VSphereVersion{Major: 5 + random.IntN(7), Minor: random.IntN(8), Update: random.IntN(4)}

		got, err := profiles.ParseVSphereVersion(want.String())
		if got != want {
			t.Fatalf("%#v comes back as %#v, %v", want, got, err)
		}
	}
}
