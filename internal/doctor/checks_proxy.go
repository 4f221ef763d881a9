package doctor

import (
	"net"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

func proxyCheck() Check {
	return Check{
		ID:     "proxy",
		Title:  "the drivers' proxy variables can work",
		Idle:   "no driver has HTTPS_PROXY",
		Errors: []string{"proxyconnect tcp", "Proxy Authentication Required"},
		Cause: "With HTTPS_PROXY, a driver also sends its requests for the API server to the proxy, unless NO_PROXY " +
			"has that address. Behind a proxy the drivers ignore a thumbprint, and reject vCenter's certificate.",
		Fix: remedy("Remove HTTPS_PROXY and NO_PROXY from the pods, and set proxy in vsphere.yaml instead.").
			forOthers("Add "+kubeapi.APIHostReference+" to NO_PROXY", ""),
		Stage: Blocks,
		run:   checkProxy,
	}
}

func hiddenProxy() *evidence.Gap {
	return evidence.NewGap(evidence.CannotTell, "a driver's proxy variables may come from a Secret or a ConfigMap").
		WithFix("check that NO_PROXY has the API server, and each vCenter that has a thumbprint")
}

// proxiedContainer is a driver's container that has HTTPS_PROXY.
type proxiedContainer struct {
	driver   *evidence.Driver
	workload *evidence.Workload
	name     string
	env      kubeapi.ProxyEnv
}

func checkProxy(v *view, r *recorder) {
	for _, d := range v.drivers(r) {
		r.sees(d.Workloads.Gap())

		for _, w := range d.Workloads.Value {
			for _, container := range w.Pod.Spec.Containers {
				checkContainerProxy(v, r, d, w, container)
			}
		}
	}
}

func checkContainerProxy(v *view, r *recorder, d *evidence.Driver, w *evidence.Workload, container corev1.Container) {
	c := proxiedContainer{driver: d, workload: w, name: container.Name, env: kubeapi.ProxyEnvOf(container)}

	if c.env.HasLogin() {
		r.warn(workloadSubject(w), "its HTTPS_PROXY shows the proxy's login to all who may read pods").of(d.Name).
			advise("Put the URL into a Secret, and set HTTPS_PROXY from it with valueFrom.")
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
			r.unknown(hiddenProxy())
		}

		return
	}

	r.judged()
	c.checkAPIServer(v, r)

	if c.callsVCenter() {
		c.checkThumbprints(v, r)
	}
}

func (c proxiedContainer) callsAPIServer() bool {
	return !strings.Contains(c.name, "liveness") && !strings.Contains(c.name, "registrar")
}

func (c proxiedContainer) callsVCenter() bool {
	if c.workload.Role.IsNodePlugin() {
		return false
	}

	return c.name == c.workload.Main.Name || strings.Contains(c.name, "syncer")
}

func (c proxiedContainer) checkAPIServer(v *view, r *recorder) {
	host := c.env.APIHost.Value
	if host == kubeapi.APIHostReference {
		host = v.APIServiceIP.Value
	}

	exceptions := c.env.Exceptions()
	named := slices.Contains(exceptions, c.env.APIHost.Value) || slices.Contains(exceptions, "*")

	switch {
	case named, host != "" && c.env.Bypasses(net.JoinHostPort(host, "443")):
	case c.env.NoProxy.Hidden, c.env.APIHost.Hidden:
		r.unknown(hiddenProxy())
	case host == "" && slices.ContainsFunc(exceptions, isRemoteAddress):
		r.sees(v.APIServiceIP.Gap())
	case c.worksAsItIs(v):
		r.warn(workloadSubject(c.workload), "it depends on the proxy to reach the API server, which NO_PROXY lacks").
			of(c.driver.Name)
	default:
		r.fail(workloadSubject(c.workload),
			"it sends its requests for the API server to the proxy, since NO_PROXY lacks it").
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
func (c proxiedContainer) worksAsItIs(v *view) bool {
	live := v.Cluster.Driver(c.driver.Name).Workload(c.workload.Role)
	if live == nil || !live.RolledOut || live.Ready == 0 {
		return false
	}

	return slices.ContainsFunc(live.Pod.Spec.Containers, func(running corev1.Container) bool {
		return running.Name == c.name && kubeapi.ProxyEnvOf(running) == c.env
	})
}

func (c proxiedContainer) checkThumbprints(v *view, r *recorder) {
	if !r.sees(c.driver.Mounted.Gap(), c.driver.Settings.Gap()) {
		return
	}

	vcenters := c.driver.MountedSettings().VCenters
	if len(vcenters) == 0 {
		vcenters = c.driver.Settings.Value.VCenters
	}

	for _, vc := range vcenters {
		switch {
		case !reliesOnThumbprint(vc), c.env.Bypasses(vc.Address()):
		case c.env.NoProxy.Hidden:
			r.unknown(hiddenProxy())
		default:
			status := failIf(!c.mayTrustOtherwise(v, vc.Server))
			r.add(status, workloadSubject(c.workload),
				"it reaches %s through a proxy, and so ignores the thumbprint", vc.Server).
				stopping(c.driver.Name).
				advise("Give vCenter's CA instead, or add %s to NO_PROXY (in vsphere.yaml, to proxy.noProxy). "+
					"If a public CA has signed the certificate, remove the thumbprint.", vc.Server)
		}
	}
}

// mayTrustOtherwise reports whether the container's roots may accept a vCenter, so that it needs no thumbprint.
func (c proxiedContainer) mayTrustOtherwise(v *view, server string) bool {
	public := slices.ContainsFunc(v.Logins, func(login *evidence.Login) bool {
		return login.VCenter.Server == server && login.About.Value.PubliclyTrusted
	})

	return public || bringsRoots(&c.workload.Workload) || c.worksOnThumbprint(v, server)
}

// worksOnThumbprint reports whether live pods are Ready behind this proxy with only a thumbprint for a vCenter.
// Since they ignore it, something else may make them trust the certificate.
func (c proxiedContainer) worksOnThumbprint(v *view, server string) bool {
	if !c.worksAsItIs(v) {
		return false
	}

	live, _ := v.Cluster.Driver(c.driver.Name).Config.Value.Settings.VCenter(server)

	return reliesOnThumbprint(live)
}

func reliesOnThumbprint(vc evidence.VCenter) bool {
	return vc.Trust.Thumbprint != "" && !vc.Trust.Insecure && !vc.Trust.HasCA
}
