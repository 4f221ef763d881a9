package release

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func TestLostRoutes(t *testing.T) {
	const public = "registry.k8s.io/csi-vsphere/driver:v3.7.3"

	controller := func(image string, env ...string) *driver.Workload {
		w := &driver.Workload{Role: driver.RoleController, Main: corev1.Container{Image: image}}
		for _, variable := range env {
			name, value, _ := strings.Cut(variable, "=")
			w.Main.Env = append(w.Main.Env, corev1.EnvVar{Name: name, Value: value})
		}
		w.Pod.Spec.Containers = []corev1.Container{w.Main}

		return w
	}

	settings := &config.Config{VCenters: []config.VCenter{{Server: "vc.example.com"}}}
	proxied := controller(public, "HTTPS_PROXY=http://proxy.example.com")

	for i, c := range []struct {
		before, after *driver.Workload
		want          string
	}{
		{controller("harbor.example.com:5000/k8s/driver:v3"), controller(public), "private registry harbor.example.com:5000"},
		{controller("harbor.example.com/driver:v3"), controller("mirror.example.com/driver:v3"), "[]"},
		{controller("rancher/mirrored-driver:v3"), controller(public), "[]"},
		{controller("gcr.io/cloud-provider-vsphere/csi/release/driver:v2"), controller(public), "[]"},
		{proxied, controller(public), "would now connect directly"},
		{proxied, proxied, "[]"},
		{controller(public, "HTTPS_PROXY=http://proxy.example.com", "NO_PROXY=.example.com"), controller(public), "[]"},
	} {
		if got := fmt.Sprint(succession{c.before, c.after}.lostRoutes(settings)); !strings.Contains(got, c.want) {
			t.Errorf("row %d: got %s, want %s", i, got, c.want)
		}
	}
}
