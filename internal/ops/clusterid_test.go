package ops

import (
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func TestOnlyVCenterKnowsID(t *testing.T) {
	removePVs := func(e *evidence.Evidence) { e.Cluster.PVs.Value = nil }
	giveThePVToAnotherDriver := func(e *evidence.Evidence) { e.Cluster.PVs.Value[0].Spec.CSI.Driver = "example.com" }
	keep := func(ids evidence.KeptIDs) edit {
		return func(e *evidence.Evidence) { e.Cluster.KeptIDs.Value = ids }
	}

	generated := evidence.KeptIDs{Generated: &evidence.GeneratedID{ID: "lab"}}

	for name, c := range map[string]struct {
		edits    []edit
		settings string
		want     bool
	}{
		"PVs, and no trace of their ID": {edits: []edit{removeDrivers}, want: true},
		"a live driver":                 {},
		"a generated ID":                {edits: []edit{removeDrivers, keep(generated)}},
		"a Secret that was left":        {edits: []edit{removeDrivers, keep(evidence.KeptIDs{Left: "lab"})}},
		"a release record":              {edits: []edit{removeDrivers, keep(evidence.KeptIDs{Recorded: "lab"})}},
		"no PVs":                        {edits: []edit{removeDrivers, removePVs}},
		"another driver's PVs":          {edits: []edit{removeDrivers, giveThePVToAnotherDriver}},
		"no CSI driver is rendered":     {edits: []edit{removeDrivers}, settings: "csi: {enabled: false}"},
		"the Secret is the user's":      {edits: []edit{removeDrivers}, settings: "csi: {existingSecret: mine}"},
	} {
		cfg := attempt{settings: c.settings}.config(t)

		if got := onlyVCenterKnowsID(cfg, &beforeInstall(t, c.edits...).Cluster); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestRefuseUnconfirmedID(t *testing.T) {
	const unconfirmed = `vCenter has not confirmed that their cluster ID is "lab"`

	missDisks := func(kind evidence.GapKind) edit {
		return func(e *evidence.Evidence) {
			e.Logins[0].Disks = evidence.Missed[[]evidence.Disk](evidence.NewGap(kind, "no answer"))
		}
	}

	for name, c := range map[string]struct {
		edits []edit
		want  string
	}{
		"vCenter agrees":            {nil, ""},
		"another check fails":       {[]edit{replaceAVM}, ""},
		"the PV has another ID":     {[]edit{registerThePVElsewhere}, "because of the failure above"},
		"the request fails":         {[]edit{missDisks(evidence.ReadFailed)}, unconfirmed},
		"the login fails":           {[]edit{missDisks(evidence.LoginFailed)}, unconfirmed},
		"vCenter cannot be reached": {[]edit{missDisks(evidence.NoAccess)}, unconfirmed},
		"nobody has asked":          {[]edit{missDisks(evidence.NotCollected)}, unconfirmed},
	} {
		t.Run(name, func(t *testing.T) {
			e := beforeInstall(t, c.edits...)
			removeDrivers(e)

			report := doctor.Diagnose(e, nil).Of(doctor.ClusterIDCheck)

			checkRefusal(t, refuseUnconfirmedID(report, "lab"), c.want)
		})
	}
}
