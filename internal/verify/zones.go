package verify

import (
	"errors"
	"slices"
	"strings"
)

// A StorageClass that binds at once and names no zone leaves the zone to the driver. So it works even if its policy or
// its datastore is in only one of them, and a zone that does not suit it is skipped.

const unsuitableZone = "this zone has no datastore for the StorageClass, so the driver would choose another"

// excuseZone turns the failure to provision in such a zone into a skip. It passes any other error through.
func (t trial) excuseZone(err error) error {
	failed, isOutcome := errors.AsType[*outcome](err)

	isLeftToDriver := len(t.zone.labels) > 0 && bindsAtOnce(t.class) && len(t.class.AllowedTopologies) == 0
	if !isOutcome || !isLeftToDriver {
		return err
	}

	// The first is for a storage policy, and the second for a datastore's URL.
	for _, text := range []string{"No compatible datastores found", "in the storage class is not accessible"} {
		if strings.Contains(failed.quoted, text) {
			return skip(unsuitableZone).quoting(failed.quoted)
		}
	}

	return err
}

// classesFitForNoZone names the StorageClasses that got no volume, and no failure either, for lack of such a zone.
func classesFitForNoZone(steps []*Step) []string {
	var classes []string

	for _, step := range steps {
		wasTried := slices.ContainsFunc(steps, func(other *Step) bool {
			return other.Class == step.Class && other.ID == Provision && other.Status != Skipped
		})

		if step.Message == unsuitableZone && !wasTried && !slices.Contains(classes, step.Class) {
			classes = append(classes, step.Class)
		}
	}

	return classes
}
