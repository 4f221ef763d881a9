package doctor

import (
	"cmp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

const waitingNodeUUID = "42000000-0000-0000-0000-000000000001"

// waitingForCPI returns the evidence of a Ready node "n" that waits for the CPI, and of the VMs in vCenter.
func waitingForCPI(vms ...*vcenter.VM) *Evidence {
	var node corev1.Node
	node.Name = "n"
	node.Spec.Taints = []corev1.Taint{{Key: "node.cloudprovider.kubernetes.io/uninitialized"}}
	node.Status.NodeInfo.SystemUUID = waitingNodeUUID
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}

	login := &Login{Drivers: []driver.Name{driver.CPI}}
	login.VMs.Value = vms
	login.index()

	return &Evidence{
		Cluster: &kube.State{Nodes: []corev1.Node{node}},
		Drivers: map[driver.Name]*Driver{driver.CPI: {Name: driver.CPI, Config: &config.Config{}}},
		Logins:  []*Login{login},
	}
}

func TestNodeAddresses(t *testing.T) {
	const (
		virtual  = "192.0.2.5"
		own      = "192.0.2.11"
		storage  = "198.51.100.7"
		wrongOne = "fail node n: the kubelet has --node-ip " + own + ", but the CPI chooses "
	)
	static := vcenter.GuestMetadata{StaticIPs: [][]string{{own}}}
	encoded := vcenter.GuestMetadata{StaticIPs: static.StaticIPs, EncodedNetwork: true}
	storageSubnet := []string{"198.51.100.0/24"}

	for name, c := range map[string]struct {
		cpi, nodeIP, reported string
		metadata              vcenter.GuestMetadata
		nodes                 config.NodeAddresses
		want                  string
	}{
		"a virtual IP first":             {nodeIP: own, want: wrongOne + virtual},
		"a static address beside it":     {nodeIP: own, metadata: static},
		"a CPI with the backport":        {cpi: "1.25.3", nodeIP: own, metadata: static},
		"a CPI without it":               {cpi: "1.26.1", nodeIP: own, metadata: static, want: wrongOne + virtual},
		"an encoded network":             {nodeIP: own, metadata: encoded},
		"an encoded network before 1.29": {cpi: "1.28.1", metadata: encoded, want: "fail node n: guestinfo.metadata"},
		"malformed metadata":             {metadata: vcenter.GuestMetadata{Malformed: true}, want: "cannot parse"},
		"a static address that is not up": {
			nodeIP: own, reported: own, metadata: vcenter.GuestMetadata{StaticIPs: [][]string{{storage}}},
		},
		"static addresses on two NICs": {
			nodeIP: own, metadata: vcenter.GuestMetadata{StaticIPs: [][]string{{own}, {storage}}},
			want: "warn node n: the kubelet has --node-ip " + own + ", but the CPI may choose " + storage,
		},
		"an internal subnet leaves no external fallback": {
			nodeIP: own, reported: own + " " + storage, nodes: config.NodeAddresses{InternalSubnets: storageSubnet},
			want: wrongOne + storage,
		},
		"an external subnet leaves no internal fallback": {
			nodes: config.NodeAddresses{ExternalSubnets: storageSubnet}, want: "but no InternalIP",
		},
		"no subnet matches": {
			nodeIP: own, reported: own, nodes: config.NodeAddresses{InternalSubnets: storageSubnet},
		},
		"only local addresses": {reported: "127.0.0.1 169.254.0.1", want: "none of its VM's addresses"},
	} {
		t.Run(name, func(t *testing.T) {
			reported := strings.Fields(cmp.Or(c.reported, virtual+" "+own+" "+storage))

			e := waitingForCPI(&vcenter.VM{Name: "vm", UUID: waitingNodeUUID, IPs: reported, Metadata: c.metadata})
			e.Cluster.Nodes[0].Annotations = map[string]string{nodeIPAnnotation: c.nodeIP}
			e.cpi().Version = cmp.Or(c.cpi, "1.34.0")
			e.cpi().Config.CPI.Nodes = c.nodes

			requireFindings(t, findingsOf(checkNodeAddresses, e), c.want)
		})
	}
}
