package doctor

import (
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestCloudControllerChecks(t *testing.T) { cloudControllerTable().run(t) }

// startedWith gives the first nodes the command lines of RKE2 or K3s.
func startedWith(program string, commandLines ...string) change {
	return func(s site) {
		distribution(program)(s)

		for i, line := range commandLines {
			startedAs(&s.Cluster.Nodes.Value[i], program, line)
		}
	}
}

func serverEnv(program, variables string) change {
	return func(s site) { s.Cluster.Nodes.Value[0].Annotations[program+".io/node-env"] = variables }
}

func leaseRenewed(program string, ago time.Duration) change {
	return func(s site) {
		s.Leases.Value = []coordinationv1.Lease{{
			ObjectMeta: metav1.ObjectMeta{Name: program + "-cloud-controller-manager"},
			Spec:       coordinationv1.LeaseSpec{RenewTime: &metav1.MicroTime{Time: s.Time.Add(-ago)}},
		}}
	}
}

func cloudControllerTable() table {
	const (
		off      = "server --disable-cloud-controller"
		external = "server --cloud-provider-name external"
		charts   = "server --cloud-provider-name rancher-vsphere"
		runs     = "the distribution's own cloud controller runs, holds port 10258"
	)

	k3s := func(commandLines ...string) change { return startedWith("k3s", commandLines...) }
	rke2 := func(version, commandLine string) change {
		return together(kubernetes(version), startedWith("rke2", commandLine))
	}

	k3sLease, rke2Lease := leaseRenewed("k3s", time.Second), leaseRenewed("rke2", time.Second)
	unreadVariable := serverEnv("k3s", `{"K3S_DISABLE_CLOUD_CONTROLLER":"true"}`)
	providerVariable := serverEnv("rke2", `{"RKE2_CLOUD_PROVIDER_NAME":"rancher-vsphere"}`)

	return table{"cloud-controller": {
		given("K3s with ServiceLB", k3s(off, "agent"), k3sLease).passes(),
		given("K3s from config.yaml", k3s(off+" true"), k3sLease).passes(),
		given("K3s, set twice", k3s(off+" true --disable-cloud-controller")).passes(),
		given("K3s, a short flag", k3s(off+" -d /data")).passes(),
		given("K3s with SQLite", k3s("server")).fails(onNode("cp-1"), runs),
		given("K3s, set to false", k3s(off+" false")).fails(onNode("cp-1"), runs),
		given("K3s, one of two", k3s(off, "server")).fails(onWorker(), runs),
		given("K3s, a server that is down", k3s(off, "server"), workerNotReady).warns(onWorker(), runs),
		given("K3s, a variable that it does not read", k3s("server"), unreadVariable).fails(onNode("cp-1"), runs),
		given("K3s, servers without agents", k3s("agent --node-name server"), k3sLease).
			cannotTell("no server is a Node"),

		given("RKE2 as it comes", rke2("1.34", "server")).fails(onNode("cp-1"), runs),
		given("RKE2 1.35 and external", rke2("1.35", external)).passes(),
		given("RKE2 1.36 and external", rke2("1.36", external)).fails(onNode("cp-1"), runs),
		given("RKE2 with its charts", rke2("1.36", charts)).passes(),
		given("RKE2 with a variable", rke2("1.36", "server"), providerVariable).passes(),
		given("RKE2 with ServiceLB", rke2("1.34", charts+" --enable-servicelb true"), rke2Lease).passes(),
		given("RKE2, just turned off", rke2("1.34", off), rke2Lease).passes(),
		given("RKE2 with a static pod left over", rke2("1.34", external), rke2Lease).
			fails(onObject("Lease kube-system/rke2-cloud-controller-manager"), runs),
		given("RKE2 with an old Lease", rke2("1.34", external), leaseRenewed("rke2", time.Hour)).passes(),

		given("no nodes seen", nodesUnseen).isBlind(),
		given("kubeadm").isIdle(),
	}}
}
