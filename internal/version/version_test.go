package version_test

import (
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/version"
)

func TestCore(t *testing.T) {
	for text, want := range map[string]string{
		"v1.28.14+rke2r1":     "1.28.14",
		"v1.29.3-eks-adc7111": "1.29.3",
		"1.30":                "1.30.0",
		"1.30+":               "1.30.0",
		"":                    "",
		"1":                   "",
		"1.2.3.4":             "",
		"1.034":               "",
		"1.34x":               "",
		"1.34+a b":            "",
		"20240101.1.0":        "",
		"latest":              "",
	} {
		if got := version.Core(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want int
	}{
		{"1.9", "1.10", -1},
		{"3.6.1", "3.6", 1},
		{"v1.29.3-eks", "1.29.3", 0},
		{"latest", "0.0", -1},
	} {
		if got := version.Compare(c.a, c.b); got != c.want {
			t.Errorf("%q and %q give %d, want %d", c.a, c.b, got, c.want)
		}
	}
}

func TestOfImage(t *testing.T) {
	for image, want := range map[string]string{
		"registry.k8s.io/csi-vsphere/driver:v3.3.1": "3.3.1",
		"mirror:5000/driver:v3.8.0-rc.1@sha256:00":  "3.8.0",
		"mirror:5000/driver":                        "",
		"driver:v3.3":                               "",
		"driver:latest":                             "",
	} {
		if got := version.OfImage(image); got != want {
			t.Errorf("%q gives %q, want %q", image, got, want)
		}
	}
}
