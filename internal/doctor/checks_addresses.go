package doctor

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

func nodeAddressCheck() Check {
	return Check{
		ID:    "node-address",
		Title: "the CPI chooses each node's own address",
		Idle:  "no node's VM reports an address",
		Errors: []string{
			"unable to find suitable IP address", "failed to get node address from cloud provider that matches ip",
		},
		Cause: "A virtual IP or a second NIC comes first, or no address is in the configured subnets.",
		Fix: remedy("Set cpi.nodes.internalSubnets, or exclude the other address with " +
			"cpi.nodes.excludeInternalSubnets.").
			forOthers(theirSubnets("the subnet of the node's own address")),
		Stage: Blocks,
		needs: driver.CPI,
		run:   checkNodeAddresses,
	}
}

func checkNodeAddresses(v *view, r *recorder) {
	if !r.sees(v.cpi.Settings.Gap()) {
		return
	}

	for _, m := range v.servedMachines(r, v.cpi) {
		if len(m.VM.IPs) > 0 {
			r.judged()
			checkAddress(r, m, v.cpi)
		}
	}
}

// checkAddress compares the addresses that the CPI would give a node with the kubelet's own.
func checkAddress(r *recorder, m evidence.Machine, cpi *evidence.Driver) {
	vm, settings := m.VM, cpi.Settings.Value
	nodeIP, _, _ := strings.Cut(m.Node.Annotations[kubeapi.NodeIPAnnotation], ",")

	var metadata evidence.GuestMetadata
	if driver.ReadsGuestMetadata(cpi.Version) {
		metadata = vm.Metadata
	}

	byNetworkName := settings.Nodes.InternalNetwork != "" || settings.Nodes.ExternalNetwork != ""
	isPredictable := !byNetworkName && len(settings.IPFamilies) <= 1
	readsEncodedNetwork := cpi.Version == "" || version.AtLeast(cpi.Version, driver.CPIReadsEncodedNetwork)

	switch {
	case metadata.Malformed:
		reportOnNode(r, m, "the CPI cannot parse guestinfo.metadata of its VM %s, and so finds no address", vm.Name).
			advise("Correct the VM's guestinfo.metadata: it must be YAML in base64, as its encoding says.")
	case metadata.EncodedNetwork && !readsEncodedNetwork:
		reportOnNode(r, m, "guestinfo.metadata of its VM %s has network.encoding, on which CPI %s finds no address",
			vm.Name, cpi.Version).
			advise("Write the network config into the metadata as plain YAML, or use CPI %s or later.",
				driver.CPIReadsEncodedNetwork)
	case nodeIP != "" && !slices.Contains(vm.IPs, nodeIP):
		reportOnNode(r, m, "the kubelet has --node-ip %s, but VMware Tools report only %s",
			nodeIP, problem.FirstFew(vm.IPs)).
			advise("Correct --node-ip, or take its link off exclude-nics in tools.conf.")
	case isPredictable:
		judgeChoices(r, m, nodeIP, possibleChoices(vm.IPs, metadata.StaticIPs, settings))
	case nodeIP != "" && len(vm.IPs) > 1:
		r.cannotTell("with network names or two IP families, " +
			"the CPI's choice among a VM's addresses cannot be foretold").
			advise("Compare them here:").
			run(kubectlRead("get", "nodes", "-o", "wide"))
	}
}

// judgeChoices reports on what the CPI may choose for a node. nodeIP is empty if the kubelet has no --node-ip.
func judgeChoices(r *recorder, m evidence.Machine, nodeIP string, choices []addressChoice) {
	const steer = "Set cpi.nodes.internalSubnets to the subnet of %s, " +
		"or exclude %s in cpi.nodes.excludeInternalSubnets and excludeExternalSubnets."

	node := nodeSubject(m.Node.Name)
	wrong := slices.DeleteFunc(slices.Clone(choices), func(c addressChoice) bool {
		return nodeIP == "" || nodeIP == c.internal || nodeIP == c.external
	})

	switch {
	case choices[0] == addressChoice{}:
		reportOnNode(r, m, "none of its VM's addresses (%s) is left after the exclusions and the IP family",
			problem.FirstFew(m.VM.IPs))
	case len(wrong) == len(choices):
		reportOnNode(r, m, "the kubelet has --node-ip %s, but the CPI chooses %s", nodeIP, wrong[0].first()).
			advise(steer, nodeIP, wrong[0].first()).
			forOthers(theirSubnets("the subnet of " + nodeIP))
	case len(wrong) > 0:
		r.warn(node, "the kubelet has --node-ip %s, but the CPI may choose %s, a static address of another NIC",
			nodeIP, wrong[0].first()).
			of(driver.CPI).
			advise(steer, nodeIP, wrong[0].first()).
			forOthers(theirSubnets("the subnet of " + nodeIP))
	case choices[0].internal == "":
		r.warn(node, "the CPI gives it the ExternalIP %s, but no InternalIP", choices[0].external).
			of(driver.CPI).
			advise("Add the subnet of one of its addresses (%s) to cpi.nodes.internalSubnets.",
				problem.FirstFew(m.VM.IPs)).
			forOthers(theirSubnets("the subnet of one of its addresses"))
	}
}

// theirSubnets says how another installer's CPI is told which address to take.
func theirSubnets(subnet string) (upstream, rancher string) {
	return "Under nodes in the CPI's config, set internalNetworkSubnetCidr to " + subnet,
		"Set nodesEnable to true, and nodes.internalNetworkSubnetCidr to " + subnet
}

// addressChoice is a node's InternalIP and ExternalIP. Either may be empty.
type addressChoice struct{ internal, external string }

func (c addressChoice) first() string { return cmp.Or(c.internal, c.external) }

// possibleChoices returns at least one choice. The CPI puts static addresses first, but takes their interfaces
// in random order, so there is a choice for each interface that may lead.
func possibleChoices(reported []string, static [][]string, settings evidence.Settings) []addressChoice {
	if len(static) == 0 {
		return []addressChoice{chooseAddresses(reported, settings)}
	}

	var choices []addressChoice
	for _, leading := range static {
		ordered := slices.Concat(leading, slices.Concat(static...), reported)
		ordered = slices.DeleteFunc(ordered, func(ip string) bool { return !slices.Contains(reported, ip) })

		choices = append(choices, chooseAddresses(ordered, settings))
	}

	return choices
}

// chooseAddresses follows the CPI: it applies the exclusions, then the subnets in order. Only if neither list of
// subnets matches does it take the first address.
func chooseAddresses(ordered []string, settings evidence.Settings) addressChoice {
	ipv6 := slices.Contains(settings.IPFamilies, "ipv6")
	internal := usableAddresses(ordered, ipv6, settings.Nodes.ExcludeInternalSubnets)
	external := usableAddresses(ordered, ipv6, settings.Nodes.ExcludeExternalSubnets)

	bySubnet := addressChoice{
		internal: firstWithin(internal, settings.Nodes.InternalSubnets),
		external: firstWithin(external, settings.Nodes.ExternalSubnets),
	}
	if bySubnet != (addressChoice{}) {
		return bySubnet
	}

	everywhere := []string{"0.0.0.0/0", "::/0"}

	return addressChoice{internal: firstWithin(internal, everywhere), external: firstWithin(external, everywhere)}
}

// usableAddresses returns the addresses of one family that are neither local to the VM nor excluded.
func usableAddresses(addresses []string, ipv6 bool, excluded []string) []netip.Addr {
	var usable []netip.Addr

	for _, text := range addresses {
		address, err := netip.ParseAddr(text)
		if err != nil || address.Is6() != ipv6 || !address.IsGlobalUnicast() {
			continue
		}

		if firstWithin([]netip.Addr{address}, excluded) == "" {
			usable = append(usable, address)
		}
	}

	return usable
}

// firstWithin returns the first address in the first subnet that holds any, or "".
func firstWithin(addresses []netip.Addr, subnets []string) string {
	for _, subnet := range subnets {
		prefix, _ := netip.ParsePrefix(subnet) // an invalid prefix contains nothing

		if i := slices.IndexFunc(addresses, prefix.Contains); i >= 0 {
			return addresses[i].String()
		}
	}

	return ""
}
