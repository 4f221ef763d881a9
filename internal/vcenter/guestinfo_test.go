package vcenter

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"reflect"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func TestGuestMetadata(t *testing.T) {
	const network = "{version: 2, ethernets: {id0: {addresses: [192.0.2.11/24, '2001:DB8:0::1/64']}, id1: {}}}"
	static := [][]string{{"192.0.2.11", "2001:db8::1"}}

	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, _ = writer.Write([]byte(network)) // a buffer takes every write
	_ = writer.Close()

	for name, c := range map[string]struct {
		encoding, value string
		want            evidence.GuestMetadata
	}{
		"plain network": {
			"base64", encode("network: " + network),
			evidence.GuestMetadata{StaticIPs: static},
		},
		"repeated key": {
			"base64", encode("a: 1\na: 2\nnetwork: " + network),
			evidence.GuestMetadata{StaticIPs: static},
		},
		"encoded network": {
			"base64", encode("network.encoding: b64\nnetwork: " + encode(network)),
			evidence.GuestMetadata{StaticIPs: static, EncodedNetwork: true},
		},
		"compressed network": {
			"base64", encode("network.encoding: gzip+base64\nnetwork: " + encode(compressed.String())),
			evidence.GuestMetadata{StaticIPs: static, EncodedNetwork: true},
		},
		"no network":          {"base64", encode("instance-id: a"), evidence.GuestMetadata{}},
		"an ignored encoding": {"b64", encode("network: " + network), evidence.GuestMetadata{}},
		"not base64":          {"base64", "network: " + network, evidence.GuestMetadata{Malformed: true}},
		"text for a network":  {"base64", encode("network: text"), evidence.GuestMetadata{Malformed: true}},
	} {
		got := readGuestMetadata([]types.BaseOptionValue{
			&types.OptionValue{Key: "guestinfo.metadata", Value: c.value},
			&types.OptionValue{Key: "guestinfo.metadata.encoding", Value: c.encoding},
		})

		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
