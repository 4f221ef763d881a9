package profiles

import (
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

const (
	becauseSet     = "set in the configuration"
	becauseLive    = "the live driver is newer than the table's %s"
	becauseNoImage = "no public registry holds the live driver's %s"
)

// choice is a driver's version and the reason for it.
type choice struct{ version, why string }

// chooseCPI takes the version that the user has set, or else the newer of the table's and the live one.
func (p *Profile) chooseCPI(req Request, minor minorRow) error {
	chosen := choice{version: minor.CPI, why: "upstream pairs CPI " + minor.Minor + " with Kubernetes " + minor.Minor}

	if req.CPI.Set.Version == "" {
		chosen = weighLiveCPI(req, chosen)
	} else {
		if err := p.checkSetCPI(req, minor); err != nil {
			return err
		}

		chosen = choice{version: version.Core(req.CPI.Set.Version), why: becauseSet}
	}

	if !cpiHasImage(chosen.version) {
		if req.OwnCPIImage {
			p.warn("no public registry holds CPI %s; make sure that yours does, or set cpi.version to %s",
				chosen.version, minor.CPI)
		} else {
			p.warn("no public registry holds CPI %s; set images.cpi.repository to your own copy", chosen.version)
		}
	}

	p.CPI.Version = chosen.version
	p.explain("CPI", chosen.version, chosen.why)

	return nil
}

// weighLiveCPI keeps a live CPI that is newer than the table's, if there is an image of it.
func weighLiveCPI(req Request, fromTable choice) choice {
	live := version.Core(req.CPI.Live.Version)

	switch {
	case version.AtLeast(fromTable.version, live):
		return fromTable
	case cpiHasImage(live) || req.OwnCPIImage:
		return choice{version: live, why: fmt.Sprintf(becauseLive, fromTable.version)}
	default:
		return choice{version: fromTable.version, why: fmt.Sprintf(becauseNoImage, live)}
	}
}

// checkSetCPI refuses a version that the user has set if it is too old, and warns about one of another minor.
func (p *Profile) checkSetCPI(req Request, minor minorRow) error {
	set, oldest := req.CPI.Set.Version, table().drivers.CPI[0].Since
	if !version.AtLeast(set, oldest) {
		return problem.New("CPI %s is not supported", set).WithFix("use %s or later", oldest)
	}

	if p.Kubernetes == minor.Minor && version.Minor(set) != minor.Minor {
		p.warn("CPI %s with Kubernetes %s is untested: upstream pairs equal minors", version.Core(set), p.Kubernetes)
	}

	return nil
}

func cpiHasImage(v string) bool {
	return !slices.Contains(table().drivers.CPIWithoutImage, v)
}

// chooseCSI takes the version that the user has set, or else weighs the live one against the table's.
func (p *Profile) chooseCSI(req Request, minor minorRow, vsphere vsphereRow) error {
	chosen := tableCSI(req, minor, vsphere)

	if req.CSI.Set.Version == "" {
		chosen = weighLiveCSI(req, vsphere, chosen)
	} else {
		if err := p.checkSetCSI(req, minor, vsphere); err != nil {
			return err
		}

		chosen = choice{version: version.Core(req.CSI.Set.Version), why: becauseSet}
	}

	lines := table().drivers.CSI

	newest := version.Minor(lines[len(lines)-1].Since)
	if version.Compare(version.Minor(chosen.version), newest) > 0 {
		p.warn("CSI %s is newer than the table, and gets the flags and sidecars of %s", chosen.version, newest)
	}

	p.CSI.Version = chosen.version
	p.explain("CSI", chosen.version, chosen.why)

	return nil
}

// tableCSI returns the newest driver for a Kubernetes minor that starts on vSphere and connects to it.
func tableCSI(req Request, minor minorRow, vsphere vsphereRow) choice {
	switch {
	case !vsphere.starts(minor.CSI):
		return choice{
			version: vsphere.NewestCSI,
			why:     "the newest driver that starts on vSphere " + vsphere.Since.String(),
		}
	case NeedsEMS(minor.CSI) && AvoidsEMS(req.VSphere, req.Handshake):
		return choice{version: EMS().CSI, why: "the newest driver that can connect, since " + req.WhyNoEMS()}
	case minor.Note != "":
		return choice{version: minor.CSI, why: "the nearest driver for Kubernetes " + minor.Minor + ": " + minor.Note}
	default:
		return choice{version: minor.CSI, why: "the newest known driver for Kubernetes " + minor.Minor}
	}
}

// weighLiveCSI keeps a live driver that is newer than the table's, as far as that can work.
func weighLiveCSI(req Request, vsphere vsphereRow, fromTable choice) choice {
	live := version.Core(req.CSI.Live.Version)

	switch {
	case version.AtLeast(fromTable.version, live), !vsphere.starts(live):
		return fromTable
	case req.LiveCSICannotConnect():
		return choice{version: EMS().CSI, why: "the newest driver that can connect, since " + req.WhyNoEMS()}
	case req.LiveSyncer == SyncerOlder && req.SetSyncer == "":
		return choice{
			version: EMS().CSI,
			why:     "the live driver connects only with its older syncer, since " + req.WhyNoEMS(),
		}
	case !csiHasImage(live):
		return choice{version: fromTable.version, why: fmt.Sprintf(becauseNoImage, live)}
	case NeedsEMS(live) && AvoidsEMS(req.VSphere, req.Handshake):
		return choice{version: live, why: "the live driver has it, and has not been seen to refuse vCenter's TLS"}
	default:
		return choice{version: live, why: fmt.Sprintf(becauseLive, fromTable.version)}
	}
}

// checkSetCSI refuses a version that the user has set if it cannot start, and warns about a doubtful one.
func (p *Profile) checkSetCSI(req Request, minor minorRow, vsphere vsphereRow) error {
	set, oldest := req.CSI.Set.Version, table().drivers.CSI[0].Since
	if !version.AtLeast(set, oldest) {
		return problem.New("CSI %s is not supported", set).WithFix("use %s or later", oldest)
	}

	if !vsphere.starts(set) {
		return problem.New("CSI %s exits at start on vSphere %s", set, p.VSphere).
			WithFix("use %s or earlier, or upgrade vSphere", vsphere.NewestCSI)
	}

	if predatesMinor(req, minor, vsphere) {
		p.warn("CSI %s with Kubernetes %s is untested: it predates that version; use %s",
			version.Core(set), p.Kubernetes, tableCSI(req, minor, vsphere).version)
	}

	if !csiHasImage(set) {
		p.warn("no public registry holds CSI %s; set images.driver.repository and images.syncer.repository "+
			"to your own copy", version.Core(set))
	}

	return nil
}

// predatesMinor reports whether the CSI version that the user has set is too old to be tested on a Kubernetes minor.
// Upstream tests a driver on three minors, so one that was outdated three minors ago cannot cover this one.
func predatesMinor(req Request, minor minorRow, vsphere vsphereRow) bool {
	const testedMinors = 3

	minors := table().minors
	position := slices.Index(minors, minor)
	earlier := minors[max(position-testedMinors, 0)]

	currentThen := version.Minor(tableCSI(req, earlier, vsphere).version)
	wasOutdated := !version.AtLeast(req.CSI.Set.Version, currentThen)

	return wasOutdated && vsphere.starts(earlier.CSI)
}

func csiHasImage(v string) bool {
	return !slices.Contains(table().drivers.CSIWithoutImage, version.Core(v))
}

// starts reports whether a CSI driver starts on the vSphere version of the row.
func (r vsphereRow) starts(csiVersion string) bool {
	return r.NewestCSI == "" || version.AtLeast(r.NewestCSI, csiVersion)
}
