package ops

import (
	"context"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/internal/rollout"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Status is what "status" shows.
type Status struct {
	Releases []ReleaseStatus `json:"releases"`
	// Profile is the one that the newest run used.
	Profile profiles.Profile `json:"profile"`
	// UpgradeDue is nil if that could not be told, and Upgrade then says why.
	UpgradeDue *bool    `json:"upgradeDue"`
	Upgrade    []string `json:"upgrade"`
	// Snapshots is nil if the CSI driver is not among the releases.
	Snapshots *evidence.SnapshotReadiness `json:"snapshots,omitempty"`
}

// ReleaseStatus is one driver's part of a Status.
type ReleaseStatus struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Revision  int    `json:"revision"`
	Status    string `json:"status"`
	Version   string `json:"version"`
	Ready     bool   `json:"ready"`
	// Waiting says what keeps it from being ready.
	Waiting   []string         `json:"waiting,omitempty"`
	Workloads []WorkloadStatus `json:"workloads"`
	History   []RevisionStatus `json:"history"`
}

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

// Status reads the releases. cfg, which may be empty, supplies the versions that the user has pinned.
func (in *Installer) Status(ctx context.Context, cfg *config.Config) (*Status, error) {
	c, histories, err := in.inspect(ctx, nil)
	if err != nil {
		return nil, err
	}

	s, newestRun := &Status{UpgradeDue: new(false), Upgrade: []string{}}, 0

	for _, name := range driver.All() {
		last, isOurs := histories[name].Last(release.Revision.Ours)
		if !isOurs {
			continue
		}

		recorded, err := recordedChoice(last, name)
		if err != nil {
			return nil, err
		}

		if last.Run() >= newestRun {
			newestRun, s.Profile = last.Run(), recorded.Profile
		}

		status, err := releaseStatus(ctx, c, name, histories[name])
		if err != nil {
			return nil, err
		}

		s.Releases = append(s.Releases, status)

		in.UI.Working("Asking vCenter for its version")

		upgrade, vsphere := in.upgradeOf(ctx, c, name, recorded, cfg)
		s.addUpgrade(upgrade)

		if name == driver.CSI {
			s.Snapshots = new(c.AskSnapshotReadiness(ctx, vsphere))
		}
	}

	if len(s.Releases) == 0 {
		return nil, whyNoStatus(c)
	}

	s.Profile.Reasons = []profiles.Reason{} // they were not recorded

	return s, nil
}

func whyNoStatus(c *collect.Cluster) error {
	installed := c.Installed.Value
	if len(installed) == 0 {
		return notInstalled()
	}

	return problem.New("the drivers here, such as %s, are not from a release of ours", installed[0].Workloads[0]).
		WithFix("check them with: vsphere-install doctor")
}

func releaseStatus(
	ctx context.Context, c *collect.Cluster, name driver.Name, h release.History,
) (ReleaseStatus, error) {
	last, _ := h.Newest()
	workloads := c.ReleaseWorkloads(name)

	s := ReleaseStatus{
		Name:      last.Name,
		Namespace: last.Namespace,
		Revision:  last.Version,
		Status:    last.Info.Status.String(),
		Version:   c.Driver(name).Version(),
		History:   historyStatus(h),
	}

	expected, err := last.Workloads()
	if err != nil {
		return s, err
	}

	for _, w := range expected {
		live := driver.WithRole(workloads, w.Role)
		if live == nil {
			s.Waiting = append(s.Waiting, w.String()+" does not exist")

			continue
		}

		s.Workloads = append(s.Workloads, WorkloadStatus{Name: live.String(), Ready: live.Ready, Desired: live.Desired})
	}

	if len(workloads) > 0 {
		observed, err := rollout.Observe(ctx, c.Client, workloads)
		if err != nil {
			return s, err
		}

		s.Waiting = slices.Concat(s.Waiting, observed.Waiting, observed.HeldUp)
		for _, workload := range observed.Unverified {
			s.Waiting = append(s.Waiting, "no Ready node can run "+workload)
		}
	}

	s.Ready = len(s.Waiting) == 0

	return s, nil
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
