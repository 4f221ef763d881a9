package release

import (
	"context"
	"slices"
)

// planAdoption adds the old install's leftovers to the step's deletions, and notes in the journal how to undo it all.
func (r *Run) planAdoption(ctx context.Context, s *Step, install foreignInstall) error {
	if err := r.checkLostFeatures(ctx, s); err != nil {
		return err
	}

	if r.adoption == nil {
		r.adoption = &journal{FormatVersion: formatVersion, Run: r.ID}
	}

	r.adoption.addDriver(s.Driver, s.Rendered.Namespace)

	var leftovers []ref
	for _, w := range install.workloads {
		leftovers = append(leftovers, refOfWorkload(w))
	}

	for _, h := range install.releases {
		ofRelease, notes, err := r.findLeftovers(ctx, h)
		if err != nil {
			return err
		}

		leftovers = append(leftovers, ofRelease...)
		s.Notes = appendMissing(s.Notes, notes...)

		for _, revision := range h {
			r.adoption.Records = appendMissing(r.adoption.Records, revision.record())
		}
	}

	if err := r.planLeftoverDeletions(ctx, s, leftovers); err != nil {
		return err
	}

	for _, c := range s.Changes {
		r.adoption.remember(c)
	}

	s.Notes = appendMissing(s.Notes, oldSecretNotes(s, r.liveConfigOf(s.Driver))...)

	return nil
}

func (r *Run) planLeftoverDeletions(ctx context.Context, s *Step, leftovers []ref) error {
	for _, leftover := range leftovers {
		if r.has(leftover) {
			continue
		}

		live, err := r.api.get(ctx, leftover)
		if err != nil {
			return err
		}

		if exists(live) {
			s.Changes = append(s.Changes, Change{Action: Delete, ref: leftover, live: live})
			r.adoption.Leftovers = appendMissing(r.adoption.Leftovers, leftover)
		}
	}

	return nil
}

// oldSecretNotes tell of the Secrets with the old install's login that stay. Plain manifests have no record of what is
// theirs, so a Secret of theirs may serve something else too.
func oldSecretNotes(s *Step, old liveConfig) []string {
	if old.conf == nil {
		return nil
	}

	var secrets []string
	if old.source.Kind == "Secret" {
		secrets = append(secrets, old.source.String())
	}

	for _, secret := range old.loginSecrets() {
		secrets = append(secrets, secret.String())
	}

	var notes []string

	for _, secret := range secrets {
		isPlanned := slices.ContainsFunc(s.Changes, func(c Change) bool { return c.Object() == secret })
		isStillRead := secret == s.existingSecretRef().String()

		if !isPlanned && !isStillRead {
			note := secret + " holds the old install's login, and stays; delete it if nothing else reads it"
			notes = append(notes, note)
		}
	}

	return notes
}

// finishAdoption deletes the old release's records and leftovers, and then the journal. Uninstalling that release would
// delete what has become ours.
func (r *Run) finishAdoption(ctx context.Context, observer Observer) error {
	if r.adoption == nil {
		return nil
	}

	for _, o := range r.adoption.finalDeletions(r.Steps) {
		if err := r.api.remove(ctx, o); err != nil {
			return err
		}

		observer.Wrote(Change{Action: Delete, ref: o})
	}

	return r.api.remove(ctx, r.adoption.ref())
}
