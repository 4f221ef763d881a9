package release

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func TestLostRouteWarnings(t *testing.T) {
	const (
		publicImage = "registry.k8s.io/csi-vsphere/driver:v3.7.3"
		proxy       = "HTTPS_PROXY=http://proxy.example.com"
	)

	controller := func(image string, env ...string) *driver.Workload {
		w := &driver.Workload{Role: driver.RoleController, Main: corev1.Container{Image: image}}

		for _, variable := range env {
			name, value, _ := strings.Cut(variable, "=")
			w.Main.Env = append(w.Main.Env, corev1.EnvVar{Name: name, Value: value})
		}

		w.Pod.Spec.Containers = []corev1.Container{w.Main}

		return w
	}

	public, private := controller(publicImage), controller("harbor.example.com:5000/k8s/driver:v3")
	proxied := controller(publicImage, proxy)

	for name, c := range map[string]struct {
		before, after *driver.Workload
		want          string
	}{
		"private to public":   {private, public, "private registry harbor.example.com:5000"},
		"private to private":  {private, controller("mirror.example.com/driver:v3"), ""},
		"from Docker Hub":     {controller("rancher/mirrored-driver:v3"), public, ""},
		"from gcr.io":         {controller("gcr.io/cloud-provider-vsphere/csi/release/driver:v2"), public, ""},
		"the proxy goes":      {proxied, public, "would now connect directly"},
		"the proxy stays":     {proxied, proxied, ""},
		"vCenter bypassed it": {controller(publicImage, proxy, "NO_PROXY=.example.com"), public, ""},
	} {
		change := workloadChange{before: c.before, after: c.after}
		warnings := change.lostRouteWarnings([]config.VCenter{{Server: "vc.example.com"}})

		requireText(t, name, strings.Join(warnings, "\n"), c.want)
	}
}
