package release

import (
	"context"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// planAdoption adds the old install's leftovers to the step's deletions, and notes how to undo it all.
func (r *Run) planAdoption(ctx context.Context, s *Step, f foreign) error {
	if err := r.refuseLostFeatures(ctx, s); err != nil {
		return err
	}
	if r.adoption == nil {
		r.adoption = &adoption{FormatVersion: formatVersion, Run: r.ID}
	}
	a := r.adoption
	if !a.saved {
		a.namespace = s.Rendered.Namespace // the CSI driver's, if both are adopted, since its Secret is among the copies
	}
	a.Drivers = appendNew(a.Drivers, s.Driver)

	var leftovers []ref
	for _, w := range f.workloads {
		leftovers = append(leftovers, refOfWorkload(w))
	}
	for _, h := range f.releases {
		retired, err := r.retiredWith(ctx, h, s)
		if err != nil {
			return err
		}
		leftovers = append(leftovers, retired...)
		for _, old := range h {
			a.Records = appendNew(a.Records, old.record())
		}
	}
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
			a.Leftovers = appendNew(a.Leftovers, leftover)
		}
	}
	for _, c := range s.Changes {
		a.remember(c)
	}
	r.noteOldSecrets(s)
	return nil
}

// Plain manifests have no record of what is theirs, so a Secret of theirs may serve something else too.
func (r *Run) noteOldSecrets(s *Step) {
	old := r.state.Drivers[s.Driver]
	if old == nil || old.Conf == nil {
		return
	}
	names := []string{old.Source}
	for _, secret := range old.Conf.Secrets {
		names = append(names, ref{"v1", "Secret", secret.Namespace, secret.Name}.String())
	}
	own := ref{"v1", "Secret", s.Rendered.Namespace, s.Settings.Section(s.Driver).ExistingSecret}.String()
	for _, name := range names {
		if strings.HasPrefix(name, "Secret ") && name != own && !slices.ContainsFunc(s.Changes, func(c Change) bool { return c.Object() == name }) {
			s.Notes = appendNew(s.Notes, name+" holds the old install's login, and stays; delete it if nothing else reads it")
		}
	}
}

// adoptionCommitted reports whether an earlier attempt got as far as marking a revision as deployed.
// From then on the old install is not put back.
func (r *Run) adoptionCommitted() bool {
	return slices.ContainsFunc(r.Steps, func(s *Step) bool {
		last, ok := s.history.Newest()
		return r.adoption.saved && r.adoption.covers(s.Driver) && ok && last.Ours() && last.Succeeded() && last.Run() >= r.adoption.Run
	})
}

// finishAdoption drops the old release's records. Uninstalling it would delete what is now ours.
func (r *Run) finishAdoption(ctx context.Context, observer Observer) error {
	if r.adoption == nil {
		return nil
	}
	for _, o := range slices.Concat(r.adoption.Records, r.adoption.Leftovers) {
		if slices.ContainsFunc(r.Steps, func(s *Step) bool {
			return slices.ContainsFunc(s.Changes, func(c Change) bool { return c.ref == o && (c.Action != Delete || isWorkload(o)) })
		}) {
			continue
		}
		if err := r.api.remove(ctx, o); err != nil {
			return err
		}
		observer.Wrote(Change{Action: Delete, ref: o})
	}
	return r.api.remove(ctx, r.adoption.ref())
}

func (a *adoption) covers(d driver.Name) bool { return slices.Contains(a.Drivers, d) }

// retires may be called on nil.
func (a *adoption) retires(o ref) bool { return a != nil && slices.Contains(a.Leftovers, o) }

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
