package e2e

import (
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func nodeFaults() []fault {
	return []fault{
		{
			check: "node-waiting",
			want:  "tainted and waiting",
			cause: joining("192.0.2.10", func(vm *mo.VirtualMachine) { vm.Guest.HostName = "named-by-address" }),
		},
		{
			check: "guest-info",
			want:  "no host name for its VM silent",
			cause: joining("silent", func(vm *mo.VirtualMachine) { vm.Guest.HostName = "" }),
		},
		{
			check: "node-name",
			want:  `reports the host name "Loud.example.com"`,
			cause: joining("loud", func(vm *mo.VirtualMachine) { vm.Guest.HostName = "Loud.example.com" }),
		},
		{
			check: "node-vm",
			want:  "node metal: the account sees no VM",
			cause: joining("metal", nil),
		},
		{
			check: "node-initialized",
			want:  "node early: it has neither",
			cause: addingNode("early", 0, ""),
		},
		{
			check: "node-name",
			want:  "clone reports this host name",
			cause: func(e *env) {
				e.vc.AddVM("clone", 1)
				e.vc.EditVM("clone", func(vm *mo.VirtualMachine) { vm.Guest.HostName = "early" })
			},
		},
		{
			check: "provider-id",
			want:  "in the datacenter 'Annex', which is not listed",
			cause: addingNode("far", 2, "vsphere://"+lab.UUID("far")),
		},
		{
			check: "node-address",
			want:  "report only 192.0.2.10",
			cause: patching(
				"nodes.v1.//worker-1",
				`{"metadata":{"annotations":{"alpha.kubernetes.io/provided-node-ip":"192.0.2.11"}}}`,
			),
		},
		{
			check: "node-address",
			want:  "but the CPI chooses 192.0.2.10",
			cause: func(e *env) {
				e.vc.EditVM(
					"worker-1",
					func(vm *mo.VirtualMachine) { vm.Guest.Net[0].IpAddress = []string{"192.0.2.10", "192.0.2.11"} },
				)
			},
		},
		{
			check: "node-address",
			want:  "cannot parse guestinfo.metadata",
			cause: editingVM(func(vm *mo.VirtualMachine) {
				vm.Config.ExtraConfig = append(vm.Config.ExtraConfig,
					&types.OptionValue{Key: "guestinfo.metadata", Value: "instance-id: not encoded"},
					&types.OptionValue{Key: "guestinfo.metadata.encoding", Value: "base64"})
			}),
		},
		{
			check: "proxy",
			want:  "the API server",
			cause: editingContainer(controllerKey,
				`{"name":"vsphere-syncer","env":[{"name":"HTTPS_PROXY","value":"http://127.0.0.1:1"},
				{"name":"NO_PROXY","value":"203.0.113.0/24"}]}`),
		},
		{
			check: "kubelet-dir",
			want:  "its kubelet uses /data",
			cause: patching(
				"nodes.v1.//cp-1",
				`{"metadata":{"annotations":{"k3s.io/node-args":"[\"--kubelet-arg=root-dir=/data\"]"}}}`,
			),
		},
		{
			check: "cloud-controller",
			want:  "holds port 10258",
			cause: patching("nodes.v1.//worker-1",
				`{"metadata":{"annotations":{"k3s.io/node-args":"[\"server\"]"}}}`),
		},
	}
}

func deadNodeFaults() []fault {
	return []fault{{
		check: "pods",
		want:  "all its pods are on nodes that are not Ready",
		cause: func(e *env) {
			e.patch("nodes.v1.//cp-1", `{"status":{"conditions":[{"type":"Ready","status":"False"}]}}`, "status")
		},
	}, {
		check: "parts",
		want:  "no DaemonSet for its node plugin",
		cause: removing(nodePluginKey),
	}}
}
