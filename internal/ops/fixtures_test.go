package ops

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	helmrelease "helm.sh/helm/v3/pkg/release"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

// healthy returns the evidence of a cluster in which both drivers work, and which has one PV under the ID "lab".
func healthy(t *testing.T) *evidence.Evidence {
	t.Helper()

	const path = "../doctor/testdata/healthy.json"

	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}

	e, err := evidence.Decode(path, data)
	if err != nil {
		t.Fatal(err)
	}

	return e
}

// edit changes evidence.
type edit func(*evidence.Evidence)

// beforeInstall returns the healthy evidence as an install collects it, with some edits.
func beforeInstall(t *testing.T, edits ...edit) *evidence.Evidence {
	t.Helper()

	e := healthy(t)
	e.Preflight = true

	for _, apply := range edits {
		apply(e)
	}

	return e
}

// removeDrivers leaves the drivers planned, and no trace of them in the cluster but their PVs.
func removeDrivers(e *evidence.Evidence) {
	e.Cluster.Installed.Value, e.Cluster.Revisions.Value = nil, nil
	e.Cluster.KeptIDs.Value = evidence.KeptIDs{}

	for _, d := range e.Drivers {
		d.Runs = false
		d.Settings.Value.Topology = config.Topology{} // Turning it on over PVs would be refused.
	}
}

func replaceAVM(e *evidence.Evidence) {
	e.Cluster.Nodes.Value[1].Spec.ProviderID = "vsphere://00000000-0000-0000-0000-000000000001"
}

func failTheSearchForVMs(e *evidence.Evidence) {
	e.Logins[0].VMs = evidence.Missed[[]evidence.VM](failedRead())
}

func registerThePVElsewhere(e *evidence.Evidence) {
	e.Logins[0].Disks.Value[0].ClusterIDs = []string{"other"}
}

func disableDiskUUID(e *evidence.Evidence) { e.Logins[0].VMs.Value[1].DiskUUID = false }

func leaveOutTheCPI(e *evidence.Evidence) {
	e.Drivers = slices.DeleteFunc(e.Drivers, func(d *evidence.Driver) bool { return d.Name == driver.CPI })
}

func failedRead() *evidence.Gap { return evidence.NewGap(evidence.ReadFailed, "the request failed") }

// checkRefusal wants an error that has a text, or with "" no error.
func checkRefusal(t *testing.T, err error, want string) {
	t.Helper()

	switch {
	case err == nil && want != "":
		t.Errorf("nothing was refused, want %q", want)
	case err != nil && want == "":
		t.Errorf("refused: %v", err)
	case err != nil && !strings.Contains(err.Error(), want):
		t.Errorf("got %q, want %q", err, want)
	}
}

// settingsOf reads a vsphere.yaml.
func settingsOf(t *testing.T, text string) *config.Config {
	t.Helper()

	cfg, err := config.Load([]config.File{{Name: "vsphere.yaml", Data: []byte(text)}}, nil)
	if err != nil {
		t.Fatal(err)
	}

	return cfg
}

// attempt describes one revision of a Helm release. By default it is ours, and has succeeded.
type attempt struct {
	run, rollbackTo int
	status          helmrelease.Status
	// settings is YAML that is added to a minimal vsphere.yaml.
	settings           string
	username, template string
	// byHelm is for a revision that plain Helm has written, with the labels of an earlier one.
	byHelm bool
}

const (
	failed  = helmrelease.StatusFailed
	pending = helmrelease.StatusPendingUpgrade
)

func (a attempt) config(t *testing.T) *config.Config {
	t.Helper()

	const minimal = "clusterID: lab\nvcenters: [{server: a, datacenters: [dc], username: %s}]\n"

	return settingsOf(t, fmt.Sprintf(minimal, cmp.Or(a.username, "k8s@vsphere.local"))+a.settings)
}

func (a attempt) revision(t *testing.T, number int) release.Revision {
	t.Helper()

	labelled := number
	if a.byHelm {
		labelled = number - 1
	}

	return release.Revision{Release: &helmrelease.Release{
		Version: number,
		Info:    &helmrelease.Info{Status: cmp.Or(a.status, helmrelease.StatusDeployed)},
		Chart:   &chart.Chart{Templates: []*chart.File{{Data: []byte(a.template)}}},
		Config:  a.config(t).Values(),
		Labels: map[string]string{
			"vsphere-install/revision":    strconv.Itoa(labelled),
			"vsphere-install/run":         strconv.Itoa(a.run),
			"vsphere-install/rollback-to": strconv.Itoa(a.rollbackTo),
		},
	}}
}

// historyOf takes the attempts with the oldest first.
func historyOf(t *testing.T, attempts []attempt) release.History {
	t.Helper()

	var history release.History
	for i, a := range attempts {
		history = append(history, a.revision(t, i+1))
	}

	return history
}
