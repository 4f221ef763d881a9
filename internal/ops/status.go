package ops

import (
	"context"
	"fmt"
	"time"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/discover"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/plan"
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
	c, histories, err := in.inspect(ctx)
	if err != nil {
		return nil, err
	}
	s := &Status{UpgradeDue: new(false), Upgrade: []string{}}
	newest := 0
	for _, d := range driver.All() {
		last, ok := histories[d].Last(release.Revision.Ours)
		if !ok {
			continue
		}
		p, err := recordedChoice(last, d)
		if err != nil {
			return nil, err
		}
		if last.Run() >= newest {
			newest, s.Profile = last.Run(), p.Profile
		}
		status, err := releaseStatus(ctx, c, d, histories[d])
		if err != nil {
			return nil, err
		}
		s.Releases = append(s.Releases, status)

		in.UI.Working("Asking vCenter for its release")
		s.addUpgrade(in.upgradeOf(ctx, c, d, p, cfg))
	}
	if len(s.Releases) == 0 {
		for _, installed := range c.State.Drivers {
			return nil, fmt.Errorf("the drivers here, such as %s, are not from a release of ours; check them with: vsphere-install doctor", installed.Workloads[0])
		}
		return nil, errNotInstalled
	}
	s.Profile.Reasons = []profiles.Reason{} // they were not recorded
	return s, nil
}

func releaseStatus(ctx context.Context, c discover.Cluster, d driver.Name, h release.History) (ReleaseStatus, error) {
	last, _ := h.Newest()
	installed := c.State.Drivers[d]
	s := ReleaseStatus{Name: last.Name, Namespace: last.Namespace, Revision: last.Version, Status: last.Info.Status.String(), Version: installed.Version()}
	for _, r := range h {
		revision := RevisionStatus{Revision: r.Version, Status: r.Info.Status.String(), Updated: r.Info.LastDeployed.Time.UTC().Truncate(time.Second)}
		if r.Ours() {
			revision.Run = r.Run()
		}
		s.History = append(s.History, revision)
	}
	expected, err := last.Workloads()
	if err != nil {
		return s, err
	}
	for _, w := range expected {
		live := installed.Workload(w.Role)
		if live == nil {
			s.Waiting = append(s.Waiting, w.String()+" does not exist")
			continue
		}
		s.Workloads = append(s.Workloads, WorkloadStatus{live.String(), live.Ready, live.Desired})
	}
	if installed != nil {
		observed, err := rollout.Observe(ctx, c.Client, installed.Workloads)
		if err != nil {
			return s, err
		}
		s.Waiting = append(append(s.Waiting, observed.Waiting...), observed.HeldUp...)
		for _, workload := range observed.Unverified {
			s.Waiting = append(s.Waiting, "no Ready node can run "+workload)
		}
	}
	s.Ready = len(s.Waiting) == 0
	return s, nil
}

// addUpgrade takes in one driver's upgrade. One that is known to be due outweighs a doubt about the other's.
func (s *Status) addUpgrade(upgrade plan.Upgrade) {
	for _, difference := range upgrade.Differences {
		s.UpgradeDue, s.Upgrade = new(true), append(s.Upgrade, difference.String())
	}

	if upgrade.Doubt != nil && !ptr.Deref(s.UpgradeDue, true) {
		s.UpgradeDue, s.Upgrade = nil, []string{upgrade.Doubt.Error()}
	}
}
