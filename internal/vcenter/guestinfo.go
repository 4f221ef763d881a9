package vcenter

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"
	"go.yaml.in/yaml/v2" // the CPI's parser, which accepts more than version 3 does

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// maxNetworkConfig bounds a network config after decompression.
const maxNetworkConfig = 1 << 20

// networkConfig is the part of cloud-init's network config, version 2, that the CPI reads.
type networkConfig struct {
	Ethernets map[string]struct {
		Addresses []string `yaml:"addresses"`
	} `yaml:"ethernets"`
}

// readGuestMetadata reads the metadata as the CPI does, which passes over any encoding but base64.
func readGuestMetadata(extraConfig []types.BaseOptionValue) evidence.GuestMetadata {
	options := map[string]string{}
	for _, option := range extraConfig {
		o := option.GetOptionValue()
		options[o.Key], _ = o.Value.(string)
	}

	if options["guestinfo.metadata.encoding"] != "base64" {
		return evidence.GuestMetadata{}
	}

	text, err := base64.StdEncoding.DecodeString(options["guestinfo.metadata"])
	if err != nil {
		return evidence.GuestMetadata{Malformed: true}
	}

	network, encoded, err := parseNetwork(text)
	if err != nil {
		return evidence.GuestMetadata{Malformed: true}
	}

	return evidence.GuestMetadata{StaticIPs: network.staticIPs(), EncodedNetwork: encoded}
}

// parseNetwork returns the network config in the metadata, and whether it was encoded.
func parseNetwork(metadata []byte) (network networkConfig, encoded bool, err error) {
	var header struct {
		Encoding string `yaml:"network.encoding"`
	}

	if err := yaml.Unmarshal(metadata, &header); err != nil {
		return network, false, err
	}

	compressed := header.Encoding == "gzip+base64" || header.Encoding == "gz+b64"

	encoded = compressed || header.Encoding == "base64" || header.Encoding == "b64"
	if !encoded {
		var plain struct{ Network networkConfig }
		err = yaml.Unmarshal(metadata, &plain)

		return plain.Network, false, err
	}

	var wrapped struct{ Network string }
	if err := yaml.Unmarshal(metadata, &wrapped); err != nil {
		return network, true, err
	}

	text, err := base64.StdEncoding.DecodeString(wrapped.Network)
	if err == nil && compressed {
		text, err = gunzip(text)
	}

	if err == nil {
		err = yaml.Unmarshal(text, &network)
	}

	return network, true, err
}

func gunzip(data []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}

	return io.ReadAll(io.LimitReader(reader, maxNetworkConfig))
}

// staticIPs returns the addresses without their prefix lengths, spelled as VMware Tools report them.
func (n networkConfig) staticIPs() [][]string {
	var all [][]string

	for _, name := range slices.Sorted(maps.Keys(n.Ethernets)) {
		var ips []string
		for _, withPrefix := range n.Ethernets[name].Addresses {
			text, _, _ := strings.Cut(withPrefix, "/")
			if address, err := netip.ParseAddr(text); err == nil {
				ips = append(ips, address.String())
			}
		}

		if len(ips) > 0 {
			all = append(all, ips)
		}
	}

	return all
}
