package release

import (
	"maps"
	"slices"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// Run is a request that has been compared with the cluster. Nothing has been written yet.
type Run struct {
	ID    int
	Steps []*Step
	// HandOvers are the steps without which the adoption would be refused. Only a preview has any.
	HandOvers []string

	api     *api
	cluster *collect.Cluster
	// namespaces are those to create, and crds those to create or update.
	namespaces, crds []Change
	rollbackTo       int
	credentialsOnly  bool
	previewsAdoption bool
	// adoption is nil unless the run takes an install over, or finishes doing so.
	adoption *journal
	// lockExists is true if another run holds the lock, or has died with it.
	lockExists bool
}

// Changes lists what the run would change, in order.
func (r *Run) Changes() []Change {
	all := slices.Concat(r.namespaces, r.crds)
	for _, step := range r.Steps {
		all = append(all, step.Changes...)
	}

	return slices.DeleteFunc(all, func(c Change) bool { return c.Action == None })
}

// Needed reports whether the run has anything to write, if only to clear a dead run's lock.
func (r *Run) Needed() bool { return r.Alters() || r.lockExists }

// Alters reports whether the run changes an object or a release.
func (r *Run) Alters() bool {
	return len(r.Changes()) > 0 || r.adoption != nil || slices.ContainsFunc(r.Steps, (*Step).needsRevision)
}

// Previous returns the revision that worked before this run.
func (r *Run) Previous(s *Step) (Revision, bool) { return s.history.AsOf(r.ID - 1) }

// HasWorked reports whether the step's driver was installed before this run, by us or by what it takes over from.
func (r *Run) HasWorked(s *Step) bool {
	_, worked := s.history.Last(Revision.Succeeded)

	return worked || r.adoption.covers(s.Driver)
}

// UnfinishedSince returns when the first attempt since the last revision that worked began, by the cluster's clock.
// It is the zero time if there has been none.
func (r *Run) UnfinishedSince(s *Step) time.Time { return s.history.unfinishedSince(r.cluster.Records) }

// has reports whether any step has an entry for an object.
func (r *Run) has(o ref) bool {
	return slices.ContainsFunc(r.Steps, func(s *Step) bool { return s.has(o) })
}

// liveWorkloads returns the workloads that a driver had before the run.
func (r *Run) liveWorkloads(d driver.Name) []*driver.Workload {
	live := r.cluster.Driver(d)
	if live == nil {
		return nil
	}

	return live.Workloads
}

// liveConfig is the config that a driver had before the run.
type liveConfig struct {
	// source holds it. It is zero for a config that comes from no Secret or ConfigMap.
	source evidence.Object
	// conf is nil if it could not be found.
	conf *driverconf.Conf
}

func (r *Run) liveConfigOf(d driver.Name) liveConfig {
	live := r.cluster.Driver(d)
	if live == nil {
		return liveConfig{}
	}

	return liveConfig{source: live.Config.Value.Source, conf: r.cluster.Configs[d]}
}

// loginSecrets lists the Secrets in which the config looks for logins.
func (c liveConfig) loginSecrets() []ref {
	if c.conf == nil {
		return nil
	}

	var secrets []ref

	for _, server := range slices.Sorted(maps.Keys(c.conf.Secrets)) {
		secret := c.conf.Secrets[server]
		secrets = append(secrets, secretRef(secret.Namespace, secret.Name))
	}

	return secrets
}
