package ops

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

// failuresIn lists the checks that have failed.
func failuresIn(report doctor.Report) []string {
	var ids []string

	for _, f := range report.Checks {
		if f.Status == doctor.Fail {
			ids = append(ids, f.ID)
		}
	}

	return slices.Compact(ids)
}

func TestRefuseFailures(t *testing.T) {
	const blocked, unskippable = "because of the failure above", "only with cpi.nodeDeletion: false"

	for name, c := range map[string]struct {
		edits        []edit
		skip         string
		deletesNodes bool
		want         string
		shown        []string
	}{
		"a healthy site": {deletesNodes: true},
		"a failure that blocks": {
			edits: []edit{removeDrivers, registerThePVElsewhere},
			want:  blocked,
			shown: []string{doctor.ClusterIDCheck},
		},
		"that failure skipped": {
			edits:        []edit{removeDrivers, registerThePVElsewhere},
			skip:         doctor.ClusterIDCheck,
			deletesNodes: true,
		},
		"another check skipped": {
			edits: []edit{removeDrivers, registerThePVElsewhere},
			skip:  doctor.ProviderIDCheck,
			want:  blocked,
			shown: []string{doctor.ClusterIDCheck},
		},
		"that failure, where the live driver's ID is kept": {
			edits: []edit{registerThePVElsewhere},
			shown: []string{doctor.ClusterIDCheck},
		},
		"a failure that does not block": {
			edits: []edit{disableDiskUUID},
			shown: []string{"disk-uuid"},
		},
		"a check that could not look is no failure": {
			edits:        []edit{failTheSearchForVMs},
			deletesNodes: true,
		},
		"a providerID without a VM": {
			edits:        []edit{replaceAVM},
			deletesNodes: true,
			want:         blocked,
			shown:        []string{doctor.ProviderIDCheck},
		},
		"provider-id skipped, with node deletion": {
			edits:        []edit{replaceAVM},
			skip:         doctor.ProviderIDCheck,
			deletesNodes: true,
			want:         unskippable,
			shown:        []string{doctor.ProviderIDCheck},
		},
		"provider-id skipped, without node deletion": {
			edits: []edit{replaceAVM},
			skip:  doctor.ProviderIDCheck,
		},
	} {
		t.Run(name, func(t *testing.T) {
			all := doctor.Diagnose(beforeInstall(t, c.edits...), nil)
			asked := all.Only(func(f *doctor.Finding) bool { return f.ID != c.skip })

			shown, err := refuseFailures(asked, all, c.deletesNodes)
			checkRefusal(t, err, c.want)

			if got := failuresIn(shown); !slices.Equal(got, c.shown) {
				t.Errorf("it shows the failures %v, want %v", got, c.shown)
			}
		})
	}
}

func TestProviderIDsHoldOnlyIfTheyWereSeenTo(t *testing.T) {
	forgetProviderIDs := func(e *evidence.Evidence) {
		for i := range e.Cluster.Nodes.Value {
			e.Cluster.Nodes.Value[i].Spec.ProviderID = ""
		}
	}
	failTheListOfNodes := func(e *evidence.Evidence) { e.Cluster.Nodes = evidence.Missed[[]corev1.Node](failedRead()) }
	forgetAll := func(e *evidence.Evidence) { *e = evidence.Evidence{} }

	for name, c := range map[string]struct {
		edits []edit
		want  bool
	}{
		"every providerID has a VM": {nil, true},
		"no node has a providerID":  {[]edit{forgetProviderIDs}, true},
		"one has no VM":             {[]edit{replaceAVM}, false},
		"the VMs were not seen":     {[]edit{failTheSearchForVMs}, false},
		"the nodes were not seen":   {[]edit{failTheListOfNodes}, false},
		"the run has no CPI":        {[]edit{replaceAVM, leaveOutTheCPI}, false},
		"nothing was collected":     {[]edit{forgetAll}, false},
	} {
		e := beforeInstall(t, c.edits...)

		if got := providerIDsHold(e, doctor.Diagnose(e, nil)); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func clusterWithCPI(env ...corev1.EnvVar) *collect.Cluster {
	cpi := &driver.Workload{Role: driver.RoleCPI, Main: corev1.Container{Env: env}}
	installed := []*evidence.Installed{{Driver: driver.CPI, Workloads: []*driver.Workload{cpi}}}

	return &collect.Cluster{Cluster: evidence.Cluster{Installed: evidence.Saw(installed)}}
}

func TestOnlyARepairOfADeletingCPIMaySkipProviderIDs(t *testing.T) {
	var (
		noCPI    = &collect.Cluster{}
		deleting = clusterWithCPI()
		keeping  = clusterWithCPI(corev1.EnvVar{Name: "SKIP_NODE_DELETION", Value: "true"})

		install  = release.Request{}
		adoption = release.Request{Adopt: true}
		rollback = release.Request{RollbackTo: 1}
		newLogin = release.Request{CredentialsOnly: true}
	)

	for name, c := range map[string]struct {
		request  release.Request
		cluster  *collect.Cluster
		required bool
	}{
		"a first install":              {install, noCPI, true},
		"an upgrade":                   {install, deleting, true},
		"an adoption":                  {adoption, deleting, true},
		"a rollback":                   {rollback, deleting, false},
		"a rollback that turns it on":  {rollback, keeping, true},
		"a rollback with the CPI gone": {rollback, noCPI, true},
		"a new login":                  {newLogin, deleting, false},
		"a new login that turns it on": {newLogin, keeping, true},
	} {
		if got := requiresProviderIDs(c.request, c.cluster); got != c.required {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestRefuseStranding(t *testing.T) {
	const refused = "drain them first, or pass --skip-checks placement"

	harmless := []*release.Step{{}, {}}
	stranding := []*release.Step{{}, {Stranded: []string{"worker-1"}}}

	for name, c := range map[string]struct {
		steps []*release.Step
		skip  []string
		want  string
	}{
		"no node loses the plugin": {harmless, nil, ""},
		"one with a volume does":   {stranding, nil, refused},
		"placement is skipped":     {stranding, []string{"placement"}, ""},
		"other checks are skipped": {stranding, []string{"login", "provider-id"}, refused},
	} {
		t.Run(name, func(t *testing.T) { checkRefusal(t, refuseStranding(c.steps, c.skip), c.want) })
	}
}
