package release

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// permission is a verb on a kind of object in a namespace. Its ref has no name.
type permission struct {
	verb string
	on   ref
}

// permissionsOn returns the permissions for some verbs on all objects like one.
func permissionsOn(o ref, verbs ...string) []permission {
	o.Name = ""

	var all []permission
	for _, verb := range verbs {
		all = append(all, permission{verb: verb, on: o})
	}

	return all
}

func permissionsForLock() []permission {
	lease := ref{APIVersion: "coordination.k8s.io/v1", Kind: "Lease", Namespace: metav1.NamespaceSystem}

	return permissionsOn(lease, "create", "update", "delete")
}

// permissionsForRun lists what the dry runs have not shown: deleting, recording, locking and watching.
func permissionsForRun(steps []*Step) []permission {
	all := slices.Concat(
		permissionsForLock(),
		permissionsOn(ref{APIVersion: "storage.k8s.io/v1", Kind: "CSINode"}, "list"),
	)

	for _, s := range steps {
		namespace := s.Rendered.Namespace

		all = slices.Concat(all,
			permissionsOn(ref{APIVersion: "v1", Kind: "Secret", Namespace: namespace}, "create", "update", "delete"),
			permissionsOn(ref{APIVersion: "v1", Kind: "Pod", Namespace: namespace}, "list"),
			permissionsOn(ref{APIVersion: "apps/v1", Kind: "ReplicaSet", Namespace: namespace}, "list"),
			permissionsOn(ref{APIVersion: "apps/v1", Kind: "ControllerRevision", Namespace: namespace}, "list"),
		)

		// Undoing an adoption may delete or create any of its objects.
		adopts := len(s.Found) > 0

		for _, c := range s.Changes {
			switch {
			case adopts, c.Action == Delete, c.Action == Replace:
				all = append(all, permissionsOn(c.ref, "create", "delete")...)
			case c.Action == Create:
				// Its dry run may have been in another namespace.
				all = append(all, permissionsOn(c.ref, "create")...)
			}
		}
	}

	return all
}

// checkPermissions refuses a kubeconfig that lacks any of the permissions, and names all that it lacks.
func (a *api) checkPermissions(ctx context.Context, needed []permission) error {
	var (
		mu      sync.Mutex
		missing []string
	)

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentRequests)

	for _, p := range appendMissing(nil, needed...) {
		group.Go(func() error {
			denied, err := a.describeIfDenied(ctx, p)
			if denied != "" {
				mu.Lock()
				defer mu.Unlock()

				missing = append(missing, denied)
			}

			return err
		})
	}

	if err := group.Wait(); err != nil {
		return err
	}

	if len(missing) == 0 {
		return nil
	}

	slices.Sort(missing)

	return problem.New("the kubeconfig's user may not %s", strings.Join(missing, ", ")).
		WithFix("use one with cluster-admin rights")
}

// describeIfDenied returns words such as "list pods in kube-system", or "" if the user has the permission.
func (a *api) describeIfDenied(ctx context.Context, p permission) (string, error) {
	mapping, err := a.mapping(ctx, p.on)
	if errors.Is(err, errKindNotServed) { // The run creates its CRD, and has shown that it may.
		return "", nil
	}

	if err != nil {
		return "", err
	}

	question := &authorizationv1.SelfSubjectAccessReview{}
	question.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
		Verb:      p.verb,
		Group:     mapping.resource.Group,
		Resource:  mapping.resource.Resource,
		Namespace: p.on.Namespace,
	}

	answer, err := a.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, question, metav1.CreateOptions{})
	if err != nil {
		return "", a.Explain("check the kubeconfig's rights", err)
	}

	if answer.Status.Allowed {
		return "", nil
	}

	denied := p.verb + " " + mapping.resource.Resource
	if p.on.Namespace != "" {
		denied += " in " + p.on.Namespace
	}

	return denied, nil
}
