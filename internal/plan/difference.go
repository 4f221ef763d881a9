package plan

import (
	"fmt"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Aspect is a part of a driver in which two profiles can differ.
type Aspect int

// The aspects.
const (
	AspectVersion Aspect = iota
	AspectResizer
	AspectSnapshotter
)

// Difference is one way in which a driver changes from one profile to another.
type Difference struct {
	Driver driver.Name
	Aspect Aspect
	// From and To are set for AspectVersion.
	From, To string
	// Gained is for the other aspects. It is false if the feature is lost.
	Gained bool
	Why    string
}

// Differences lists how a driver changes from one profile to another.
func Differences(before, now profiles.Profile, d driver.Name) []Difference {
	var all []Difference

	from, to := before.CPI.Version, now.CPI.Version
	if d == driver.CSI {
		from, to = before.CSI.Version, now.CSI.Version
	}

	if from != to {
		why := reasonFor(now, d.Title())
		all = append(all, Difference{Driver: d, Aspect: AspectVersion, From: from, To: to, Why: why})
	}

	if d != driver.CSI {
		return all
	}

	if before.Features.Resize != now.Features.Resize {
		why := fmt.Sprintf("vSphere was %s and is now %s", before.VSphere, now.VSphere)
		all = append(all, Difference{Driver: d, Aspect: AspectResizer, Gained: now.Features.Resize, Why: why})
	}

	if before.Features.Snapshots != now.Features.Snapshots {
		why := reasonFor(now, "snapshotter")
		all = append(all, Difference{Driver: d, Aspect: AspectSnapshotter, Gained: now.Features.Snapshots, Why: why})
	}

	return all
}

// String says what changes, and why.
func (d Difference) String() string {
	verb := "removed"
	if d.Gained {
		verb = "added"
	}

	switch d.Aspect {
	case AspectResizer:
		return fmt.Sprintf("the resizer and the StorageClasses' expansion are %s (%s)", verb, d.Why)
	case AspectSnapshotter:
		return fmt.Sprintf("the snapshotter is %s (%s)", verb, d.Why)
	default:
		return fmt.Sprintf("%s %s becomes %s (%s)", d.Driver.Title(), d.From, d.To, d.Why)
	}
}
