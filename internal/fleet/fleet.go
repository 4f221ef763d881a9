// Package fleet finds the clusters of a fleet, and runs the use cases of package ops on them. A cluster that fails
// keeps its own error, and stops no other.
package fleet

import (
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Fleet is a directory with a subdirectory for each cluster, or else the contexts of a kubeconfig.
type Fleet struct {
	// Dir is empty for all contexts.
	Dir string
	// Only names the members to work on. If it is empty, those are all.
	Only []string
	// Base comes before each cluster's own file, and Settings after it.
	Base     []config.File
	Settings []config.Setting
	Getenv   func(string) string

	// Access names the kubeconfig. Its context is never used.
	Access kube.Access
	// Installer returns a new one for a member. What it reports is of no interest, except for warnings.
	Installer func(*Member, kube.Access) *ops.Installer
	// Progress, if set, is told how far the work has come. The calls never overlap.
	Progress func(done, total int)
}

// needs is what a command cannot do without.
type needs struct {
	// passwords are those of each member's file.
	passwords bool
	// isOffline, if set, tells the members whose cluster is not asked, and which therefore need no context.
	isOffline func(*Member) bool
}

// open returns all members, each with its settings and its access or else with an error. It contacts nothing.
func (f Fleet) open(needed needs) ([]*Member, error) {
	kubeconfig, kubeconfigErr := kube.ReadKubeconfig(f.Access)

	members, err := f.findMembers(kubeconfig, kubeconfigErr)
	if err != nil {
		return nil, err
	}

	// Unlike a directory, a context that is left out has no settings that could be the right ones.
	if f.Dir == "" {
		members, err = f.choose(members)
		if err != nil {
			return nil, err
		}
	}

	var online []*Member

	for _, m := range healthy(members) {
		if needed.isOffline == nil || !needed.isOffline(m) {
			online = append(online, m)
		}
	}

	if len(online) > 0 && kubeconfigErr != nil {
		return nil, kubeconfigErr
	}

	for _, m := range online {
		m.Err = m.findCluster(kubeconfig)
	}

	refuseTwins(healthy(online))

	if needed.passwords {
		for _, m := range healthy(members) {
			m.Err = m.readPasswords(f.Getenv)
		}
	}

	return members, nil
}

// openChosen is open, with the members of Only apart from the others.
func (f Fleet) openChosen(needed needs) (chosen, others []*Member, err error) {
	all, err := f.open(needed)
	if err != nil {
		return nil, nil, err
	}

	chosen, err = f.choose(slices.Clone(all))
	others = slices.DeleteFunc(all, func(m *Member) bool { return slices.Contains(chosen, m) })

	return chosen, others, err
}

func (f Fleet) findMembers(kubeconfig *kube.Kubeconfig, kubeconfigErr error) ([]*Member, error) {
	switch {
	case f.Dir != "":
		return f.loadDirectory()
	case kubeconfigErr != nil:
		return nil, kubeconfigErr
	default:
		return membersOfContexts(kubeconfig)
	}
}

// choose comes after what compares the members with each other, so that Only gets around no guard.
func (f Fleet) choose(members []*Member) ([]*Member, error) {
	if len(f.Only) == 0 {
		return members, nil
	}

	names := namesOf(members)

	for _, name := range f.Only {
		if !slices.Contains(names, name) {
			return nil, problem.New("the fleet has no cluster %q", name).
				WithFix("give --only some of %s", problem.FirstFew(names))
		}
	}

	return slices.DeleteFunc(members, func(m *Member) bool { return !slices.Contains(f.Only, m.Name) }), nil
}

// installer returns a new one for a member. pool may be nil.
func (f Fleet) installer(m *Member, pool *collect.Pool) *ops.Installer {
	in := f.Installer(m, m.access)
	in.Systems.Pool = pool

	return in
}
