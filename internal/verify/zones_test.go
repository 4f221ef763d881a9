package verify

import (
	"errors"
	"slices"
	"testing"

	storagev1 "k8s.io/api/storage/v1"
)

func TestOnlyAZoneThatTheDriverWouldPassOverIsExcused(t *testing.T) {
	// These are the words of CSI 3.1.2 and 3.7.3.
	const (
		noPolicy    = "No compatible datastores found for accessibility requirements"
		noDatastore = "Datastore: ds:///a/ specified in the storage class is not accessible to all nodes in vCenter"
	)

	waits := func(t *trial) { t.class.VolumeBindingMode = new(storagev1.VolumeBindingWaitForFirstConsumer) }

	for name, c := range map[string]struct {
		change func(*trial)
		quoted string
		want   Status
	}{
		"a zonal policy":            {func(*trial) {}, noPolicy, Skipped},
		"a zonal datastore":         {func(*trial) {}, noDatastore, Skipped},
		"another error":             {func(*trial) {}, "The datastore is full.", Fail},
		"a pod chooses the zone":    {waits, noPolicy, Fail},
		"the class names this zone": {func(t *trial) { allowOnly(&t.class, "a") }, noPolicy, Fail},
		"no topology":               {func(t *trial) { t.zone = zone{} }, noPolicy, Fail},
	} {
		tried := trial{zone: zone{labels: map[string]string{zoneKey: "a"}}}
		c.change(&tried)

		if got, _ := errors.AsType[*outcome](tried.excuseZone(failure("x").quoting(c.quoted))); got.status != c.want {
			t.Errorf("%s: got %s", name, got.status)
		}
	}
}

func TestAClassMustSuitSomeZone(t *testing.T) {
	unsuitable := func(class string) *Step {
		return &Step{ID: Provision, Class: class, Status: Skipped, Message: unsuitableZone}
	}

	got := classesFitForNoZone([]*Step{
		unsuitable("zonal"), {ID: Provision, Class: "zonal", Status: Pass},
		unsuitable("nowhere"), unsuitable("nowhere"),
		{ID: Provision, Class: "windows", Status: Skipped},
	})
	if !slices.Equal(got, []string{"nowhere"}) {
		t.Errorf("got %q", got)
	}
}
