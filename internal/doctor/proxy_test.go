package doctor

import (
	"cmp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

// variables reads words of the form NAME=VALUE. A bare NAME comes from a Secret.
func variables(text string) []corev1.EnvVar {
	var env []corev1.EnvVar

	for word := range strings.FieldsSeq(text) {
		name, value, literal := strings.Cut(word, "=")

		v := corev1.EnvVar{Name: name, Value: value}
		if !literal {
			v.ValueFrom = &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{Key: name}}
		}
		env = append(env, v)
	}

	return env
}

func TestProxyVariables(t *testing.T) {
	const (
		proxy       = "HTTPS_PROXY=http://proxy:3128 "
		direct      = "NO_PROXY=$(KUBERNETES_SERVICE_HOST)"
		ownAPI      = "KUBERNETES_SERVICE_HOST=192.0.2.1 "
		apiProxied  = "fail Deployment ns/csi: it sends its requests for the API server to the proxy"
		pinIgnored  = "fail Deployment ns/csi: it reaches vc.example.com through a proxy"
		pinUnneeded = "warn Deployment ns/csi: it reaches vc.example.com through a proxy"
	)

	for name, c := range map[string]struct {
		container, env    string
		thumbprint, ready bool
		want              string
	}{
		"no proxy":                 {env: "HTTP_PROXY=http://proxy:3128", thumbprint: true},
		"as our charts set it":     {env: proxy + direct},
		"no NO_PROXY":              {env: proxy, want: apiProxied},
		"lower case":               {env: "https_proxy=proxy:3128", want: apiProxied},
		"only names":               {env: proxy + "NO_PROXY=localhost,127.0.0.1,.svc", want: apiProxied},
		"a proxy that reaches it":  {env: proxy, ready: true, want: "warn Deployment ns/csi: it depends on the proxy"},
		"a subnet, but no address": {env: proxy + "NO_PROXY=10.0.0.0/8", want: "unknown : the API server's address"},
		"the right subnet":         {env: ownAPI + proxy + "NO_PROXY=192.0.2.0/24"},
		"the wrong subnet":         {env: ownAPI + proxy + "NO_PROXY=10.0.0.0/8", want: apiProxied},
		"an address set too late":  {env: proxy + direct + " " + ownAPI, want: apiProxied},
		"a proxy from a Secret":    {env: "HTTPS_PROXY " + direct},
		"NO_PROXY from a Secret":   {env: proxy + "NO_PROXY", want: "unknown : a driver's proxy variables"},
		"a login":                  {env: "HTTPS_PROXY=http://me:hunter2@proxy " + direct, want: "the proxy's login"},
		"a login from a Secret":    {env: "LOGIN HTTPS_PROXY=http://$(LOGIN)@proxy " + direct},
		"a thumbprint":             {env: proxy + direct, thumbprint: true, want: pinIgnored},
		"a thumbprint that runs":   {env: proxy + direct, thumbprint: true, ready: true, want: pinUnneeded},
		"a thumbprint and roots":   {env: proxy + direct + " SSL_CERT_DIR=/ca", thumbprint: true, want: pinUnneeded},
		"a thumbprint, direct":     {env: proxy + direct + ",.example.com", thumbprint: true},
		"a sidecar":                {container: "csi-attacher", env: proxy, want: apiProxied},
		"a sidecar and thumbprint": {container: "csi-attacher", env: proxy + direct, thumbprint: true},
		"the liveness probe":       {container: "liveness-probe", env: proxy},
	} {
		t.Run(name, func(t *testing.T) {
			w := &driver.Workload{Kind: "Deployment", Role: driver.RoleController, RolledOut: true}
			w.Namespace, w.Name, w.Main.Name = "ns", "csi", "vsphere-csi-controller"
			w.Pod.Spec.Containers = []corev1.Container{{Name: cmp.Or(c.container, w.Main.Name), Env: variables(c.env)}}
			w.Main.Env = variables(c.env)
			if c.ready {
				w.Ready = 1
			}

			cfg := &config.Config{VCenters: []config.VCenter{{Server: "vc.example.com"}}}
			if c.thumbprint {
				cfg.VCenters[0].Thumbprint = "AA"
			}

			csi, workloads := driver.CSI, []*driver.Workload{w}
			live := &kube.Installed{Workloads: workloads, Conf: &driverconf.Conf{Config: *cfg}}
			got := findingsOf(checkProxy, &Evidence{
				Cluster: &kube.State{Drivers: map[driver.Name]*kube.Installed{csi: live}},
				Drivers: map[driver.Name]*Driver{csi: {Name: csi, Config: cfg, Workloads: workloads}},
			})

			requireFindings(t, got, c.want)
			if strings.Contains(got, "hunter2") {
				t.Errorf("it shows the password: %s", got)
			}
		})
	}
}
