package doctor

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
)

func checkNodeAddresses(e *Evidence, r *report) {
	cfg := e.cpi().Config.CPI
	for _, m := range e.machines(r, config.DriverCPI) {
		if !m.listed() || len(m.vm.IPs) == 0 {
			continue
		}
		ipv6 := slices.Contains(cfg.IPFamilies, "ipv6")
		internal := chooseAddress(m.vm.IPs, ipv6, cfg.Nodes.InternalSubnets, cfg.Nodes.ExcludeInternalSubnets)
		external := chooseAddress(m.vm.IPs, ipv6, cfg.Nodes.ExternalSubnets, cfg.Nodes.ExcludeExternalSubnets)
		own, _, _ := strings.Cut(m.node.Annotations["alpha.kubernetes.io/provided-node-ip"], ",")
		switch {
		case own != "" && !slices.Contains(m.vm.IPs, own):
			m.report(r, "the kubelet has --node-ip %s, but VMware Tools report only %s", own, some(m.vm.IPs)).
				fix("Correct --node-ip, or take its link off exclude-nics in tools.conf.")
		case cfg.Nodes.InternalNetwork+cfg.Nodes.ExternalNetwork != "" || len(cfg.IPFamilies) > 1:
			if own != "" && len(m.vm.IPs) > 1 {
				r.sees(reason("with network names or two IP families, the CPI's choice among a VM's addresses cannot be foretold; compare them in: kubectl get nodes -o wide"))
			}
		case internal == "" && external == "":
			m.report(r, "none of its VM's addresses (%s) is left after the exclusions and the IP family", some(m.vm.IPs))
		case own != "" && own != internal && own != external:
			m.report(r, "the kubelet has --node-ip %s, but the CPI chooses %s", own, internal).
				fix("Set cpi.nodes.internalSubnets to the subnet of %s, or exclude %s in cpi.nodes.excludeInternalSubnets and excludeExternalSubnets.", own, internal)
		}
	}
}

// chooseAddress follows the CPI: exclusions, then the subnets in order, then the first address.
func chooseAddress(addresses []string, ipv6 bool, subnets, excluded []string) string {
	within := func(address netip.Addr, subnet string) bool {
		prefix, err := netip.ParsePrefix(subnet)
		return err == nil && prefix.Contains(address)
	}
	var usable []netip.Addr
	for _, text := range addresses {
		address, err := netip.ParseAddr(text)
		if err == nil && address.Is6() == ipv6 && !address.IsLinkLocalUnicast() && !slices.ContainsFunc(excluded, func(s string) bool { return within(address, s) }) {
			usable = append(usable, address)
		}
	}
	for _, subnet := range subnets {
		if i := slices.IndexFunc(usable, func(address netip.Addr) bool { return within(address, subnet) }); i >= 0 {
			return usable[i].String()
		}
	}
	if len(usable) == 0 {
		return ""
	}
	return usable[0].String()
}
