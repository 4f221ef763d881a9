package crd

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestOnlyAnOlderCRDOfOursIsUpgraded(t *testing.T) {
	of := func(version string) metav1.Object {
		return &metav1.ObjectMeta{Annotations: map[string]string{VersionAnnotation: version}}
	}

	for _, c := range []struct {
		previous, next string
		want           bool
	}{
		{"v8.4.0", "v8.10.0", true},
		{"v8.4.0-without-rules", "v8.4.0", true},
		{"v8.4.0", "v8.4.0", false},
		{"v8.10.0", "v8.4.0", false},
		{"v8.4.0", "v8.4.0-without-rules", false},
		{"", "v8.4.0", false},
	} {
		if got := Upgrades(of(c.next), of(c.previous)); got != c.want {
			t.Errorf("from %q to %q: got %t", c.previous, c.next, got)
		}
	}
}
