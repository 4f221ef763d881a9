package release

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

// Removal is an uninstall that has been compared with the cluster. Nothing has been deleted yet.
type Removal struct {
	// Drivers are those that have a release of ours, and Changes their objects in the order of deletion.
	Drivers []driver.Name
	Changes []Change
	// Notes tell of what stays.
	Notes []string

	api *api
}

// PrepareRemoval finds what our releases of the given drivers have made.
func PrepareRemoval(ctx context.Context, client *kube.Client, state *kube.State, drivers []driver.Name) (*Removal, error) {
	histories, err := LoadHistories(state)
	if err != nil {
		return nil, err
	}
	r := &Removal{api: newAPI(client)}
	if journal, err := r.api.loadAdoption(ctx); err != nil {
		return nil, err
	} else if journal != nil {
		return nil, errors.New("an adoption was interrupted; finish it first, with: vsphere-install install --adopt")
	}
	rights := lockNeeds()
	for _, d := range slices.Backward(drivers) {
		last, ok := histories[d].Newest()
		if !ok || len(histories[d].ours()) == 0 {
			continue
		}
		if !last.Ours() {
			return nil, fmt.Errorf("plain Helm has changed the release %s since our last run; remove it with: helm uninstall -n %s %[1]s", last.Name, last.Namespace)
		}
		r.Drivers = append(r.Drivers, d)
		if err := r.add(ctx, d, histories[d]); err != nil {
			return nil, err
		}
	}
	for _, c := range r.Changes {
		rights = append(rights, needs(c.ref, "delete")...)
	}
	if len(r.Changes) == 0 {
		return r, nil
	}
	return r, r.api.require(ctx, rights)
}

// The records go last, and the newest of them very last, so that an interrupted uninstall can go on.
func (r *Removal) add(ctx context.Context, d driver.Name, h History) error {
	objects, err := h.applied()
	if err != nil {
		return err
	}
	var refs []ref
	for _, o := range slices.Backward(objects) {
		refs = appendNew(refs, refOf(o))
	}
	last, _ := h.Newest()
	settings, err := last.Settings(d)
	if err != nil {
		return err
	}
	if _, made := h.Last(Revision.ownSecret); made && settings.Section(d).ExistingSecret != d.SecretName() { // or else the user has taken it over
		refs = append(refs, ref{"v1", "Secret", h[0].Namespace, d.SecretName()})
	}
	for _, o := range refs {
		live, err := r.api.get(ctx, o)
		if err != nil {
			return err
		}
		switch {
		case !exists(live) || !markedAsOurs(live, d.ReleaseName()):
		case isKept(live):
			r.Notes = append(r.Notes, keptNote(o))
		default:
			r.Changes = append(r.Changes, Change{Action: Delete, ref: o})
		}
	}
	for _, revision := range h {
		r.Changes = append(r.Changes, Change{Action: Delete, ref: revision.record()})
	}
	return nil
}

// Execute deletes the objects. The caller holds the lock.
func (r *Removal) Execute(ctx context.Context, deleted func(Change)) error {
	for _, c := range r.Changes {
		if err := r.api.remove(ctx, c.ref); err != nil {
			return err
		}
		deleted(c)
	}
	return nil
}
