package doctor

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

const (
	// nodeIPAnnotation holds the kubelet's --node-ip.
	nodeIPAnnotation = "alpha.kubernetes.io/provided-node-ip"

	errAddressUnpredictable = reason("with network names or two IP families, the CPI's choice among a VM's " +
		"addresses cannot be foretold; compare them in: kubectl get nodes -o wide")

	steerToNodeIP = "Set cpi.nodes.internalSubnets to the subnet of %s, " +
		"or exclude %s in cpi.nodes.excludeInternalSubnets and excludeExternalSubnets."
)

func checkNodeAddresses(e *Evidence, r *report) {
	for _, m := range e.machines(r, driver.CPI) {
		if m.listed() && len(m.vm.IPs) > 0 {
			m.checkAddress(r, e.cpi())
		}
	}
}

// checkAddress compares the addresses that the CPI would give a node with the kubelet's own.
func (m machine) checkAddress(r *report, cpi *Driver) {
	cfg := cpi.Config.CPI
	nodeIP, _, _ := strings.Cut(m.node.Annotations[nodeIPAnnotation], ",")

	var metadata vcenter.GuestMetadata
	if readsGuestMetadata(cpi.Version) {
		metadata = m.vm.Metadata
	}

	byNetworkName := cfg.Nodes.InternalNetwork != "" || cfg.Nodes.ExternalNetwork != ""
	predictable := !byNetworkName && len(cfg.IPFamilies) <= 1
	readsEncodedNetwork := cpi.Version == "" || version.AtLeast(cpi.Version, "1.29")

	switch {
	case metadata.Malformed:
		m.report(r, "the CPI cannot parse guestinfo.metadata of its VM %s, and so finds no address", m.vm.Name).
			fix("Correct the VM's guestinfo.metadata: it must be YAML in base64, as its encoding says.")
	case metadata.EncodedNetwork && !readsEncodedNetwork:
		m.report(r, "guestinfo.metadata of its VM %s has network.encoding, on which CPI %s finds no address",
			m.vm.Name, cpi.Version).
			fix("Write the network config into the metadata as plain YAML, or use CPI 1.29 or later.")
	case nodeIP != "" && !slices.Contains(m.vm.IPs, nodeIP):
		m.report(r, "the kubelet has --node-ip %s, but VMware Tools report only %s", nodeIP, Some(m.vm.IPs)).
			fix("Correct --node-ip, or take its link off exclude-nics in tools.conf.")
	case predictable:
		m.judgeChoices(r, nodeIP, possibleChoices(m.vm.IPs, metadata.StaticIPs, cfg))
	case nodeIP != "" && len(m.vm.IPs) > 1:
		r.sees(errAddressUnpredictable)
	}
}

// judgeChoices reports on what the CPI may choose for a node. nodeIP is empty if the kubelet has no --node-ip.
func (m machine) judgeChoices(r *report, nodeIP string, choices []addressChoice) {
	wrong := slices.DeleteFunc(slices.Clone(choices), func(c addressChoice) bool {
		return nodeIP == "" || nodeIP == c.internal || nodeIP == c.external
	})

	switch {
	case choices[0] == addressChoice{}:
		m.report(r, "none of its VM's addresses (%s) is left after the exclusions and the IP family", Some(m.vm.IPs))
	case len(wrong) == len(choices):
		m.report(r, "the kubelet has --node-ip %s, but the CPI chooses %s", nodeIP, wrong[0].first()).
			fix(steerToNodeIP, nodeIP, wrong[0].first())
	case len(wrong) > 0:
		r.warn(m.subject(), "the kubelet has --node-ip %s, but the CPI may choose %s, a static address of another NIC",
			nodeIP, wrong[0].first()).of(driver.CPI).
			fix(steerToNodeIP, nodeIP, wrong[0].first())
	case choices[0].internal == "":
		r.warn(m.subject(), "the CPI gives it the ExternalIP %s, but no InternalIP", choices[0].external).
			of(driver.CPI).
			fix("Add the subnet of one of its addresses (%s) to cpi.nodes.internalSubnets.", Some(m.vm.IPs))
	}
}

// readsGuestMetadata reports whether a CPI prefers the static addresses in guestinfo.metadata.
// An unknown version is taken for a current one.
func readsGuestMetadata(cpi string) bool {
	backports := map[string]string{"1.24": "1.24.6", "1.25": "1.25.3", "1.26": "1.26.2"}

	return cpi == "" || version.AtLeast(cpi, cmp.Or(backports[version.Minor(cpi)], "1.27"))
}

// addressChoice is a node's InternalIP and ExternalIP. Either may be empty.
type addressChoice struct{ internal, external string }

func (c addressChoice) first() string { return cmp.Or(c.internal, c.external) }

// possibleChoices returns at least one choice. The CPI puts static addresses first, but takes their interfaces
// in random order, so there is a choice for each interface that may lead.
func possibleChoices(reported []string, static [][]string, cfg config.CPI) []addressChoice {
	if len(static) == 0 {
		return []addressChoice{chooseAddresses(reported, cfg)}
	}

	var choices []addressChoice
	for _, leading := range static {
		ordered := slices.Concat(leading, slices.Concat(static...), reported)
		ordered = slices.DeleteFunc(ordered, func(ip string) bool { return !slices.Contains(reported, ip) })

		choices = append(choices, chooseAddresses(ordered, cfg))
	}

	return choices
}

// chooseAddresses follows the CPI: it applies the exclusions, then the subnets in order. Only if neither list of
// subnets matches does it take the first address.
func chooseAddresses(ordered []string, cfg config.CPI) addressChoice {
	ipv6 := slices.Contains(cfg.IPFamilies, "ipv6")
	internal := usableAddresses(ordered, ipv6, cfg.Nodes.ExcludeInternalSubnets)
	external := usableAddresses(ordered, ipv6, cfg.Nodes.ExcludeExternalSubnets)

	bySubnet := addressChoice{
		internal: firstWithin(internal, cfg.Nodes.InternalSubnets),
		external: firstWithin(external, cfg.Nodes.ExternalSubnets),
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
