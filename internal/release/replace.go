package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/kube"
)

// namesImmutableField reports whether the API server itself has refused an update for a field that cannot change.
// That is the only refusal which deleting the object gets around. An admission policy has the same status code.
func namesImmutableField(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsInvalid(err) || kube.DeniedByPolicy(err) || status.ErrStatus.Details == nil {
		return false
	}

	// The server has no code for this, and these words for it.
	phrases := []string{"field is immutable", "updates to ", "cannot change roleRef", "may not change once set"}

	return slices.ContainsFunc(status.ErrStatus.Details.Causes, func(cause metav1.StatusCause) bool {
		says := func(phrase string) bool { return strings.Contains(cause.Message, phrase) }

		return cause.Field != "" && slices.ContainsFunc(phrases, says)
	})
}

// tryReplace makes sure that an object can be created again before it is deleted.
func (a *api) tryReplace(ctx context.Context, c *Change) (err error) {
	c.Action = Replace

	// A policy may go by the name. The server notices that the name is taken only after admission has agreed.
	_, err = a.create(ctx, c.fresh(), true)
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}

	// This one only fills in the defaults, for the diff.
	c.result, err = a.tryCreate(ctx, c.fresh(), trialName)
	if kube.DeniedByPolicy(err) {
		c.result, err = c.fresh(), nil
	}

	return err
}

// refuseUndeletable stops at an object that is on its way out, or that would be if we tried to replace it. Until
// its finalizers let it go, it can be neither repaired nor created again, and afterwards it is simply missing.
func (r *Run) refuseUndeletable(s *Step) error {
	for _, c := range s.Changes {
		ignored := r.credentialsOnly && c.Action == None && c.ref.Kind != "Secret"
		if !exists(c.live) || c.Action == Delete || ignored {
			continue
		}

		finalizers := strings.Join(c.live.GetFinalizers(), ", ")

		switch {
		case c.live.GetDeletionTimestamp() != nil:
			return fmt.Errorf("%s is being deleted, and waits only for its finalizers (%s); "+
				"once it is gone, run this again, which creates it anew", c.ref, finalizers)
		case c.Action == Replace && finalizers != "":
			return fmt.Errorf("%s must be replaced, since an immutable field changes, but its finalizers (%s) would hold "+
				"that up halfway; remove them, or undo the change", c.ref, finalizers)
		}
	}

	return nil
}
