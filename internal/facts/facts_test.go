package facts

import (
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/profiles"
)

// Every later version of vsphere-install must read this file.
const format1 = `formatVersion: 1
vsphereVersion: "7.0"
vcenters: [{server: vc.example.com, release: "7.0", apiVersion: 7.0.0.0, build: "15952599"}]
kubeVersion: v1.28.14+rke2r1
distribution: rke2
cluster: {controlPlaneNodes: 3, kubeletDir: /data, seLinux: true, cisProfile: true, snapshotAPI: true,
  defaultClasses: [a], driverClasses: [b]}
cpi: {namespace: kube-system, version: 1.28.1}
csi: {namespace: storage, version: 3.3.1, clusterID: "007", generatedClusterID: true,
  topologyKeys: [topology.kubernetes.io/zone]}
`

func TestFormat1OpensWhole(t *testing.T) {
	var want Facts
	if err := yaml.UnmarshalStrict([]byte(format1), &want); err != nil {
		t.Fatal(err)
	}

	unquotedOnWindows := "\ufeff" + strings.NewReplacer(`"`, "", "\n", "\r\n").Replace(format1)

	for _, text := range []string{format1, unquotedOnWindows} {
		got, err := Load("facts.yaml", []byte(text))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "is not a facts file",
		"clusterID: a":                 "is not a facts file",
		"formatVersion: 2\nnew: x":     "from a newer release; upgrade vsphere-install",
		format1 + "nodes: 3":           "facts.yaml:11: nodes: unknown key",
		"formatVersion: 1\ncluster: 3": "facts.yaml:2: cluster: expected keys",
	} {
		_, err := Load("facts.yaml", []byte(text))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(format1)
	f.Add(`{"formatVersion": 1, "profile": {}, "vcenters": [null]}`)

	f.Fuzz(func(t *testing.T, text string) {
		got, err := Load("facts.yaml", []byte(text))
		if err == nil && got.FormatVersion != FormatVersion {
			t.Errorf("it accepted the format %d", got.FormatVersion)
		}
	})
}

func TestHandshake(t *testing.T) {
	const (
		with    = "{server: a, release: '8.0', extendedMasterSecret: true}"
		without = "{server: b, release: '8.0', extendedMasterSecret: false}"
		older   = "{server: c, release: '8.0'}"
	)

	for vcenters, want := range map[string]profiles.Handshake{
		"":                    profiles.HandshakeNotSeen,
		older:                 profiles.HandshakeNotSeen,
		with:                  profiles.HandshakeWithEMS,
		with + "," + older:    profiles.HandshakeNotSeen,
		with + "," + without:  profiles.HandshakeWithoutEMS,
		older + "," + without: profiles.HandshakeWithoutEMS,
	} {
		f, err := Load("facts.yaml", []byte("{formatVersion: 1, vcenters: ["+vcenters+"]}"))
		if err != nil || f.Handshake() != want {
			t.Errorf("%s: got %v, %v; want %v", vcenters, f.Handshake(), err, want)
		}
	}
}
