package upgrade

import (
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// UnknownVersion is that of a driver whose image shows none. It counts as older than any.
const UnknownVersion = "unknown"

// State is the versions of a site at one time. A driver that the site does not have has none.
type State struct {
	Kubernetes string                  `json:"kubernetes"`
	VSphere    profiles.VSphereVersion `json:"vsphere"`
	CPI        string                  `json:"cpi,omitempty"`
	CSI        string                  `json:"csi,omitempty"`
}

// Site is where an upgrade starts.
type Site struct {
	State

	// PinnedCPI and PinnedCSI are the versions that vsphere.yaml sets, if any.
	PinnedCPI, PinnedCSI string
	Handshake            profiles.Handshake
}

// Component is what a step upgrades.
type Component string

// The components.
const (
	Kubernetes Component = "kubernetes"
	VCenter    Component = "vcenter"
	Hosts      Component = "hosts"
	Drivers    Component = "drivers"
)

// Step is one thing to do.
type Step struct {
	Component Component `json:"component"`
	// Action and Why are sentences. Why says what puts the step in its place.
	Action string `json:"action"`
	Why    string `json:"why,omitempty"`
	// How and Commands depend on who has installed the drivers, and so are left to the caller.
	How      string   `json:"how,omitempty"`
	Commands []string `json:"commands,omitempty"`
	// After is the site once the step is done.
	After State `json:"after"`
	// IsBridge is true if the CSI driver gets a version that no profile would choose.
	IsBridge bool `json:"-"`
}

// ObstacleKind says what an obstacle is about.
type ObstacleKind int

// The kinds of obstacle.
const (
	// OutOfRange means that upstream supports no driver that the site can have at some stop.
	OutOfRange ObstacleKind = iota
	// NoConnection means that it does, but that this one's syncer could not connect to vCenter.
	NoConnection
)

// Obstacle is something in the version tables that stands in the way.
type Obstacle struct {
	Kind   ObstacleKind
	Driver driver.Name
	// Cause is a clause, and Fix a sentence.
	Cause, Fix string
	// Blocks is false for one that the upgrade does not make worse, or that does no harm for now.
	Blocks bool
}

// Plan is the way to a target.
type Plan struct {
	From State `json:"from"`
	To   State `json:"to"`
	// Gained and Lost name features.
	Gained []string `json:"gained"`
	Lost   []string `json:"lost"`
	Steps  []Step   `json:"steps"`
	// Blocked is left to the caller, which also knows the hosts and the volumes.
	Blocked bool `json:"blocked"`

	Obstacles []Obstacle `json:"-"`
	// HeldBackFrom is the CSI driver that goes with the target's Kubernetes, if its syncer could not connect here.
	HeldBackFrom string `json:"-"`
}

// New plans the way from a site to a target. vSphere goes first wherever it can, since that only widens the choice of
// drivers.
func New(site Site, target Target) (*Plan, error) {
	goal, err := target.resolve(site.State)
	if err != nil {
		return nil, err
	}

	r := &route{Plan: &Plan{From: site.State, Steps: []Step{}}, now: site.State, handshake: site.Handshake}
	r.weighPins(site, goal)

	for r.now.Kubernetes != goal.Kubernetes || r.now.VSphere != goal.VSphere {
		stop := nextVSphere(r.now.VSphere, goal.VSphere)

		kubernetesIsDone := r.now.Kubernetes == goal.Kubernetes
		vsphereCanGo := stop != r.now.VSphere && supportsKubernetes(stop, r.now.Kubernetes)

		if vsphereCanGo || kubernetesIsDone {
			r.upgradeVSphere(stop)
		} else {
			r.upgradeKubernetes()
		}
	}

	r.To = r.now
	r.Gained, r.Lost = featuresOnlyIn(r.To, r.From), featuresOnlyIn(r.From, r.To)

	return r.Plan, nil
}

// Installs returns the site after each step of the drivers, and at the end.
func (p *Plan) Installs() []State {
	var states []State

	for _, step := range p.Steps {
		if step.Component == Drivers {
			states = append(states, step.After)
		}
	}

	return slices.Compact(append(states, p.To))
}

// Crosses reports whether the plan takes Kubernetes to a minor, from below it.
func (p *Plan) Crosses(minor string) bool {
	return !version.AtLeast(p.From.Kubernetes, minor) && version.AtLeast(p.To.Kubernetes, minor)
}

// Reaching returns the site as Kubernetes arrives at a minor, or else at the end.
func (p *Plan) Reaching(minor string) State {
	for _, step := range p.Steps {
		if step.Component == Kubernetes && version.AtLeast(step.After.Kubernetes, minor) {
			return step.After
		}
	}

	return p.To
}

// nextVSphere returns the first stop on the way to a version.
func nextVSphere(now, goal profiles.VSphereVersion) profiles.VSphereVersion {
	if via := profiles.LimitsOf(goal).UpgradeVia; now.Major < via.Major {
		return via
	}

	return goal
}

func supportsKubernetes(vsphere profiles.VSphereVersion, kubernetes string) bool {
	return version.AtLeast(kubernetes, profiles.LimitsOf(vsphere).OldestKubernetes)
}
