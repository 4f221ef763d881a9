package roles

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// BenchmarkNew puts the nodes into the datacenter's own folder, where each gets a grant of its own.
func BenchmarkNew(b *testing.B) {
	for _, count := range []int{500, 5000} {
		in := twoNodes()
		nodes, vms := make([]corev1.Node, count), make([]evidence.VM, count)

		for i := range count {
			name := fmt.Sprint("node-", i)
			ref := evidence.Ref("VirtualMachine:" + name)

			nodes[i].Name = name
			vms[i] = evidence.VM{Ref: ref, Name: name, Hostname: name, Host: firstHost, Folder: topFolder}
		}

		in.Cluster.Nodes, in.login().VMs = evidence.Saw(nodes), evidence.Saw(vms)

		b.Run(fmt.Sprint(count, " nodes"), func(b *testing.B) {
			for b.Loop() {
				if _, err := New(&in.cfg, in.Evidence, in.options); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
