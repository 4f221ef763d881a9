package setup

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// chooseStorageClasses returns a StorageClass for the storage policy that the user wants, or none.
func (s *Setup) chooseStorageClasses(ctx context.Context, session *vcenter.Session) ([]config.StorageClass, error) {
	policy, err := s.choosePolicy(ctx, session)
	if err != nil || policy == "" {
		return nil, err
	}

	name := cmp.Or(asName(policy), "vsphere-csi")

	return []config.StorageClass{{Name: name, StoragePolicy: policy, Default: s.mayBeDefault(name)}}, nil
}

// choosePolicy returns the name of a storage policy that vCenter has, or "" for none.
func (s *Setup) choosePolicy(ctx context.Context, session *vcenter.Session) (string, error) {
	isGiven := s.StoragePolicy != ""
	if !isGiven && s.Prompter == nil {
		return "", nil
	}

	s.UI.Working("Reading the storage policies")

	policies, err := session.Policies(ctx, nil)
	names := slices.Sorted(maps.Keys(policies))

	switch {
	case err != nil && isGiven:
		return "", err
	case err != nil:
		s.UI.Warn("offering no storage policy: %v", err)

		return "", nil
	case !isGiven:
		return s.askForPolicy(ctx, names)
	case !slices.Contains(names, s.StoragePolicy):
		return "", problem.New("%s has no storage policy %q", s.vc.Server, s.StoragePolicy).
			WithFix("use one of: %s", strings.Join(names, ", "))
	default:
		return s.StoragePolicy, nil
	}
}

func (s *Setup) askForPolicy(ctx context.Context, names []string) (string, error) {
	if len(names) == 0 {
		return "", nil
	}

	s.showMenu("Storage policies", "any shared datastore", names)

	return s.pick(ctx, "policy for the StorageClass", names)
}

var notInAName = regexp.MustCompile(`[^a-z0-9]+`)

// asName turns a text into a name that Kubernetes accepts: "Gold (SSD)" becomes "gold-ssd". It may be empty.
func asName(text string) string {
	return strings.Trim(notInAName.ReplaceAllString(strings.ToLower(text), "-"), "-")
}

// mayBeDefault reports whether the cluster was seen to have no default StorageClass of another name.
func (s *Setup) mayBeDefault(name string) bool {
	if s.cluster == nil {
		return false
	}

	defaults := s.cluster.Facts("").Cluster.DefaultClasses

	return !slices.ContainsFunc(defaults, func(other string) bool { return other != name })
}
