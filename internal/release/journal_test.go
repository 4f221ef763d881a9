package release

import (
	"reflect"
	"testing"

	helmrelease "helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func TestJournalRemembersTheFirstState(t *testing.T) {
	original, created := object("ConfigMap", "original"), object("ConfigMap", "created")

	var j journal
	j.remember(changeOf(None, object("ConfigMap", "untouched")))
	j.remember(changeOf(Update, original))
	j.remember(Change{Action: Create, ref: refOf(created)})

	// A second attempt finds both as the first has left them.
	j.remember(changeOf(Update, markedAsOurs(original)))
	j.remember(changeOf(Update, created))

	requireEqual(t, "created", namesOf(j.Created), "created")

	if len(j.Originals) != 1 || !reflect.DeepEqual(j.Originals[0], original.Unstructured) {
		t.Errorf("the originals are %v, want only %v", j.Originals, original.Object)
	}
}

func TestJournalIsCommitted(t *testing.T) {
	const deployed = helmrelease.StatusDeployed

	resumed := journal{Run: 2, Drivers: []driver.Name{driver.CSI}, resumed: true}
	fresh := journal{Run: 2, Drivers: []driver.Name{driver.CSI}}
	ofCPI := journal{Run: 2, Drivers: []driver.Name{driver.CPI}, resumed: true}

	for name, c := range map[string]struct {
		journal journal
		newest  Revision
		want    bool
	}{
		"its revision is deployed":    {resumed, ourRevision(2, deployed), true},
		"its revision is pending":     {resumed, ourRevision(2, helmrelease.StatusPendingUpgrade), false},
		"an earlier run's is":         {resumed, ourRevision(1, deployed), false},
		"the old install's is":        {resumed, helmRevision(2, deployed), false},
		"another driver's is":         {ofCPI, ourRevision(2, deployed), false},
		"there was no attempt before": {fresh, ourRevision(2, deployed), false},
	} {
		s := csiStep()
		s.history = History{c.newest}

		requireEqual(t, name, c.journal.isCommitted([]*Step{s}), c.want)
	}
}

func TestFinalDeletionsSpareWhatHasBecomeOurs(t *testing.T) {
	ours, leftover := object("ConfigMap", "ours"), object("ConfigMap", "leftover")

	j := journal{
		Records:   []ref{secretRef(testNamespace, "record")},
		Leftovers: []ref{refOf(ours), refOf(leftover), refOf(controllerObject())},
	}
	s := csiStep(changeOf(None, ours), changeOf(Delete, leftover), changeOf(Delete, controllerObject()))

	requireEqual(t, "deletions", namesOf(j.finalDeletions([]*Step{s})), "record leftover")
}

func TestDecodeJournal(t *testing.T) {
	for text, want := range map[string]string{
		`{"formatVersion": 1}`: "",
		`{"formatVersion": 2}`: "is damaged or from a newer release",
		`{"formatVer`:          "is damaged or from a newer release",
	} {
		_, err := decodeJournal(corev1.Secret{Data: map[string][]byte{journalKey: []byte(text)}})
		requireRefusal(t, text, err, want)
	}
}
