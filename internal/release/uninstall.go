package release

import (
	"context"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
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
func PrepareRemoval(ctx context.Context, cluster *collect.Cluster, drivers []driver.Name) (*Removal, error) {
	histories, err := LoadHistories(cluster)
	if err != nil {
		return nil, err
	}

	r := &Removal{api: newAPI(cluster.Client)}

	interrupted, err := r.api.loadJournal(ctx)
	if err != nil {
		return nil, err
	}

	if interrupted != nil {
		return nil, problem.New("an adoption was interrupted").WithFix("finish it first, with:\n  %s", adoptCommand)
	}

	for _, d := range slices.Backward(drivers) {
		if len(histories[d].ours()) == 0 {
			continue
		}

		if err := r.addDriver(ctx, d, histories[d]); err != nil {
			return nil, err
		}
	}

	if len(r.Changes) == 0 {
		return r, nil
	}

	needed := permissionsForLock()
	for _, change := range r.Changes {
		needed = append(needed, permissionsOn(change.ref, "delete")...)
	}

	return r, r.api.checkPermissions(ctx, needed)
}

// addDriver plans to delete a release's objects. Its records go last, and the newest of them very last, so that an
// interrupted uninstall can go on.
func (r *Removal) addDriver(ctx context.Context, d driver.Name, h History) error {
	if err := refuseChangedByHelm(h); err != nil {
		return err
	}

	objects, err := objectsToUninstall(d, h)
	if err != nil {
		return err
	}

	for _, o := range objects {
		live, err := r.api.get(ctx, o)
		if err != nil {
			return err
		}

		if !exists(live) || !driver.OwnerOf(live).IsOurs(d.ReleaseName()) {
			continue
		}

		if hasKeepPolicy(live) {
			r.Notes = append(r.Notes, keepPolicyNote(o))
		} else {
			r.Changes = append(r.Changes, Change{Action: Delete, ref: o})
		}
	}

	for _, revision := range h {
		r.Changes = append(r.Changes, Change{Action: Delete, ref: revision.record()})
	}

	r.Drivers = append(r.Drivers, d)

	return nil
}

// refuseChangedByHelm stops at a release whose newest revision is not ours.
func refuseChangedByHelm(h History) error {
	newest, found := h.Newest()
	if !found || newest.Ours() {
		return nil
	}

	return problem.New("plain Helm has changed the release %s since vsphere-install's last run", newest.Name).
		WithFix("remove it with:\n  %s", shellCommand("helm", "uninstall", "-n", newest.Namespace, newest.Name))
}

// objectsToUninstall lists what a release has applied, in reverse, and then our credential Secret.
func objectsToUninstall(d driver.Name, h History) ([]ref, error) {
	applied, err := h.appliedObjects()
	if err != nil {
		return nil, err
	}

	var objects []ref
	for _, o := range slices.Backward(applied) {
		objects = appendMissing(objects, refOf(o))
	}

	newest, _ := h.Newest()

	settings, err := newest.Settings(d)
	if err != nil {
		return nil, err
	}

	_, wroteSecret := h.Last(Revision.hasOwnSecret)
	userTookItOver := settings.Section(d).ExistingSecret == d.SecretName()

	if wroteSecret && !userTookItOver {
		objects = append(objects, secretRef(newest.Namespace, d.SecretName()))
	}

	return objects, nil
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
