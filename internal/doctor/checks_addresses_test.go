package doctor

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

func TestAddressChecks(t *testing.T) { addressTable().run(t) }

func reports(addresses ...string) change { return func(s site) { s.vm().IPs = addresses } }

func nodeIP(address string) change {
	return func(s site) { metav1.SetMetaDataAnnotation(&s.worker().ObjectMeta, kubeapi.NodeIPAnnotation, address) }
}

func guestMetadata(metadata evidence.GuestMetadata) change {
	return func(s site) { s.vm().Metadata = metadata }
}

func nodeAddresses(nodes config.NodeAddresses) change {
	return allSettings(func(settings *evidence.Settings) { settings.Nodes = nodes })
}

func addressTable() table {
	const (
		virtual = "192.0.2.5"
		own     = "192.0.2.11"
		storage = "198.51.100.7"
		chooses = "the kubelet has --node-ip " + own + ", but the CPI chooses "
	)

	threeNICs := together(workerWaits, reports(virtual, own, storage))
	pinned := together(threeNICs, nodeIP(own))
	static := guestMetadata(evidence.GuestMetadata{StaticIPs: [][]string{{own}}})
	encoded := guestMetadata(evidence.GuestMetadata{StaticIPs: [][]string{{own}}, EncodedNetwork: true})
	staticStorage := guestMetadata(evidence.GuestMetadata{StaticIPs: [][]string{{storage}}})
	twoStatic := guestMetadata(evidence.GuestMetadata{StaticIPs: [][]string{{own}, {storage}}})
	internalStorage := nodeAddresses(config.NodeAddresses{InternalSubnets: []string{"198.51.100.0/24"}})
	externalStorage := nodeAddresses(config.NodeAddresses{ExternalSubnets: []string{"198.51.100.0/24"}})
	excluded := nodeAddresses(config.NodeAddresses{ExcludeInternalSubnets: []string{virtual + "/32"}})

	return table{"node-address": {
		given("a healthy site").passes(),
		given("a virtual IP first", pinned).fails(onWorker(), chooses+virtual).advising("or exclude " + virtual),
		given("a virtual IP on an initialized node", reports(virtual, own), nodeIP(own)).
			warns(onWorker(), chooses+virtual),
		given("a virtual IP that is excluded", pinned, excluded).passes(),
		given("a static address beside it", pinned, static).passes(),
		given("a CPI with the backport", pinned, static, driverVersion(driver.CPI, "1.25.3")).passes(),
		given("a CPI without it", pinned, static, driverVersion(driver.CPI, "1.26.1")).
			fails(onWorker(), chooses+virtual),
		given("an encoded network", pinned, encoded).passes(),
		given("an encoded network before 1.29", threeNICs, encoded, driverVersion(driver.CPI, "1.28.1")).
			fails(onWorker(), "has network.encoding, on which CPI 1.28.1 finds no address"),
		given("malformed metadata", threeNICs, guestMetadata(evidence.GuestMetadata{Malformed: true})).
			fails(onWorker(), "the CPI cannot parse guestinfo.metadata of its VM worker-1"),
		given("a static address that is not up", pinned, reports(own), staticStorage).passes(),
		given("static addresses on two NICs", pinned, twoStatic).
			warns(onWorker(), "the kubelet has --node-ip "+own+", but the CPI may choose "+storage),
		given("an internal subnet leaves no external fallback", pinned, reports(own, storage), internalStorage).
			fails(onWorker(), chooses+storage),
		given("an external subnet leaves no internal fallback", threeNICs, externalStorage).
			warns(onWorker(), "the CPI gives it the ExternalIP "+storage+", but no InternalIP"),
		given("no subnet matches", pinned, reports(own), internalStorage).passes(),
		given("only local addresses", workerWaits, reports("127.0.0.1", "169.254.0.1")).
			fails(onWorker(), "none of its VM's addresses (127.0.0.1, 169.254.0.1) is left"),
		given("an address that the VM lacks", pinned, reports(storage)).
			fails(onWorker(), "the kubelet has --node-ip "+own+", but VMware Tools report only "+storage),
		given("network names", pinned, nodeAddresses(config.NodeAddresses{InternalNetwork: "VM Network"})).
			cannotTell("cannot be foretold", "kubectl get nodes -o wide"),
		given("no VMs seen", vmsUnseen).isBlind(),
		given("no nodes", noNodes).isIdle(),
	}}
}
