package doctor

import (
	"slices"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func TestWhichNodesMayBeTainted(t *testing.T) {
	t.Parallel()

	const otherSettings = "the live CPI has other settings than those that were checked"

	subnets := func(settings *evidence.Settings) { settings.Nodes.InternalSubnets = []string{"192.0.2.0/24"} }
	noRights := denied(driver.RoleCPI, driver.Right{Verb: "patch", Resource: "nodes"})
	faultElsewhere := func(s site) { s.Cluster.Nodes.Value[0].Spec.ProviderID = "rke2://cp-1" }

	for _, c := range []struct {
		name   string
		change change
		// refusal is empty if the node may be tainted.
		refusal string
	}{
		{"a working CPI", together(), ""},
		{"a fault of another node", faultElsewhere, ""},
		{"a fault of the CSI driver", unparsable(driver.CSI), ""},
		{"a gap that only the CSI driver's checks have", func(s site) { hide(&s.login().Disks) }, ""},
		{"no CPI", without(driver.CPI), "no CPI is ready to remove the taint"},
		{"a planned CPI", notInstalled, "no CPI is ready"},
		{"a CPI that crashes", crashes(driver.RoleCPI, "boom"), "no CPI is ready"},
		{"no session", noSession, "the check login could not run"},
		{"no VM", workerHasNoVM, "its VM was not found"},
		{"a VM in another datacenter", workerInAnnex, "its VM was not found"},
		{"a VM whose host is disconnected", workerVMUnavailable, "its VM was not found"},
		{"another host name", hostname("other"), "the check node-name shows that the CPI could not initialize it"},
		{"an untagged host", workerUntagged, "the check topology-tags shows"},
		{"a CPI without its rights", noRights, "the check rbac shows"},
		{"other topology in the file", fileSettings(noTopology), otherSettings},
		{"other datacenters in the file", fileVCenter(searching("Annex", "Lab Datacenter")), otherSettings},
		{"other subnets in the file", fileSettings(subnets), otherSettings},
	} {
		t.Run(c.name, func(t *testing.T) {
			nodes, refusals := Taintable(healthyWith(t, workerJoinedEarly, c.change))

			var want []string
			if c.refusal == "" {
				want = []string{"worker-1"}
			}

			isAsWanted := slices.Equal(nodes, want) && strings.Contains(refusals["worker-1"], c.refusal)
			if !isAsWanted || len(nodes)+len(refusals) != 1 {
				t.Errorf("got %q and the refusals %q, want %q and %q", nodes, refusals, want, c.refusal)
			}
		})
	}
}

func TestANodeThatWaitsOrIsInitializedIsLeftAlone(t *testing.T) {
	if nodes, refusals := Taintable(healthyWith(t, workerWaits)); len(nodes)+len(refusals) > 0 {
		t.Errorf("got %q and the refusals %q", nodes, refusals)
	}
}
