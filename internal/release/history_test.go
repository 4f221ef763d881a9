package release

import (
	"slices"
	"testing"

	helmrelease "helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/record"
)

// historyOf returns our revisions, numbered from 1. Each has worked ("+"), has failed ("x") or is pending (".").
func historyOf(picture string) History {
	statuses := map[rune]helmrelease.Status{
		'+': helmrelease.StatusDeployed,
		'x': helmrelease.StatusFailed,
		'.': helmrelease.StatusPendingUpgrade,
	}

	var h History
	for i, state := range picture {
		h = append(h, ourRevision(i+1, statuses[state]))
	}

	return h
}

func TestExpired(t *testing.T) {
	for picture, want := range map[string][]int{
		"+++++++++":    nil,
		"++++++++++":   {1},
		"+xxxxxxxxx":   nil,
		"++xxxxxxxxxx": {1, 3},
	} {
		var got []int
		for _, revision := range historyOf(picture).expired() {
			got = append(got, revision.Version)
		}

		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", picture, got, want)
		}
	}
}

func TestNextRunID(t *testing.T) {
	const same, other = "", "another manifest"

	for name, c := range map[string]struct {
		history, manifest string
		want              int
	}{
		"the first run":                     {"", same, 1},
		"after one that worked":             {"++", same, 3},
		"finishing an interrupted one":      {"+.", same, 2},
		"trying a failed one again":         {"+x", same, 2},
		"other settings after a failed one": {"+x", other, 3},
	} {
		s := csiStep()
		s.history, s.manifest = historyOf(c.history), c.manifest

		requireEqual(t, name, nextRunID(Histories{driver.CSI: s.history}, []*Step{s}), c.want)
	}
}

func TestDecodeHistoryRefusesWhatItCannotRead(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(record *corev1.Secret)
		want string
	}{
		"a sound record":   {func(*corev1.Secret) {}, ""},
		"a damaged record": {func(s *corev1.Secret) { s.Data = nil }, "with:\n  kubectl -n storage get secrets"},
		"a newer format":   {func(s *corev1.Secret) { s.Labels[record.FormatLabel] = "2" }, "upgrade vsphere-install"},
	} {
		client := &kube.Client{Interface: fake.NewSimpleClientset()}
		if err := newAPI(client).createRevision(t.Context(), historyOf("+")[0], persist); err != nil {
			t.Fatal(err)
		}

		records, err := client.Secrets(t.Context(), record.Selector())
		if err != nil {
			t.Fatal(err)
		}

		c.edit(&records[0])

		_, err = decodeHistory(records, testNamespace, "vsphere-csi")
		requireRefusal(t, name, err, c.want)
	}
}
