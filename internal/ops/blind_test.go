package ops

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
)

func TestWhichChecksARunNeeds(t *testing.T) {
	var (
		logLevel   = stakes{}
		upgrade    = stakes{reconnects: true}
		deleting   = stakes{providerIDRequired: true}
		turningOn  = stakes{turnsOnDeletion: true, providerIDRequired: true}
		wasOff     = stakes{turnsOnDeletion: true, deletionWasOff: true, providerIDRequired: true}
		redirected = stakes{reconnects: true, redirectsDeletion: true, providerIDRequired: true}
		newLogin   = stakes{reconnects: true, redirectsDeletion: true}
	)

	for i, c := range []struct {
		stakes   stakes
		id       string
		obstacle doctor.Obstacle
		skip     string
		needed   bool
	}{
		{logLevel, "login", doctor.NoAccess, "", false},
		{logLevel, "login", doctor.LoginFailed, "", true},
		{logLevel, "topology-tags", doctor.ReadFailed, "", true},
		{logLevel, "topology-tags", doctor.ReadFailed, "login", true},
		{logLevel, "topology-tags", doctor.ReadFailed, "topology-tags", false},

		{upgrade, "login", doctor.NoAccess, "", true},
		{upgrade, "cluster-id-unique", doctor.NoAccess, "", true},
		{upgrade, "cluster-id-unique", doctor.NoAccess, "login", false},
		{upgrade, "provider-id", doctor.NoAccess, "login", false},

		{deleting, "provider-id", doctor.NoAccess, "", false},
		{deleting, "provider-id", doctor.ReadFailed, "provider-id", true},
		{deleting, "provider-id", doctor.LoginFailed, "provider-id", true},

		{turningOn, "provider-id", doctor.NoAccess, "", true},
		{turningOn, "provider-id", doctor.NoAccess, "login", true},
		{turningOn, "provider-id", doctor.NoAccess, "provider-id", true},
		{turningOn, "provider-id", doctor.NoAccess, "login,provider-id", false},
		{turningOn, "provider-id", doctor.ReadFailed, "login,provider-id", true},

		{wasOff, "provider-id", doctor.NoAccess, "login,provider-id", true},

		{turningOn, "provider-id", doctor.VMUnavailable, "login,provider-id", true},
		{redirected, "provider-id", doctor.VMUnavailable, "", false},
		{redirected, "provider-id", doctor.NoAccess, "login", true},
		{newLogin, "provider-id", doctor.ReadFailed, "", true},
		{newLogin, "provider-id", doctor.ReadFailed, "provider-id", false},
	} {
		check := doctor.Unchecked{ID: c.id, Obstacle: c.obstacle}
		if got := c.stakes.needs(check, strings.Split(c.skip, ",")); got != c.needed {
			t.Errorf("row %d, %+v: got %v", i, c, got)
		}
	}
}

func TestARefusalAdvisesOnlyWhatWouldWork(t *testing.T) {
	turningOn := stakes{reconnects: true, turnsOnDeletion: true, providerIDRequired: true}

	for want, unchecked := range map[string][]doctor.Unchecked{
		"the check login could not run (why), and this change is not safe without it; reach vCenter from here, or pass --skip-checks login,provider-id": {
			{ID: "certificate", Why: "why", Obstacle: doctor.NoAccess}, {ID: "login", Why: "why", Obstacle: doctor.NoAccess},
		},
		"try again, or pass --skip-checks cluster-id-unique,topology-tags": {{ID: "topology-tags"}, {ID: "cluster-id-unique"}},
		"try again, or install with cpi.nodeDeletion: false":               {{ID: "provider-id"}},
	} {
		if err := turningOn.refuseBlind(unchecked, nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
