package release

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// need is a verb on a kind of object.
type need struct {
	verb string
	on   ref
}

func needs(on ref, verbs ...string) (all []need) {
	on.Name = ""
	for _, verb := range verbs {
		all = append(all, need{verb, on})
	}
	return all
}

func lockNeeds() []need {
	return needs(ref{"coordination.k8s.io/v1", "Lease", metav1.NamespaceSystem, ""}, "create", "update", "delete")
}

// checkRights asks for what the dry runs have not shown: deleting, recording, locking and watching.
func (r *Run) checkRights(ctx context.Context) error {
	all := append(lockNeeds(), need{"list", ref{APIVersion: "storage.k8s.io/v1", Kind: "CSINode"}})
	for _, s := range r.Steps {
		namespace := s.Rendered.Namespace
		all = slices.Concat(all, needs(ref{"v1", "Secret", namespace, ""}, "create", "update", "delete"),
			needs(ref{"v1", "Pod", namespace, ""}, "list"), needs(ref{"apps/v1", "ReplicaSet", namespace, ""}, "list"),
			needs(ref{"apps/v1", "ControllerRevision", namespace, ""}, "list"))
		for _, c := range s.Changes {
			if c.Action == Create {
				all = append(all, needs(c.ref, "create")...) // its dry run may have been in another namespace
			}
			if c.Action == Delete || c.Action == Replace || len(s.Found) > 0 {
				all = append(all, needs(c.ref, "create", "delete")...)
			}
		}
	}
	return r.api.require(ctx, all)
}

func (a *api) require(ctx context.Context, all []need) error {
	var mu sync.Mutex
	var missing []string
	asked := map[need]bool{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for _, n := range all {
		if asked[n] {
			continue
		}
		asked[n] = true
		group.Go(func() error {
			resource, _, err := a.mapping(ctx, n.on)
			if err != nil {
				return err
			}
			review, err := a.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
				Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
					Verb: n.verb, Group: resource.Group, Resource: resource.Resource, Namespace: n.on.Namespace,
				}},
			}, metav1.CreateOptions{})
			if err == nil && !review.Status.Allowed {
				mu.Lock()
				defer mu.Unlock()
				missing = append(missing, strings.TrimSuffix(fmt.Sprintf("%s %s in %s", n.verb, resource.Resource, n.on.Namespace), " in "))
			}
			return a.Explain("check the kubeconfig's rights", err)
		})
	}
	if err := group.Wait(); err != nil || len(missing) == 0 {
		return err
	}
	slices.Sort(missing)
	return fmt.Errorf("the kubeconfig's user may not %s; use one with cluster-admin rights", strings.Join(missing, ", "))
}
