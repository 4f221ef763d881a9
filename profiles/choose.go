package profiles

import (
	"cmp"
	"fmt"

	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

// Request describes the systems to choose for.
type Request struct {
	// VSphere is the lowest version among the vCenters.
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
	vsphere, err := vsphereRowFor(req.VSphere)
	if err != nil {
		return Profile{}, err
	}

	minor, err := minorRowFor(req.Kubernetes)
	if err != nil {
		return Profile{}, err
	}

	distribution, err := supportedDistribution(cmp.Or(req.Distribution, distributionOfVersion(req.Kubernetes)))
	if err != nil {
		return Profile{}, err
	}

	p := Profile{VSphere: req.VSphere, Kubernetes: version.Minor(req.Kubernetes), Distribution: distribution.Name}
	if distribution.Name == UnknownDistribution {
		p.explain("distribution", distribution.Name,
			"no known distribution was detected or given, so it is treated like kubeadm")
	}

	if err := p.chooseCPI(req, minor); err != nil {
		return Profile{}, err
	}

	if err := p.chooseCSI(req, minor, vsphere); err != nil {
		return Profile{}, err
	}

	p.chooseFeatures()
	p.CPI.Namespace = p.chooseNamespace("CPI", req.CPI, distribution.CPINamespace, distribution)
	p.CSI.Namespace = p.chooseNamespace("CSI", req.CSI, distribution.CSINamespace, distribution)

	p.warnUntested(minor, vsphere)
	p.warnAboutEMS(req)
	p.Tested = len(p.Warnings) == 0

	return p, nil
}

// Table returns the profiles for kubeadm: a row for each of KubernetesMinors, a column for each of VSphereVersions.
func Table() ([][]Profile, error) {
	var rows [][]Profile

	for _, minor := range KubernetesMinors() {
		var row []Profile

		for _, vsphere := range VSphereVersions() {
			p, err := Choose(Request{VSphere: vsphere, Kubernetes: minor, Distribution: "kubeadm"})
			if err != nil {
				return nil, err
			}

			row = append(row, p)
		}

		rows = append(rows, row)
	}

	return rows, nil
}

// vsphereRowFor returns the row of a vSphere version, and refuses one that is older than the table.
func vsphereRowFor(vsphere VSphereVersion) (vsphereRow, error) {
	rows := table().vsphere.Versions

	row, found := lastSince(rows, func(row vsphereRow) bool { return vsphere.AtLeast(row.Since) })
	if !found {
		return vsphereRow{}, problem.New("vSphere %s is not supported: the drivers need Cloud Native Storage", vsphere).
			WithFix("upgrade vCenter and its hosts to %s or later", rows[0].Since)
	}

	return row, nil
}

// minorRowFor returns the row of a Kubernetes version, and refuses one that is older than the table.
func minorRowFor(kubernetes string) (minorRow, error) {
	if err := version.Kubernetes(kubernetes); err != nil {
		return minorRow{}, err
	}

	rows := table().minors

	row, found := lastSince(rows, func(row minorRow) bool { return version.AtLeast(kubernetes, row.Minor) })
	if !found {
		return minorRow{}, problem.New("the cluster's Kubernetes %s is not supported", version.Minor(kubernetes)).
			WithFix("upgrade it to %s or later", rows[0].Minor)
	}

	return row, nil
}

func (p *Profile) explain(topic, choice, why string) {
	p.Reasons = append(p.Reasons, Reason{Topic: topic, Choice: choice, Why: why})
}

func (p *Profile) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// chooseFeatures turns on what both vSphere and the chosen CSI driver can do.
func (p *Profile) chooseFeatures() {
	since := FeatureMinimums()
	hasSnapshotter := Sidecars(p.CSI.Version)["snapshotter"] != ""

	p.Features = Features{
		Resize:       p.VSphere.AtLeast(since.Resize),
		OnlineResize: p.VSphere.AtLeast(since.OnlineResize),
		FileVolumes:  p.VSphere.AtLeast(since.FileVolumes),
		Snapshots:    p.VSphere.AtLeast(since.Snapshots) && hasSnapshotter,
	}

	switch {
	case p.Features.OnlineResize:
		p.explain("resizer", "on", fmt.Sprintf("vSphere %s can expand volumes, also while they are in use", p.VSphere))
	case p.Features.Resize:
		p.explain("resizer", "on",
			fmt.Sprintf("vSphere %s can expand detached volumes; attached ones need %s", p.VSphere, since.OnlineResize))
	default:
		p.explain("resizer", "off",
			fmt.Sprintf("vSphere %s cannot expand volumes; that needs %s", p.VSphere, since.Resize))
	}

	switch {
	case p.Features.Snapshots:
		p.explain("snapshotter", "on",
			fmt.Sprintf("vSphere %s has volume snapshots; they also need the snapshot controller", p.VSphere))
	case p.VSphere.AtLeast(since.Snapshots):
		p.explain("snapshotter", "off", fmt.Sprintf("CSI %s has no volume snapshots", p.CSI.Version))
	default:
		p.explain("snapshotter", "off", fmt.Sprintf("volume snapshots need vSphere %s", since.Snapshots))
	}
}

// chooseNamespace prefers the user's namespace to the live driver's, and that to the distribution's usual one.
func (p *Profile) chooseNamespace(driver string, req DriverRequest, usual string, distribution Distribution) string {
	chosen, why := usual, "the usual one on "+distribution.Title

	switch {
	case req.Set.Namespace != "":
		chosen, why = req.Set.Namespace, "set by flag or in the configuration"
	case req.Live.Namespace != "" && req.Live.Namespace != usual:
		chosen, why = req.Live.Namespace, "the live driver runs there"
	}

	p.explain(driver+" namespace", chosen, why)

	return chosen
}

// warnUntested warns about versions that are newer than the tables, and about pairs that upstream does not test.
func (p *Profile) warnUntested(minor minorRow, vsphere vsphereRow) {
	newestMajor := table().vsphere.NewestMajor
	if p.VSphere.Major > newestMajor {
		p.warn("vSphere %s is untested: it is newer than the table, so it gets the profile of vSphere %d",
			p.VSphere, newestMajor)
	}

	isInTable := p.Kubernetes == minor.Minor
	if !isInTable {
		p.warn("Kubernetes %s is untested: it is newer than the table, so it gets the drivers of %s",
			p.Kubernetes, minor.Minor)
	}

	hasTablesCSI := version.Minor(p.CSI.Version) == version.Minor(minor.CSI)
	if minor.Untested && isInTable && hasTablesCSI {
		p.warn("CSI %s with Kubernetes %s is untested: %s", p.CSI.Version, p.Kubernetes, minor.Note)
	}

	if vsphere.TestedUpTo != "" && version.Compare(p.Kubernetes, vsphere.TestedUpTo) > 0 {
		p.warn("vSphere %s with Kubernetes %s is untested: CSI %s, the last that starts there, "+
			"is tested up to Kubernetes %s; upgrade vSphere",
			p.VSphere, p.Kubernetes, vsphere.NewestCSI, vsphere.TestedUpTo)
	}

	if vsphere.TestedFrom != "" && version.Compare(p.Kubernetes, vsphere.TestedFrom) < 0 {
		p.warn("vSphere %s with Kubernetes %s is untested: CSI %s predates that version; "+
			"upgrade Kubernetes to %s or later",
			p.VSphere, p.Kubernetes, p.CSI.Version, vsphere.TestedFrom)
	}
}
