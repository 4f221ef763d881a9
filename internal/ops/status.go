package ops

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/internal/rollout"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Status is what "status" shows.
type Status struct {
	// Releases has an entry for each driver, also for one that is in no Helm release.
	Releases []ReleaseStatus `json:"releases"`
	// Profile is the one that our newest run used. It is nil if this tool has installed no driver here.
	Profile *profiles.Profile `json:"profile,omitempty"`
	// KubeVersion, Distribution and VSphereVersion are today's. The last is empty if it is not known.
	KubeVersion    string `json:"kubeVersion"`
	Distribution   string `json:"distribution"`
	VSphereVersion string `json:"vsphereVersion,omitempty"`
	// UpgradeDue is nil if that could not be told, and Upgrade then says why.
	UpgradeDue *bool    `json:"upgradeDue"`
	Upgrade    []string `json:"upgrade"`
	// Snapshots is nil if there is no CSI driver.
	Snapshots *evidence.SnapshotReadiness `json:"snapshots,omitempty"`

	// Claim is for the checks of a fleet.
	Claim evidence.Claim `json:"-"`
}

// ReleaseStatus is one driver's part of a Status.
type ReleaseStatus struct {
	Driver driver.Name `json:"driver"`
	// Name is that of the Helm release. A driver that has none is named after its main workload, and has no Revision,
	// Status or History.
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// ManagedBy names what applies the driver, and Source its chart or manifests.
	ManagedBy string `json:"managedBy"`
	Source    string `json:"source"`
	Revision  int    `json:"revision"`
	Status    string `json:"status"`
	Version   string `json:"version"`
	Ready     bool   `json:"ready"`
	// Waiting says what keeps it from being ready.
	Waiting   []string         `json:"waiting,omitempty"`
	Workloads []WorkloadStatus `json:"workloads"`
	History   []RevisionStatus `json:"history"`
}

// IsOurs reports whether "install" upgrades the driver.
func (s ReleaseStatus) IsOurs() bool { return s.ManagedBy == driver.Tool }

// WorkloadStatus counts a workload's pods.
type WorkloadStatus struct {
	Name    string `json:"name"`
	Ready   int    `json:"ready"`
	Desired int    `json:"desired"`
}

// RevisionStatus is one revision of a release.
type RevisionStatus struct {
	Revision int       `json:"revision"`
	Run      int       `json:"run,omitempty"`
	Status   string    `json:"status"`
	Updated  time.Time `json:"updated"`
}

// Status describes the drivers, whoever has installed them. cfg, which may be empty, supplies the versions that the
// user has pinned.
func (in *Installer) Status(ctx context.Context, cfg *config.Config) (*Status, error) {
	c, histories, err := in.inspect(ctx, nil)
	if err != nil {
		return nil, err
	}

	r := &statusReader{Installer: in, cluster: c, pins: cfg}
	r.status = &Status{
		KubeVersion:  c.Version(),
		Distribution: c.Distribution.Value,
		UpgradeDue:   new(false),
		Upgrade:      []string{},
		Claim:        c.Claim(),
	}

	for _, name := range driver.All() {
		last, isOurs := histories[name].Last(release.Revision.Ours)

		switch {
		case isOurs:
			err = r.addOurs(ctx, name, histories[name], last)
		case c.Driver(name) != nil:
			err = r.addOthers(ctx, name)
		}

		if err != nil {
			return nil, err
		}
	}

	if len(r.status.Releases) == 0 {
		return nil, noDriver()
	}

	return r.status, nil
}

// statusReader is one call of Status.
type statusReader struct {
	*Installer

	cluster   *collect.Cluster
	pins      *config.Config
	status    *Status
	newestRun int
}

// addOurs adds a driver that this tool has installed. last is our last revision of it.
func (r *statusReader) addOurs(ctx context.Context, name driver.Name, h release.History, last release.Revision) error {
	recorded, err := recordedChoice(last, name)
	if err != nil {
		return err
	}

	if last.Run() >= r.newestRun {
		profile := recorded.Profile
		profile.Reasons = []profiles.Reason{} // they were not recorded
		r.newestRun, r.status.Profile = last.Run(), &profile
	}

	newest, _ := h.Newest()

	expected, err := newest.Workloads()
	if err != nil {
		return err
	}

	s := ReleaseStatus{Driver: name, ManagedBy: driver.Tool, Source: "vsphere-install's chart"}
	s.describeRelease(h)

	r.UI.Working("Asking vCenter for its version")

	return r.add(ctx, s, expected, r.upgradeOfOurs(ctx, name, recorded))
}

// addOthers adds a driver from our manifests, or from another installer.
func (r *statusReader) addOthers(ctx context.Context, name driver.Name) error {
	provenance, err := release.ProvenanceOf(ctx, r.cluster, name)
	if err != nil {
		return err
	}

	installed := r.cluster.Driver(name)
	s := ReleaseStatus{
		Driver:    name,
		Name:      installed.Workloads[0].Name,
		Namespace: installed.Namespace,
		ManagedBy: cmp.Or(provenance.Manager, "manifests"),
		Source:    provenance.Source,
		History:   []RevisionStatus{},
	}

	if len(provenance.History) > 0 {
		s.ManagedBy = cmp.Or(provenance.Manager, "Helm")
		s.describeRelease(provenance.History)
	}

	for _, role := range name.Roles() {
		if role != driver.RoleWindows && installed.Workload(role) == nil {
			s.Waiting = append(s.Waiting, "there is no "+string(role))
		}
	}

	r.UI.Working("Asking vCenter for its version")

	return r.add(ctx, s, r.cluster.ReleaseWorkloads(name), r.upgradeOfOthers(ctx, name))
}

func (s *ReleaseStatus) describeRelease(h release.History) {
	newest, _ := h.Newest()

	s.Name, s.Namespace = newest.Name, newest.Namespace
	s.Revision, s.Status, s.History = newest.Version, newest.Info.Status.String(), historyStatus(h)
}

// add completes a driver's status with what its workloads show.
func (r *statusReader) add(ctx context.Context, s ReleaseStatus, expected []*driver.Workload, due dueUpgrade) error {
	s.Version = r.cluster.Driver(s.Driver).Version()

	if err := s.observe(ctx, r.cluster, expected); err != nil {
		return err
	}

	r.status.Releases = append(r.status.Releases, s)
	r.status.addUpgrade(due.Upgrade)

	if due.isVSphereCurrent {
		r.status.VSphereVersion = due.vsphere.Value.String()
	}

	if s.Driver == driver.CSI {
		r.status.Snapshots = new(r.cluster.AskSnapshotReadiness(ctx, due.vsphere))
	}

	return nil
}

func (s *ReleaseStatus) observe(ctx context.Context, c *collect.Cluster, expected []*driver.Workload) error {
	workloads := c.ReleaseWorkloads(s.Driver)

	for _, w := range expected {
		live := driver.WithRole(workloads, w.Role)
		if live == nil {
			s.Waiting = append(s.Waiting, w.String()+" does not exist")

			continue
		}

		s.Workloads = append(s.Workloads, WorkloadStatus{Name: live.String(), Ready: live.Ready, Desired: live.Desired})
	}

	// Upstream's manifests have a node plugin for Windows, whether or not there is such a node.
	workloads = slices.DeleteFunc(workloads, func(w *driver.Workload) bool {
		return w.Foreign() && w.Role == driver.RoleWindows && w.Desired == 0
	})

	if len(workloads) > 0 {
		observed, err := rollout.Observe(ctx, c.Client, c.Nodes.Value, workloads)
		if err != nil {
			return err
		}

		s.Waiting = slices.Concat(s.Waiting, observed.Waiting, observed.HeldUp)
		for _, workload := range observed.Unverified {
			s.Waiting = append(s.Waiting, "no Ready node can run "+workload)
		}
	}

	s.Ready = len(s.Waiting) == 0

	return nil
}

func historyStatus(h release.History) []RevisionStatus {
	var all []RevisionStatus

	for _, r := range h {
		revision := RevisionStatus{
			Revision: r.Version,
			Status:   r.Info.Status.String(),
			Updated:  r.Info.LastDeployed.Time.UTC().Truncate(time.Second),
		}

		if r.Ours() {
			revision.Run = r.Run()
		}

		all = append(all, revision)
	}

	return all
}

// addUpgrade takes in one driver's upgrade. One that is known to be due outweighs a doubt about the other's.
func (s *Status) addUpgrade(upgrade plan.Upgrade) {
	for _, difference := range upgrade.Differences {
		s.UpgradeDue = new(true)
		s.Upgrade = append(s.Upgrade, difference.String())
	}

	noneSoFar := ptr.Equal(s.UpgradeDue, new(false))
	if upgrade.Doubt != nil && noneSoFar {
		s.UpgradeDue, s.Upgrade = nil, []string{upgrade.Doubt.Error()}
	}
}
