package release

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"

	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/render"
)

// dryRunName stands in for a name that is taken, in a dry run.
const dryRunName = "dry-run-of-vsphere-install"

// compare fills in a change's action, live object and result, by asking the server what it would make of the write.
// That leaves no noise from defaults, and meets every refusal and immutable field before anything is written.
func (a *api) compare(ctx context.Context, c *Change) error {
	c.filter = a.Filter

	err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return a.compareOnce(ctx, c) })
	if kube.IsRefusal(err) {
		// The server's error is not wrapped, since it may quote a Secret.
		return a.Refused("the cluster would refuse "+c.ref.String(), err)
	}

	return a.Explain("write "+c.ref.String(), err)
}

func (a *api) compareOnce(ctx context.Context, c *Change) (err error) {
	c.live, err = a.get(ctx, c.ref)
	if err != nil {
		return err
	}

	if !exists(c.live) {
		c.Action = Create
		c.result, err = a.tryCreate(ctx, c.want, c.want.GetName())

		return err
	}

	c.Action = Update
	c.result, err = a.update(ctx, c.forUpdate(), dryRun)

	if isImmutableFieldError(err) {
		c.Action = Replace
		c.result, err = a.tryReplace(ctx, c.forReplace())

		return err
	}

	if err != nil {
		return err
	}

	if reflect.DeepEqual(withoutServerFields(c.live).Object, withoutServerFields(c.result).Object) {
		c.Action = None
	}

	return nil
}

// tryCreate is a dry run under a name that is free. It returns the object as the server would store it.
func (a *api) tryCreate(ctx context.Context, want render.Object, freeName string) (render.Object, error) {
	trial := copyOf(want)
	trial.SetName(freeName)

	result, err := a.create(ctx, trial, dryRun)

	// This run may have yet to create the namespace.
	if apierrors.IsNotFound(err) && trial.GetNamespace() != "" {
		trial.SetName(dryRunName)
		trial.SetNamespace(metav1.NamespaceSystem)

		result, err = a.create(ctx, trial, dryRun)
	}

	// It may also have yet to create the role that a binding names.
	if apierrors.IsNotFound(err) {
		return want, nil
	}

	if err != nil {
		return result, err
	}

	result.SetName(want.GetName())
	result.SetNamespace(want.GetNamespace())

	// A dry run's addresses are not the ones that a Service will get.
	unstructured.RemoveNestedField(result.Object, "spec", "clusterIP")
	unstructured.RemoveNestedField(result.Object, "spec", "clusterIPs")

	return result, nil
}

// tryReplace makes sure that an object can be created again before it is deleted, and returns it as the server would
// store it.
func (a *api) tryReplace(ctx context.Context, want render.Object) (render.Object, error) {
	// A policy may go by the name. The server notices that the name is taken only after admission has agreed.
	_, err := a.create(ctx, want, dryRun)
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return render.Object{}, err
	}

	// The second dry run only fills in the defaults, for the diff.
	result, err := a.tryCreate(ctx, want, dryRunName)
	if kube.DeniedByPolicy(err) {
		return want, nil
	}

	return result, err
}

// isImmutableFieldError reports whether the API server itself has refused an update for a field that cannot change.
// That is the only refusal which deleting the object gets around. An admission policy has the same status code.
func isImmutableFieldError(err error) bool {
	status, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus || !apierrors.IsInvalid(err) || kube.DeniedByPolicy(err) || status.ErrStatus.Details == nil {
		return false
	}

	// The server has no code for this, and these words for it.
	phrases := []string{"field is immutable", "updates to ", "cannot change roleRef", "may not change once set"}

	return slices.ContainsFunc(status.ErrStatus.Details.Causes, func(cause metav1.StatusCause) bool {
		return cause.Field != "" && containsAny(cause.Message, phrases...)
	})
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
