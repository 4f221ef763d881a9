package doctor

import (
	"net"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

const (
	errProxyHidden = reason("a driver's proxy variables may come from a Secret or a ConfigMap; " +
		"check that NO_PROXY has the API server, and each vCenter that has a thumbprint")

	errAPIAddressUnseen = reason("the API server's address is not known, and NO_PROXY may lack it; " +
		"compare it with: kubectl -n default get service kubernetes")
)

func proxyCheck() Check {
	return Check{
		ID: "proxy", Title: "the drivers' proxy variables can work", Stage: Blocks, run: checkProxy,
		Errors: []string{"proxyconnect tcp", "Proxy Authentication Required"},
		Cause: "With HTTPS_PROXY, a driver also sends its requests for the API server to the proxy, unless NO_PROXY " +
			"has that address. Behind a proxy the drivers ignore a thumbprint, and reject vCenter's certificate.",
		Fix: "In vsphere.yaml, replace the variables by the key proxy. In another installer's settings, add " +
			kubeapi.APIHostReference + " to NO_PROXY.",
	}
}

// proxiedContainer is a driver's container that has HTTPS_PROXY.
type proxiedContainer struct {
	driver   *Driver
	workload *driver.Workload
	name     string
	env      kubeapi.ProxyEnv
}

func checkProxy(e *Evidence, r *report) {
	if !e.Preflight && !r.sees(e.unseen(kube.PartWorkloads)) {
		return
	}

	for d := range e.drivers() {
		for _, w := range d.Workloads {
			for _, container := range w.Pod.Spec.Containers {
				checkContainerProxy(e, r, d, w, container)
			}
		}
	}
}

func checkContainerProxy(e *Evidence, r *report, d *Driver, w *driver.Workload, container corev1.Container) {
	c := proxiedContainer{driver: d, workload: w, name: container.Name, env: kubeapi.ProxyEnvOf(container)}

	if c.env.HasLogin() {
		r.warn(w.String(), "its HTTPS_PROXY shows the proxy's login to all who may read pods").of(d.Name).
			fix("Put the URL into a Secret, and set HTTPS_PROXY from it with valueFrom.")
	}

	if !c.callsAPIServer() {
		return
	}

	// The variables of envFrom count only where env does not set them.
	hasEnvFrom := len(container.EnvFrom) > 0
	if hasEnvFrom && !c.env.NoProxy.IsSet() {
		c.env.NoProxy.Hidden = true
	}

	if !c.env.HTTPS.IsSet() {
		if hasEnvFrom {
			r.sees(errProxyHidden)
		}

		return
	}

	c.checkAPIServer(e, r)
	if c.callsVCenter() {
		c.checkThumbprints(e, r)
	}
}

func (c proxiedContainer) callsAPIServer() bool {
	return !strings.Contains(c.name, "liveness") && !strings.Contains(c.name, "registrar")
}

func (c proxiedContainer) callsVCenter() bool {
	if c.workload.Role != driver.RoleCPI && c.workload.Role != driver.RoleController {
		return false
	}

	return c.name == c.workload.Main.Name || strings.Contains(c.name, "syncer")
}

func (c proxiedContainer) checkAPIServer(e *Evidence, r *report) {
	host := c.env.APIHost.Value
	if host == kubeapi.APIHostReference {
		host = e.APIServiceIP.Value
	}

	exceptions := c.env.Exceptions()
	named := slices.Contains(exceptions, c.env.APIHost.Value) || slices.Contains(exceptions, "*")

	switch {
	case named, host != "" && c.env.Bypasses(net.JoinHostPort(host, "443")):
	case c.env.NoProxy.Hidden, c.env.APIHost.Hidden:
		r.sees(errProxyHidden)
	case host == "" && slices.ContainsFunc(exceptions, isRemoteAddress):
		r.sees(e.APIServiceIP.Err, errAPIAddressUnseen)
	case c.worksAsItIs(e):
		r.warn(c.workload.String(), "it depends on the proxy to reach the API server, which NO_PROXY lacks").
			of(c.driver.Name)
	default:
		r.fail(c.workload.String(), "it sends its requests for the API server to the proxy, since NO_PROXY lacks it").
			stopping(c.driver.Name)
	}
}

// isRemoteAddress reports whether an entry of NO_PROXY is an address or a subnet that a Service could be in.
func isRemoteAddress(entry string) bool {
	if host, _, err := net.SplitHostPort(entry); err == nil {
		entry = host
	}

	text, _, _ := strings.Cut(entry, "/")
	address, err := netip.ParseAddr(text)

	return err == nil && !address.IsLoopback()
}

// worksAsItIs reports whether live pods are Ready with these very variables. Some proxies do reach the API server.
func (c proxiedContainer) worksAsItIs(e *Evidence) bool {
	live := e.Cluster.Drivers[c.driver.Name].Workload(c.workload.Role)
	if live == nil || !live.RolledOut || live.Ready == 0 {
		return false
	}

	return slices.ContainsFunc(live.Pod.Spec.Containers, func(running corev1.Container) bool {
		return running.Name == c.name && kubeapi.ProxyEnvOf(running) == c.env
	})
}

func (c proxiedContainer) checkThumbprints(e *Evidence, r *report) {
	vcenters := c.driver.conf().VCenters
	if len(vcenters) == 0 {
		vcenters = c.driver.Config.VCenters
	}

	for _, vc := range vcenters {
		switch {
		case !reliesOnThumbprint(vc), c.env.Bypasses(vc.Address()):
		case c.env.NoProxy.Hidden:
			r.sees(errProxyHidden)
		default:
			status := failIf(!c.mayTrustOtherwise(e, vc.Server))
			r.add(status, c.workload.String(), "it reaches %s through a proxy, and so ignores the thumbprint", vc.Server).
				stopping(c.driver.Name).
				fix("Give vCenter's CA instead, or add %s to NO_PROXY (in vsphere.yaml, to proxy.noProxy). "+
					"If a public CA has signed the certificate, remove the thumbprint.", vc.Server)
		}
	}
}

// mayTrustOtherwise reports whether the container's roots may accept a vCenter, so that it needs no thumbprint.
func (c proxiedContainer) mayTrustOtherwise(e *Evidence, server string) bool {
	public := slices.ContainsFunc(e.Logins, func(l *Login) bool {
		return l.Target.Server == server && l.Client.Err == nil && l.Client.Value.PubliclyTrusted()
	})

	return public || bringsRoots(c.workload) || c.worksOnThumbprint(e, server)
}

// worksOnThumbprint reports whether live pods are Ready behind this proxy with only a thumbprint for a vCenter.
// Since they ignore it, something else may make them trust the certificate.
func (c proxiedContainer) worksOnThumbprint(e *Evidence, server string) bool {
	live := e.Cluster.Drivers[c.driver.Name]
	if !c.worksAsItIs(e) || live.Conf == nil {
		return false
	}

	return slices.ContainsFunc(live.Conf.Config.VCenters, func(vc config.VCenter) bool {
		return vc.Server == server && reliesOnThumbprint(vc)
	})
}

func reliesOnThumbprint(vc config.VCenter) bool {
	return vc.Thumbprint != "" && !vc.Insecure && vc.CA == "" && vc.CAFile == ""
}
