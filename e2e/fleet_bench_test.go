package e2e

import (
	"fmt"
	"testing"
	"time"
)

// BenchmarkDoctorOnAFleet has 100 members, which reach four control planes through proxies of their own.
func BenchmarkDoctorOnAFleet(b *testing.B) {
	const members, controlPlanes, otherVMs = 100, 4, 1000

	s := newSite(b, "8.0U3")
	for i := range otherVMs {
		s.vc.AddVM(bigNode(i), i%2)
	}

	var planes []string

	for i := range controlPlanes {
		planes = append(planes, fmt.Sprint("plane", i))
		s.addOurs(planes[i])
		s.drop(planes[i])
	}

	var singles []side

	for i := range members {
		name, plane := fmt.Sprint("c", i), planes[i%controlPlanes]

		proxy := get(s.clusters[plane].StartProxy())(s.env)
		b.Cleanup(proxy.Close)

		s.addContext(name, proxy.Kubeconfig)
		s.write("fleet/"+name+"/vsphere.yaml", fmt.Sprintf("{clusterID: %s, kubeContext: %s}", plane, name))
		singles = append(singles, s.ours("doctor --fail-on unknown -f base.yaml -f fleet/"+name+"/vsphere.yaml"))
	}

	s.vc.Latency.Store(int64(50 * time.Millisecond))

	// Members that share a control plane have one cluster ID.
	fleet := s.ours("doctor --fail-on unknown -f base.yaml --fleet fleet --skip-checks fleet-cluster-id")

	logins := s.vc.Logins.Load()
	requests := s.requestsOf(fleet.run)
	logins = s.vc.Logins.Load() - logins

	compare(b, 3, fleet, side{run: func() {
		for _, single := range singles {
			single.run()
		}
	}})
	b.ReportMetric(float64(requests), "requests")
	b.ReportMetric(float64(logins), "logins")
}
