package doctor

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func TestProxyChecks(t *testing.T) { proxyTable().run(t) }

func proxyTable() table {
	return table{"proxy": slices.Concat(apiProxyScenarios(), vcenterProxyScenarios())}
}

const (
	viaProxy  = "HTTPS_PROXY=http://proxy:3128 "
	directAPI = "NO_PROXY=$(KUBERNETES_SERVICE_HOST)"
)

// proxied gives variables to a container of a CSI controller that is not ready.
func proxied(name, variables string) change {
	notReady := func(s site) { s.workload(driver.RoleController).Ready = 0 }

	return together(notReady, container(driver.RoleController, name, withEnv(variables)))
}

func controllerIsReady(s site) { s.workload(driver.RoleController).Ready = 1 }

func apiProxyScenarios() []scenario {
	const (
		ownAPI  = "KUBERNETES_SERVICE_HOST=198.51.100.1 "
		toProxy = "it sends its requests for the API server to the proxy, since NO_PROXY lacks it"
		hidden  = "a driver's proxy variables may come from a Secret or a ConfigMap"
	)

	env := func(variables string) change { return proxied("csi-attacher", variables) }
	envFrom := container(driver.RoleController, "csi-attacher", func(c *corev1.Container) {
		c.EnvFrom = []corev1.EnvFromSource{{}}
	})

	return []scenario{
		given("as our charts set it", env(viaProxy+directAPI)).passes(),
		given("no NO_PROXY", env(viaProxy)).fails(onController(), toProxy),
		given("lower case", env("https_proxy=proxy:3128")).fails(onController(), toProxy),
		given("only names", env(viaProxy+"NO_PROXY=localhost,127.0.0.1,.svc")).fails(onController(), toProxy),
		given("a proxy that reaches it", env(viaProxy), controllerIsReady).
			warns(onController(), "it depends on the proxy to reach the API server"),
		given("the Service's subnet", env(viaProxy+"NO_PROXY=192.0.2.0/24")).passes(),
		given("a subnet, but no address", env(viaProxy+"NO_PROXY=10.0.0.0/8"), func(s site) { hide(&s.APIServiceIP) }).
			isBlind(),
		given("the right subnet", env(ownAPI+viaProxy+"NO_PROXY=198.51.100.0/24")).passes(),
		given("the wrong subnet", env(ownAPI+viaProxy+"NO_PROXY=192.0.2.0/24")).fails(onController(), toProxy),
		given("an address set too late", env(viaProxy+directAPI+" "+ownAPI)).fails(onController(), toProxy),
		given("a proxy from a Secret", env("HTTPS_PROXY "+directAPI)).passes(),
		given("NO_PROXY from a Secret", env(viaProxy+"NO_PROXY")).cannotTell(hidden),
		given("NO_PROXY perhaps from envFrom", env(viaProxy), envFrom).cannotTell(hidden),
		given("only envFrom", envFrom).cannotTell(hidden),
		given("a login", env("HTTPS_PROXY=http://me:hunter2@proxy "+directAPI)).
			warns(onController(), "its HTTPS_PROXY shows the proxy's login"),
		given("a login from a Secret", env("LOGIN HTTPS_PROXY=http://$(LOGIN)@proxy "+directAPI)).passes(),
		given("the liveness probe", proxied("liveness-probe", viaProxy)).isIdle(),
		given("no proxy", env("HTTP_PROXY=http://proxy:3128")).isIdle(),
	}
}

func vcenterProxyScenarios() []scenario {
	const ignored = "it reaches vc.example.com through a proxy, and so ignores the thumbprint"

	// Go sends no request for a loopback address to a proxy.
	remote := allVCenters(named("vc.example.com"))
	env := func(variables string) change {
		return together(remote, proxied("vsphere-csi-controller", variables), proxied("vsphere-syncer", variables))
	}

	return []scenario{
		given("a controller without NO_PROXY", proxied("vsphere-csi-controller", viaProxy)).
			fails(onController(), "it sends its requests for the API server to the proxy"),
		given("a CA", env(viaProxy+directAPI), allVCenters(trusting(evidence.Trust{HasCA: true}))).passes(),
		given("a thumbprint", env(viaProxy+directAPI)).fails(onController(), ignored),
		given("a thumbprint, before an install", env(viaProxy+directAPI), beforeInstall).fails(onController(), ignored),
		given("a thumbprint that runs", env(viaProxy+directAPI), controllerIsReady).warns(onController(), ignored),
		given("a thumbprint and roots", env(viaProxy+directAPI+" SSL_CERT_DIR=/ca")).warns(onController(), ignored),
		given("a thumbprint and a public CA", env(viaProxy+directAPI), publicCA).warns(onController(), ignored),
		given("a thumbprint, direct", env(viaProxy+directAPI+",.example.com")).passes(),
		given("a thumbprint, perhaps direct", env(viaProxy+"MORE "+directAPI+",$(MORE)")).
			cannotTell("may come from a Secret"),
		given("a sidecar and a thumbprint", remote, proxied("csi-attacher", viaProxy+directAPI)).passes(),
	}
}

func TestTheProxysPasswordIsNotShown(t *testing.T) {
	report := Diagnose(healthyWith(t, proxied("vsphere-syncer", "HTTPS_PROXY=http://me:hunter2@proxy")), nil)

	if text := toJSON(t, report); !report.Has("proxy", Warn) || strings.Contains(text, "hunter2") {
		t.Errorf("want a warning without the password, got %s", text)
	}
}
