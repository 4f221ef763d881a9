package e2e

import (
	"flag"
	"os"
	"regexp"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

var updateEvidence = flag.Bool("update-evidence", false, "rewrite the evidence that the checks' table tests start from")

// healthyEvidence is what the table tests of package doctor change, one fault at a time.
const healthyEvidence = "../internal/doctor/testdata/healthy.json"

// simulatorDir matches the temporary directory in the URL of one of the simulator's own datastores.
var simulatorDir = regexp.MustCompile(`"[^"]*/govcsim-\d+`)

// A site with topology, a storage policy and an attached volume gives most checks something to judge.
func TestTheEvidenceOfAHealthySite(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.tagHosts()
	e.configure(zones + "storageClasses:\n" +
		"  - {name: vsphere-csi, storagePolicy: Gold}\n" +
		"  - {name: fixed, datastoreURL: '" + lab.DatastoreURL + "'}\n")
	e.ok("install")
	e.addVolume("data")
	e.attachTo("worker-1")
	e.settle(untilReady)

	file := e.path("evidence.json")
	e.ok("doctor --fail-on unknown --save "+file).has("Saved the evidence", "holds no password")

	saved := get(evidence.Decode(file, []byte(e.read("evidence.json"))))(e)
	saved.Invocation = invocation.Flags{}

	if *updateEvidence {
		text := simulatorDir.ReplaceAll(get(saved.Encode("lab"))(e), []byte(`"ds:///vmfs/volumes`))
		e.must(os.WriteFile(healthyEvidence, text, 0o644))
	}

	// The table tests prove something only while their evidence is what the collector makes.
	kept := get(evidence.Decode(healthyEvidence, get(os.ReadFile(healthyEvidence))(e)))(e)

	got, want := doctor.Diagnose(saved, nil), doctor.Diagnose(kept, nil)
	if got.Summary != want.Summary {
		t.Errorf("the lab gives %+v, and %s gives %+v; run this test with -update-evidence",
			got.Summary, healthyEvidence, want.Summary)
	}
}
