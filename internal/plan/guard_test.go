package plan

import (
	"slices"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

func TestADriverKeepsItsNamespace(t *testing.T) {
	testGuards(t, map[string]guardCase{
		"the CPI would move": {
			config: "cpi: {namespace: new}",
			facts:  "cpi: {namespace: old, version: 1.34.0}",
			key:    "cpi.namespace",
			cause:  "the CPI is in old, and moving it to new would run two at once",
			fix:    "keep old, or uninstall it first",
		},
		"the CSI driver would move": {
			config: "csi: {namespace: new}",
			facts:  "csi: {namespace: old, version: 3.7.3}",
			key:    "csi.namespace",
			cause:  "the CSI driver is in old",
		},
		"only a generated ID is left there": {
			config: "csi: {namespace: new}",
			facts:  "csi: {namespace: old, clusterID: a, generatedClusterID: true}",
			key:    "csi.namespace",
			cause:  "holds the generated ID",
			fix:    "move the ConfigMap to new",
		},
		"no live driver":      {config: "csi: {namespace: new}"},
		"the same namespace":  {config: "csi: {namespace: old}", facts: "csi: {namespace: old}"},
		"no namespace is set": {facts: "cpi: {namespace: old}, csi: {namespace: old}"},
		"the CPI is disabled": {config: "cpi: {enabled: false, namespace: new}", facts: "cpi: {namespace: old}"},
	})
}

func TestADriverKeepsItsClusterID(t *testing.T) {
	testGuards(t, map[string]guardCase{
		"another ID": {
			config: "clusterID: new",
			facts:  "csi: {clusterID: old}",
			key:    "clusterID",
			cause:  `it is "new", but this cluster's volumes are registered under "old"`,
			fix:    `write clusterID: "old"`,
		},
		"another case":    {config: "clusterID: Old", facts: "csi: {clusterID: old}", key: "clusterID"},
		"the same ID":     {config: "clusterID: old", facts: "csi: {clusterID: old}"},
		"no ID is set":    {facts: "csi: {clusterID: old}"},
		"no live driver":  {config: "clusterID: new"},
		"CSI is disabled": {config: "clusterID: new, csi: {enabled: false}", facts: "csi: {clusterID: old}"},
	})
}

func TestAClusterIDKeepsItsSource(t *testing.T) {
	const (
		key         = "csi.generatedClusterID"
		generatedID = "csi: {clusterID: a, generatedClusterID: true}"
	)

	testGuards(t, map[string]guardCase{
		"a generated ID would be configured": {
			config: "csi: {generatedClusterID: false}",
			facts:  generatedID,
			key:    key,
			cause:  "the cluster has a generated ID",
			fix:    "remove this key",
		},
		"a configured ID would be generated": {
			config: "csi: {generatedClusterID: true}",
			facts:  "csi: {clusterID: a}",
			key:    key,
			cause:  "the cluster has no generated ID",
		},
		"the cluster was asked, and has none": {
			config: "csi: {generatedClusterID: true}",
			facts:  "cluster: {controlPlaneNodes: 1}",
			key:    key,
			cause:  "the cluster has no generated ID",
		},
		"the cluster was not asked": {config: "csi: {generatedClusterID: true}"},
		"it stays generated":        {config: "csi: {generatedClusterID: true}", facts: generatedID},
		"it stays configured":       {config: "csi: {generatedClusterID: false}", facts: "csi: {clusterID: a}"},
		"the key is not set":        {facts: generatedID},
	})
}

func TestVolumesKeepTheirTopologyKeys(t *testing.T) {
	const (
		usualKeys   = "csi: {topologyKeys: [topology.csi.vmware.com/r, topology.csi.vmware.com/z]}"
		standardKey = "csi: {topologyKeys: [topology.kubernetes.io/zone]}"
	)

	testGuards(t, map[string]guardCase{
		"the topology is dropped": {
			facts: usualKeys,
			key:   "topology",
			cause: "topology.csi.vmware.com/r, topology.csi.vmware.com/z",
			fix:   "keep those keys",
		},
		"one category is dropped": {
			config: "topology: {zone: z}",
			facts:  usualKeys,
			key:    "topology",
			cause:  "node labels topology.csi.vmware.com/r, which",
		},
		"a category gets another key": {
			config: "topology: {zone: z}",
			facts:  standardKey,
			key:    "topology",
			cause:  "topology.kubernetes.io/zone",
		},
		"the key is kept as a label": {
			config: "topology: {zone: z, labels: {z: topology.kubernetes.io/zone}}",
			facts:  standardKey,
		},
		"the same keys":       {config: "topology: {region: r, zone: z}", facts: usualKeys},
		"one more category":   {config: "topology: {categories: [r, z, rack]}", facts: usualKeys},
		"no volume has a key": {config: "topology: {zone: z}"},
	})
}

func TestAllRefusalsComeAtOnce(t *testing.T) {
	cfg := configOf(t, "clusterID: new, cpi: {namespace: new}")
	live := factsOf(t, "cpi: {namespace: old}, csi: {clusterID: old, topologyKeys: [topology.kubernetes.io/zone]}")

	_, err := New(cfg, live, Options{})

	var got []string
	for _, refusal := range problem.ListOf(err) {
		got = append(got, refusal.Where())
	}

	want := []string{"vsphere.yaml:1: cpi.namespace", "vsphere.yaml:1: clusterID", "vsphere.yaml:1: topology"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGuardAgainstFurtherFacts(t *testing.T) {
	for name, tc := range map[string]guardCase{
		"the same":      {facts: "csi: {namespace: vmware-system-csi, version: 3.7.3, clusterID: a}"},
		"another ID":    {facts: "csi: {clusterID: b}", key: "clusterID"},
		"a newer CPI":   {facts: "cpi: {version: 1.35.1}", key: "cpi.version"},
		"with consent":  {facts: "cpi: {version: 1.35.1}", options: Options{AllowDowngrade: true}},
		"another place": {facts: "csi: {namespace: kube-system}", key: "csi.namespace"},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := New(configOf(t, "clusterID: a"), factsOf(t, ""), tc.options)
			if err != nil {
				t.Fatal(err)
			}

			tc.check(t, p.GuardAgainst(factsOf(t, tc.facts)))
		})
	}
}

func TestRestoreGuardsOnlyItsOwnDriver(t *testing.T) {
	recorded := choiceOf(t, "clusterID: a, csi: {version: 3.5.1}", "").Config

	for name, tc := range map[string]guardCase{
		"going down needs no consent": {facts: "csi: {version: 3.7.3, clusterID: a}"},
		"the CPI has moved":           {facts: "cpi: {namespace: elsewhere}"},
		"the ID has changed":          {facts: "csi: {clusterID: b}", key: "clusterID"},
		"the driver has moved":        {facts: "csi: {namespace: elsewhere}", key: "csi.namespace"},
		"volumes have got a topology": {facts: "csi: {topologyKeys: [topology.kubernetes.io/zone]}", key: "topology"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Restore(recorded, driver.CSI, nil, factsOf(t, tc.facts))
			tc.check(t, err)
		})
	}
}
