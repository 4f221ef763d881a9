package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/gitops"
	"github.com/vsphere-install/vsphere-install/internal/ops"
)

// ErrLoginFailed is behind the error of a member whose credentials vCenter has not accepted. Those of its drivers may
// still be the right ones.
var ErrLoginFailed = errors.New("nothing was changed")

// Rotation gives new credentials to a fleet. Nothing has been contacted yet.
type Rotation struct {
	fleet   Fleet
	members []*Member
}

// PlanRotation reads the members' files and passwords.
func (f Fleet) PlanRotation() (*Rotation, error) {
	members, err := f.openForInstall(ops.Options{CredentialsOnly: true})

	return &Rotation{fleet: f, members: members}, err
}

// Due names the members that have no error so far.
func (r *Rotation) Due() []string { return namesOf(healthy(r.members)) }

// LeftOut names the others.
func (r *Rotation) LeftOut() []string {
	return namesOf(slices.DeleteFunc(slices.Clone(r.members), func(m *Member) bool { return m.Err == nil }))
}

// Execute updates all clusters at once, since each that waited would keep trying the old password and so lock the
// account. They share one login, which is the check of the new password.
func (r *Rotation) Execute(ctx context.Context, install InstallFunc) (Report[ops.Result], error) {
	v := r.fleet.visitor(ctx, r.members)
	defer v.Close()

	v.tour.workers = len(r.members)

	report := visit(ctx, v, func(ctx context.Context, m *Member, in *ops.Installer) (*ops.Result, error) {
		return rotate(ctx, m, in, install)
	})

	return report, context.Cause(ctx)
}

func rotate(ctx context.Context, m *Member, in *ops.Installer, install InstallFunc) (*ops.Result, error) {
	// This comes first, so that no driver is called stale for lacking a password that is wrong.
	if !slices.Contains(in.SkipChecks, doctor.LoginCheck) {
		if err := in.Systems.TryLogins(ctx, m.ballot); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrLoginFailed, err)
		}
	}

	result, err := install(ctx, m, in, m.config)
	if err != nil {
		m.warnOfSecretsInGit()

		return nil, err
	}

	// The result has these, and so they need no warning.
	m.Warnings = slices.DeleteFunc(m.Warnings, func(warning string) bool {
		return slices.Contains(result.Missed, warning) || slices.Contains(result.Reverted, warning)
	})

	switch {
	case !result.Changed:
		m.warnOfSecretsInGit()
	case len(result.Reverted) == 0 && gitops.HoldsSecrets(m.ManifestsDir()):
		result.Reverted = []string{m.ManifestsDir() + " has the Secrets, and its next apply will put the old " +
			"password back; render it again (for sops, with --rotate-secrets), and commit that now"}
	}

	return result, nil
}

// warnOfSecretsInGit is for a run that cannot tell whether the member's manifests have the new password.
func (m *Member) warnOfSecretsInGit() {
	if gitops.HoldsSecrets(m.ManifestsDir()) {
		m.Warnings = append(m.Warnings, "its manifests have the Secrets; make sure that they have this password too")
	}
}
