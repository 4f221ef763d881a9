package importer

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// addLiveDriver adds a driver whose container has the variables in env, as words of the form NAME=VALUE.
func addLiveDriver(cluster *collect.Cluster, role driver.Role, env string) {
	w := &driver.Workload{Role: role}

	for word := range strings.FieldsSeq(env) {
		name, value, _ := strings.Cut(word, "=")
		w.Main.Env = append(w.Main.Env, corev1.EnvVar{Name: name, Value: value})
	}

	vc := config.VCenter{Server: "192.0.2.5", Datacenters: []string{"dc"}}
	vc.Username, vc.Thumbprint = "a@b", "AA"+strings.Repeat(":AA", 19)

	live := &evidence.Installed{Driver: role.Driver(), Namespace: "kube-system", Workloads: []*driver.Workload{w}}
	cluster.Installed = evidence.Saw(append(cluster.Installed.Value, live))
	cluster.Configs[live.Driver] = &driverconf.Conf{
		Config: config.Config{ClusterID: "c", VCenters: []config.VCenter{vc}},
	}
}

func TestLiveProxyVariables(t *testing.T) {
	const proxy = "HTTPS_PROXY=http://proxy:3128 "

	for name, c := range map[string]struct {
		cpi, csi string
		// want holds parts of the file and the notes. A part that starts with ! must not be there.
		want []string
	}{
		"none": {want: []string{"!proxy"}},
		"the same in both": {
			cpi:  proxy + "NO_PROXY=$(KUBERNETES_SERVICE_HOST),.svc,10.*",
			csi:  "https_proxy=http://proxy:3128 no_proxy=$(KUBERNETES_SERVICE_HOST),.svc,10.*",
			want: []string{"https: ", `noProxy: [".svc"]`, `ignore "10.*"`, "its thumbprint", "!env:"},
		},
		"a thumbprint in a direct subnet": {
			cpi:  proxy + "NO_PROXY=192.0.2.0/24",
			csi:  proxy + "NO_PROXY=192.0.2.0/24",
			want: []string{`noProxy: ["192.0.2.0/24", 192.0.2.5]`, "!its thumbprint"},
		},
		"a login": {
			cpi:  "HTTPS_PROXY=http://me:hunter2@/x@proxy:3128",
			csi:  proxy,
			want: []string{`https: "http://proxy:3128"`, "the proxy's login in HTTPS_PROXY; put the URL into a Secret"},
		},
		"only one driver": {cpi: proxy, want: []string{"name: HTTPS_PROXY", "!https:"}},
		"only one, with a login": {
			csi:  "HTTPS_PROXY=me:hunter2@proxy",
			want: []string{"the proxy's login", "!env:"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := &collect.Cluster{Configs: map[driver.Name]*driverconf.Conf{}}
			addLiveDriver(cluster, driver.RoleCPI, c.cpi)
			addLiveDriver(cluster, driver.RoleController, c.csi)

			result, err := Cluster(t.Context(), cluster)
			if err != nil {
				t.Fatal(err)
			}

			file, _ := result.Config.YAML(nil)
			if _, err := config.Load([]config.File{{Name: "the result", Data: file}}, nil); err != nil {
				t.Error(err)
			}

			got := string(file) + result.Notes()
			for _, part := range append(c.want, "!hunter2") {
				text, unwanted := strings.CutPrefix(part, "!")
				if strings.Contains(got, text) == unwanted {
					t.Errorf("want %q in:\n%s", part, got)
				}
			}
		})
	}
}
