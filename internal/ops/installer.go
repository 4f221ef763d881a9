// Package ops is the use cases. Each puts the steps of one command in order: collect, plan, check, compare, write, wait
// and, after a failure, diagnose and roll back. What it decides about safety is in pure functions.
package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// UI is told what happens.
type UI interface {
	Say(format string, args ...any)
	Warn(format string, args ...any)
	// Working says what is being waited for. The next call of any method replaces it.
	Working(format string, args ...any)
	Profile(profiles.Profile)
	// SameProfile takes the place of Profile if the last run had the same.
	SameProfile(profiles.Profile)
	Findings(doctor.Report)
}

// Installer runs the commands for one cluster.
type Installer struct {
	Systems *collect.Systems
	UI      UI
	// Timeout and Settle are as in rollout.Options.
	Timeout, Settle time.Duration
	SkipChecks      []string
}

// Discover asks for whatever the settings and the given facts leave open. It needs no password.
func (in *Installer) Discover(ctx context.Context, cfg *config.Config, given facts.Facts) (collect.Found, error) {
	in.UI.Working("Asking vCenter and the cluster what they are")

	return in.Systems.Discover(ctx, cfg, given)
}

// LiveSettings completes settings that name no vCenter with what the live drivers have, as far as it decides the
// profile and the images. They have no login.
func (in *Installer) LiveSettings(ctx context.Context, settings *config.Config) (*config.Config, error) {
	in.UI.Working("Reading the cluster")

	c, err := in.Systems.InspectAll(ctx, nil)

	switch {
	case err != nil:
		return nil, err
	case len(c.Installed.Value) == 0:
		return nil, fmt.Errorf("the cluster has %w", ErrNoDriver)
	case len(c.LiveVCenters()) == 0:
		return nil, evidence.NoVCenter().Err()
	}

	cfg := settings.Clone()
	cfg.VCenters = c.LiveVCenters()

	for _, name := range driver.All() {
		section := cfg.Section(name)
		section.Enabled = cmp.Or(section.Enabled, new(c.Driver(name) != nil))
	}

	windows := c.Driver(driver.CSI).Workload(driver.RoleWindows)
	if windows != nil && windows.Desired > 0 {
		cfg.CSI.Windows.Enabled = true
	}

	return cfg, nil
}

func (in *Installer) skips(check string) bool { return slices.Contains(in.SkipChecks, check) }

// inspect reads the cluster and the histories of its releases. configured are the command's own vCenters, if any.
func (in *Installer) inspect(
	ctx context.Context, configured []config.VCenter,
) (*collect.Cluster, release.Histories, error) {
	in.UI.Working("Reading the cluster")

	c, err := in.Systems.InspectAll(ctx, configured)
	if err != nil {
		return nil, nil, err
	}

	histories, err := release.LoadHistories(c)

	return c, histories, err
}

func (in *Installer) locked(ctx context.Context, c *collect.Cluster, write func(context.Context) error) error {
	waiting := func(holder string) {
		in.UI.Say("Another run (%s) has the lock; watching whether it is alive.", holder)
	}

	return release.Locked(ctx, c.Client, c.Records, waiting, write)
}

func notInstalled() error {
	return problem.New("this cluster has no release from vsphere-install").
		WithFix("install with: vsphere-install install")
}

// ErrNoDriver is behind the error of a command that needs a driver, and has seen none.
var ErrNoDriver = errors.New("no vSphere driver")

func noDriver() error {
	return problem.New("this cluster has %w", ErrNoDriver).WithFix("install with: vsphere-install install")
}
