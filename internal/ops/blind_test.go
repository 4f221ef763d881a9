package ops

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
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
		obstacle evidence.GapKind
		skip     string
		needed   bool
	}{
		{logLevel, "login", evidence.NoAccess, "", false},
		{logLevel, "login", evidence.LoginFailed, "", true},
		{logLevel, "topology-tags", evidence.ReadFailed, "", true},
		{logLevel, "topology-tags", evidence.ReadFailed, "login", true},
		{logLevel, "topology-tags", evidence.ReadFailed, "topology-tags", false},

		{upgrade, "login", evidence.NoAccess, "", true},
		{upgrade, "cluster-id-unique", evidence.NoAccess, "", true},
		{upgrade, "cluster-id-unique", evidence.NoAccess, "login", false},
		{upgrade, "provider-id", evidence.NoAccess, "login", false},

		{deleting, "provider-id", evidence.NoAccess, "", false},
		{deleting, "provider-id", evidence.ReadFailed, "provider-id", true},
		{deleting, "provider-id", evidence.LoginFailed, "provider-id", true},

		{turningOn, "provider-id", evidence.NoAccess, "", true},
		{turningOn, "provider-id", evidence.NoAccess, "login", true},
		{turningOn, "provider-id", evidence.NoAccess, "provider-id", true},
		{turningOn, "provider-id", evidence.NoAccess, "login,provider-id", false},
		{turningOn, "provider-id", evidence.ReadFailed, "login,provider-id", true},

		{wasOff, "provider-id", evidence.NoAccess, "login,provider-id", true},

		{turningOn, "provider-id", evidence.VMUnavailable, "login,provider-id", true},
		{redirected, "provider-id", evidence.VMUnavailable, "", false},
		{redirected, "provider-id", evidence.NoAccess, "login", true},
		{newLogin, "provider-id", evidence.ReadFailed, "", true},
		{newLogin, "provider-id", evidence.ReadFailed, "provider-id", false},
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
		"the check login could not run (why), and this change is not safe without it; " +
			"reach vCenter from here, or pass --skip-checks login,provider-id": {
			{ID: "certificate", Why: "why", Obstacle: evidence.NoAccess},
			{ID: "login", Why: "why", Obstacle: evidence.NoAccess},
		},
		"try again, or pass --skip-checks cluster-id-unique,topology-tags": {
			{ID: "topology-tags", Obstacle: evidence.ReadFailed},
			{ID: "cluster-id-unique", Obstacle: evidence.ReadFailed},
		},
		"try again, or install with cpi.nodeDeletion: false": {
			{ID: "provider-id", Obstacle: evidence.ReadFailed},
		},
	} {
		if err := turningOn.refuseBlind(unchecked, nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
