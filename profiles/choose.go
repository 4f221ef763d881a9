package profiles

import (
	"cmp"
	"fmt"

	"github.com/vsphere-install/vsphere-install/internal/version"
)

// Request describes the systems to choose for.
type Request struct {
	// VSphere is the lowest release among the vCenters.
	VSphere Release
	// Kubernetes is the cluster's version, such as "1.34" or "v1.28.14+rke2r1".
	Kubernetes string
	// Distribution defaults from the suffix of Kubernetes.
	Distribution string
	CPI, CSI     DriverRequest

	// Handshake is what the vCenters' TLS has shown, and LiveSyncer what the live CSI driver has.
	Handshake  Handshake
	LiveSyncer SyncerState
	// SetSyncer is the version of the syncer's image, if the user has set it apart from the driver's.
	SetSyncer string
	// OwnCPIImage is true if the CPI comes from the user's registry, which may hold what no public one does.
	OwnCPIImage bool
}

// DriverRequest holds what can beat the table for one driver. Every field is optional.
type DriverRequest struct {
	// Set is what the user asked for, which always wins.
	Set Driver
	// Live is the driver that already runs. Its namespace wins over the table's, and so does its
	// version if that is newer, has an image, and can start and connect.
	Live Driver
}

// Driver is a driver's version, without a "v", and its namespace.
type Driver struct {
	Version   string `json:"version,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// Profile is the result of a choice.
type Profile struct {
	VSphere      Release  `json:"vsphere"`
	Kubernetes   string   `json:"kubernetes"`
	Distribution string   `json:"distribution"`
	CPI          Driver   `json:"cpi"`
	CSI          Driver   `json:"csi"`
	Features     Features `json:"features"`
	// Tested is false for a pair that upstream does not support. Warnings says why.
	Tested   bool     `json:"tested"`
	Reasons  []Reason `json:"reasons"`
	Warnings []string `json:"warnings,omitempty"`
}

// Features lists what the chosen versions can do.
type Features struct {
	Resize       bool `json:"resize"`
	OnlineResize bool `json:"onlineResize"`
	FileVolumes  bool `json:"fileVolumes"`
	Snapshots    bool `json:"snapshots"`
}

// Reason explains one choice.
type Reason struct {
	Topic  string `json:"topic"`
	Choice string `json:"choice"`
	Why    string `json:"why"`
}

// Choose returns the profile for a request, or an error that names what would work.
func Choose(req Request) (Profile, error) {
	t := table()
	release, ok := lastSince(t.vsphere.Releases, func(r releaseRow) bool { return req.VSphere.AtLeast(r.Since) })
	if !ok {
		return Profile{}, fmt.Errorf("vSphere %s is not supported: the drivers need Cloud Native Storage; upgrade vCenter and its hosts to %s or later",
			req.VSphere, t.vsphere.Releases[0].Since)
	}
	if err := version.Kubernetes(req.Kubernetes); err != nil {
		return Profile{}, err
	}
	minor, ok := lastSince(t.minors, func(r minorRow) bool { return version.AtLeast(req.Kubernetes, r.Minor) })
	if !ok {
		return Profile{}, fmt.Errorf("the cluster's Kubernetes %s is not supported; upgrade it to %s or later", version.Minor(req.Kubernetes), t.minors[0].Minor)
	}
	dist, err := FindDistribution(cmp.Or(req.Distribution, distributionOfVersion(req.Kubernetes)))
	if err != nil {
		return Profile{}, err
	}
	if dist.Refusal != "" {
		return Profile{}, fmt.Errorf("%s is not supported: %s", dist.Title, dist.Refusal)
	}

	p := Profile{VSphere: req.VSphere, Kubernetes: version.Minor(req.Kubernetes), Distribution: dist.Name}
	if dist.Name == UnknownDistribution {
		p.explain("distribution", dist.Name, "no known distribution was detected or given, so it is treated like kubeadm")
	}
	if err := p.chooseCPI(req, minor); err != nil {
		return Profile{}, err
	}
	if err := p.chooseCSI(req, minor, release); err != nil {
		return Profile{}, err
	}
	p.chooseFeatures()
	p.CPI.Namespace = p.chooseNamespace("CPI", req.CPI, dist.CPINamespace, dist)
	p.CSI.Namespace = p.chooseNamespace("CSI", req.CSI, dist.CSINamespace, dist)
	p.warnUntested(minor, release)
	p.warnAboutEMS(req)
	p.Tested = len(p.Warnings) == 0
	return p, nil
}

// Table returns the profiles for kubeadm: a row for each of KubernetesMinors, a column for each of Releases.
func Table() ([][]Profile, error) {
	var rows [][]Profile
	for _, minor := range KubernetesMinors() {
		var row []Profile
		for _, release := range VSphereVersions() {
			p, err := Choose(Request{VSphere: release, Kubernetes: minor, Distribution: "kubeadm"})
			if err != nil {
				return nil, err
			}
			row = append(row, p)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (p *Profile) explain(topic, choice, why string) {
	p.Reasons = append(p.Reasons, Reason{topic, choice, why})
}

func (p *Profile) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

func (p *Profile) chooseFeatures() {
	since := FeatureMinimums()
	p.Features = Features{
		Resize:       p.VSphere.AtLeast(since.Resize),
		OnlineResize: p.VSphere.AtLeast(since.OnlineResize),
		FileVolumes:  p.VSphere.AtLeast(since.FileVolumes),
		Snapshots:    p.VSphere.AtLeast(since.Snapshots) && Sidecars(p.CSI.Version)["snapshotter"] != "",
	}
	switch {
	case p.Features.OnlineResize:
		p.explain("resizer", "on", fmt.Sprintf("vSphere %s can grow volumes, also while they are in use", p.VSphere))
	case p.Features.Resize:
		p.explain("resizer", "on", fmt.Sprintf("vSphere %s can grow detached volumes; attached ones need %s", p.VSphere, since.OnlineResize))
	default:
		p.explain("resizer", "off", fmt.Sprintf("vSphere %s cannot grow volumes; that needs %s", p.VSphere, since.Resize))
	}
	switch {
	case p.Features.Snapshots:
		p.explain("snapshotter", "on", fmt.Sprintf("vSphere %s has volume snapshots", p.VSphere))
	case p.VSphere.AtLeast(since.Snapshots):
		p.explain("snapshotter", "off", fmt.Sprintf("CSI %s has no volume snapshots", p.CSI.Version))
	default:
		p.explain("snapshotter", "off", fmt.Sprintf("volume snapshots need vSphere %s", since.Snapshots))
	}
}

func (p *Profile) chooseNamespace(driver string, req DriverRequest, usual string, dist Distribution) string {
	chosen, why := usual, "the usual one on "+dist.Title
	switch {
	case req.Set.Namespace != "":
		chosen, why = req.Set.Namespace, "set by flag or in the configuration"
	case req.Live.Namespace != "" && req.Live.Namespace != usual:
		chosen, why = req.Live.Namespace, "the live driver runs there"
	}
	p.explain(driver+" namespace", chosen, why)
	return chosen
}

func (p *Profile) warnUntested(minor minorRow, release releaseRow) {
	if newest := table().vsphere.NewestMajor; p.VSphere.Major > newest {
		p.warn("vSphere %s is untested: it is newer than the table, so it gets the profile of vSphere %d", p.VSphere, newest)
	}
	if p.Kubernetes != minor.Minor {
		p.warn("Kubernetes %s is untested: it is newer than the table, so it gets the drivers of %s", p.Kubernetes, minor.Minor)
	}
	if minor.Untested && p.Kubernetes == minor.Minor && version.Minor(p.CSI.Version) == version.Minor(minor.CSI) {
		p.warn("CSI %s with Kubernetes %s is untested: %s", p.CSI.Version, p.Kubernetes, minor.Note)
	}
	if release.TestedUpTo != "" && version.Compare(p.Kubernetes, release.TestedUpTo) > 0 {
		p.warn("vSphere %s with Kubernetes %s is untested: CSI %s, the last that starts there, is tested up to Kubernetes %s; upgrade vSphere",
			p.VSphere, p.Kubernetes, release.NewestCSI, release.TestedUpTo)
	}
	if release.TestedFrom != "" && version.Compare(p.Kubernetes, release.TestedFrom) < 0 {
		p.warn("vSphere %s with Kubernetes %s is untested: CSI %s predates that release; upgrade Kubernetes to %s or later",
			p.VSphere, p.Kubernetes, p.CSI.Version, release.TestedFrom)
	}
}
