package lab

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
	corev1 "k8s.io/api/core/v1"
)

// session is an imitated driver's view of one vCenter.
type session struct {
	vcenter *VCenter
	login
}

type sessions []session

// machine is a VM as a driver finds it.
type machine struct {
	session
	uuid, datacenter string
	host             types.ManagedObjectReference
}

// find looks for a node's VM in the listed datacenters, as the CPI does: by the providerID if the node has one, and
// otherwise by the host name. It passes over a VM whose guest reports no network.
func (all sessions) find(node *corev1.Node) *machine {
	return all.findVM(node.Name, func(vm *simulator.VirtualMachine) bool {
		if node.Spec.ProviderID != "" {
			return strings.EqualFold(node.Spec.ProviderID, "vsphere://"+vm.Config.Uuid)
		}

		return vm.Guest.HostName == node.Name && len(vm.Guest.Net) > 0
	})
}

// findVM returns the VM of a name if it is in a listed datacenter and matches, or else nil.
func (all sessions) findVM(name string, matches func(*simulator.VirtualMachine) bool) *machine {
	var found *machine
	for _, s := range all {
		vm := s.vcenter.vm(name)
		if vm == nil {
			continue
		}

		editObject(s.vcenter, vm, func(vm *simulator.VirtualMachine) {
			datacenter := s.vcenter.datacenterAbove(vm.Self).Name

			listed := len(s.datacenters) == 0 || slices.Contains(s.datacenters, datacenter)
			if listed && matches(vm) {
				found = &machine{session: s, uuid: vm.Config.Uuid, datacenter: datacenter, host: *vm.Runtime.Host}
			}
		})
	}

	return found
}

// tagsOf returns the tag of each category that the VM's host has or inherits, or else a category that it lacks.
func (vm *machine) tagsOf(ctx context.Context, categories ...string) (found map[string]string, missing string) {
	found, _ = vm.vcenter.inheritedTags(ctx, vm.host) // A driver that cannot read the tags finds none.
	for _, category := range categories {
		if found[category] == "" {
			return nil, category
		}
	}

	return found, ""
}

// splitList returns the items of a list that is separated by commas.
func splitList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}

	return items
}

// login is what a driver's config says of one vCenter.
type login struct {
	server, user, password, thumbprint string
	port                               int
	datacenters                        []string
}

// rejectedLogin is vCenter's answer to a wrong password.
const rejectedLogin = "ServerFaultCode: Cannot complete login due to an incorrect user name or password."

// logIn returns the vCenter that a pod gets a session with, or the error that it gets instead.
func (m *imitation) logIn(l login) (v *VCenter, failure string) {
	address := fmt.Sprintf("%s:%d", l.server, l.port)
	post := fmt.Sprintf(`Post "https://%s/sdk": `, address)

	v = m.vcenters[l.port]
	switch {
	case l.server != "127.0.0.1" && l.server != "localhost":
		return nil, post + "dial tcp: lookup " + l.server + ": no such host"
	case v == nil:
		return nil, post + "dial tcp " + address + ": connect: connection refused"
	case len(l.thumbprint) == len(v.Thumbprint()) && l.thumbprint != v.Thumbprint():
		return nil, fmt.Sprintf("%shost %q thumbprint does not match %q", post, address, l.thumbprint)
	case !v.Accepts(l.user, l.password):
		return nil, rejectedLogin
	}

	return v, ""
}
