package fleet

import (
	"cmp"
	"context"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

// Preview is what an install would do to one member.
type Preview struct {
	Changes []release.Change
	// Alters is also true for a run that was cut off, of which only the record is unfinished.
	Alters bool
	// HandOvers are as in ops.Job.
	HandOvers []string
}

// openForInstall returns the members that "install" and "diff" work on.
func (f Fleet) openForInstall(options ops.Options) ([]*Member, error) {
	members, err := f.open(needs{passwords: true})
	if err != nil {
		return nil, err
	}

	// A new password must reach such clusters too.
	if !options.CredentialsOnly {
		refuseSharedClusterIDs(members, func(m *Member) *config.Config { return m.config })
	}

	return f.choose(members)
}

// Diff compares every member with its cluster. It logs in to no vCenter.
func (f Fleet) Diff(ctx context.Context, options ops.Options) (Report[Preview], error) {
	return f.previewAll(ctx, options, (*ops.Job).Compare)
}

// DryRun is Diff with the checks of an install.
func (f Fleet) DryRun(ctx context.Context, options ops.Options) (Report[Preview], error) {
	return f.previewAll(ctx, options, (*ops.Job).Check)
}

// comparison is Compare or Check of ops.Job.
type comparison func(*ops.Job, context.Context) ([]release.Change, error)

func (f Fleet) previewAll(ctx context.Context, options ops.Options, compare comparison) (Report[Preview], error) {
	members, err := f.openForInstall(options)
	if err != nil {
		return Report[Preview]{}, err
	}

	options.Preview = true

	return f.preview(ctx, members, options, compare), context.Cause(ctx)
}

func (f Fleet) preview(
	ctx context.Context, members []*Member, options ops.Options, compare comparison,
) Report[Preview] {
	v := f.visitor(ctx, members)
	defer v.Close()

	return visit(ctx, v, func(ctx context.Context, m *Member, in *ops.Installer) (*Preview, error) {
		if options.CredentialsOnly {
			m.warnOfSecretsInGit()
		}

		job, err := in.Plan(ctx, m.config, options)
		if err != nil {
			return nil, err
		}

		changes, err := compare(job, ctx)
		if release.IsOfAnotherInstaller(err) && !options.Adopt {
			return nil, ofAnotherInstaller(m, err)
		}

		if err != nil {
			return nil, err
		}

		return &Preview{Changes: changes, Alters: job.Alters(), HandOvers: job.HandOvers()}, nil
	})
}

// ofAnotherInstaller replaces a refusal whose commands name no cluster.
func ofAnotherInstaller(m *Member, refusal error) error {
	return problem.New("it has drivers that install did not put there").
		WithFix("update them as you installed them, or take them over with --adopt --only %s", m.Name).
		Wrapping(refusal)
}

// Rollout is an install on a fleet, of which nothing has been written.
type Rollout struct {
	// Report says what would change.
	Report[Preview]

	// Due are the members to install, in order. StopsAt is the one after them, which has failed already, or nil.
	Due     []*Member
	StopsAt *Member

	fleet   Fleet
	members []*Member
}

// PlanRollout looks at every cluster. A member with bad input, or with another installer's drivers, is left out. Any
// other failure ends the rollout, since the clusters before it may be meant to show a fault first.
func (f Fleet) PlanRollout(ctx context.Context, options ops.Options) (*Rollout, error) {
	members, err := f.openForInstall(options)
	if err != nil {
		return nil, err
	}

	candidates := healthy(members)
	r := &Rollout{Report: f.preview(ctx, members, options, (*ops.Job).Compare), fleet: f, members: members}

	for _, m := range candidates {
		isOfOthers := !options.Adopt && release.IsOfAnotherInstaller(m.Err)

		switch {
		case isOfOthers, isBadInput(m.Err):
		case r.StopsAt != nil:
			m.Err = cmp.Or(m.Err, notStarted(r.StopsAt))
		case m.Err != nil:
			r.StopsAt = m
		default:
			r.Due = append(r.Due, m)
		}
	}

	return r, context.Cause(ctx)
}

// isBadInput reports whether an error blames a key of the settings.
func isBadInput(err error) bool {
	return slices.ContainsFunc(problem.ListOf(err), func(p *problem.Problem) bool { return p.Key != "" })
}

func notStarted(failed *Member) error {
	return problem.New("not started, since the run stops at %s", failed.Name)
}

// Changing names the members that are due, and that the install would change.
func (r *Rollout) Changing() []string {
	var names []string

	for _, o := range r.Clusters {
		if slices.Contains(r.Due, o.Member) && o.Value.Alters {
			names = append(names, o.Name)
		}
	}

	return names
}

// InstallFunc plans, checks and carries out the install of one member, in view of the user.
type InstallFunc func(context.Context, *Member, *ops.Installer, *config.Config) (*ops.Result, error)

// Execute installs one cluster after the other, and stops at the first that fails. Each is planned anew and logs in by
// itself, since its guards must see the site as it is by then.
func (r *Rollout) Execute(ctx context.Context, install InstallFunc) (Report[ops.Result], error) {
	var (
		done   results[ops.Result]
		failed *Member
	)

	work := done.keeping(func(ctx context.Context, m *Member) (*ops.Result, error) {
		in := r.fleet.installer(m, nil)
		result, err := install(ctx, m, in, m.config)

		// An install goes on after a rejection if the check of the login is skipped.
		if err == nil && in.Systems.WasRejected() {
			err = problem.New("it was installed, but vCenter has rejected its login, and more could lock the account").
				WithFix("correct the password")
		}

		return result, cmp.Or(err, refuseToGoOn(result))
	})

	for _, m := range r.Due {
		if failed != nil {
			m.Err = notStarted(failed)

			continue
		}

		m.Warnings = nil // Those of the preview come again.

		m.Err = work(ctx, m)
		if m.Err != nil {
			failed = m
		}
	}

	return done.report(r.members), context.Cause(ctx)
}

// refuseToGoOn ends a rollout after a change that has left a fault. Run again, it changes nothing there, and goes on.
func refuseToGoOn(result *ops.Result) error {
	switch {
	case result == nil:
		return nil
	case result.Verify != nil && !result.Verify.Works:
		return problem.New("it was installed, but storage is not proven to work")
	case result.Changed && result.HasFaults():
		return problem.New("it was installed, and has a fault").WithFix("to go on in spite of that, run this again")
	default:
		return nil
	}
}
