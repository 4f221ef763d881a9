package evidence

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestWhichVMIsBehindANode(t *testing.T) {
	const (
		uuid    = "42010203-0405-0607-0809-0a0b0c0d0e0f"
		swapped = "03020142-0504-0706-0809-0a0b0c0d0e0f"
	)

	inventory := Inventory{Entities: map[Ref]Entity{
		"Datacenter:listed": {Name: "listed"},
		"Datacenter:other":  {Name: "other"},
	}}
	vm := func(name, uuid, hostname string, datacenter Ref) VM {
		return VM{Name: name, UUID: uuid, Hostname: hostname, Folder: datacenter, PoweredOn: true}
	}

	var (
		own      = vm("own", uuid, "n", "Datacenter:listed")
		firmware = vm("swapped", swapped, "", "Datacenter:listed")
		replica  = vm("replica", uuid, "", "Datacenter:other")
		clone    = vm("clone", "another", "N", "Datacenter:listed")
	)

	for name, c := range map[string]struct {
		providerID string
		vms        []VM
		want       string
	}{
		"none":                     {want: "no VM"},
		"by its system UUID":       {vms: []VM{own}, want: "own, listed true, namesakes []"},
		"with swapped bytes first": {vms: []VM{own, firmware}, want: "swapped, listed true, namesakes [own]"},
		"by its providerID": {
			providerID: "vsphere://" + uuid, vms: []VM{firmware, own}, want: "own, listed true, namesakes []",
		},
		"by its host name":            {vms: []VM{clone}, want: "clone, listed true, namesakes []"},
		"a UUID before a host name":   {vms: []VM{clone, own}, want: "own, listed true, namesakes [clone]"},
		"a listed VM before its twin": {vms: []VM{replica, own}, want: "own, listed true, namesakes []"},
		"only in another datacenter":  {vms: []VM{replica}, want: "replica, listed false, namesakes []"},
	} {
		var node corev1.Node

		node.Name, node.Spec.ProviderID, node.Status.NodeInfo.SystemUUID = "n", c.providerID, strings.ToUpper(uuid)
		login := &Login{VCenter: VCenter{Datacenters: []string{"listed"}}, Inventory: Saw(inventory), VMs: Saw(c.vms)}

		got := "no VM"
		if m := Machines([]corev1.Node{node}, []*Login{login})[0]; m.VM != nil {
			got = fmt.Sprintf("%s, listed %t, namesakes %v", m.VM.Name, m.Listed, m.Namesakes)
		}

		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
