package kubeapi

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestFlag(t *testing.T) {
	c := corev1.Container{
		Command: []string{"driver", "-fss-name=first"},
		Args:    []string{"--fss-name", "last", "--feature-gates=A=true", "--feature-gates=B=true"},
	}
	for name, want := range map[string]string{"fss-name": "last", "feature-gates": "A=true,B=true", "fss": ""} {
		if got := Flag(c, name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}
