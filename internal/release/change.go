package release

import (
	"context"
	"fmt"
	"maps"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"

	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/render"
)

// Action is what a run does to an object.
type Action string

// The actions.
const (
	None   Action = "none"
	Create Action = "create"
	Update Action = "update"
	// Replace deletes and creates, because a field that changes is immutable.
	Replace Action = "replace"
	Delete  Action = "delete"
)

// Change is what a run does to one object.
type Change struct {
	Action Action
	ref    ref
	// want is what we rendered. live and result are the object before and after, as the server has it.
	want, live, result render.Object
	// dropped matches the labels and annotations to take off the live object. Others' stay.
	dropped func(key string) bool
	// filter hides passwords in the diff.
	filter *redact.Filter
}

// Object names the object.
func (c Change) Object() string { return c.ref.String() }

// compare finds the action by asking the server what it would make of the write. That leaves no noise
// from defaults, and meets every refusal and immutable field before anything is written.
func (a *api) compare(ctx context.Context, c *Change) error {
	c.filter = a.Filter
	err := retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		if c.live, err = a.get(ctx, c.ref); err != nil {
			return err
		}
		if !exists(c.live) {
			c.Action = Create
			c.result, err = a.tryCreate(ctx, c.want, c.want.GetName())
			return err
		}
		c.Action = Update
		c.result, err = a.update(ctx, c.merged(), true)
		if namesImmutableField(err) {
			return a.tryReplace(ctx, c)
		}
		if err == nil && reflect.DeepEqual(essence(c.live).Object, essence(c.result).Object) {
			c.Action = None
		}
		return err
	})
	if kube.IsRefusal(err) {
		return fmt.Errorf("the cluster would refuse %s: %s", c.ref, a.CauseAndFix(err))
	}
	return a.Explain("write "+c.ref.String(), err)
}

// tryCreate is a dry run under a name that is free.
func (a *api) tryCreate(ctx context.Context, want render.Object, name string) (render.Object, error) {
	trial := copyOf(want)
	trial.SetName(name)
	result, err := a.create(ctx, trial, true)
	if apierrors.IsNotFound(err) && trial.GetNamespace() != "" { // this run has yet to create the namespace
		trial.SetName(trialName)
		trial.SetNamespace(metav1.NamespaceSystem)
		result, err = a.create(ctx, trial, true)
	}
	if apierrors.IsNotFound(err) { // or the role that a binding names
		return want, nil
	}
	if err != nil {
		return result, err
	}
	result.SetName(want.GetName())
	result.SetNamespace(want.GetNamespace())
	// A dry run's addresses are not the ones that it will get.
	unstructured.RemoveNestedField(result.Object, "spec", "clusterIP")
	unstructured.RemoveNestedField(result.Object, "spec", "clusterIPs")
	return result, nil
}

// write makes the object equal to what is wanted, whatever state it is in by now.
func (a *api) write(ctx context.Context, c Change) error {
	err := retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		if c.live, err = a.get(ctx, c.ref); err != nil {
			return err
		}
		if !exists(c.live) {
			_, err = a.create(ctx, c.want, false)
			return err
		}
		if c.Action != Replace {
			_, err = a.update(ctx, c.merged(), false)
			return err
		}
		if err = a.remove(ctx, c.ref); err == nil {
			_, err = a.create(ctx, c.fresh(), false)
		}
		return err
	})
	if kube.IsRefusal(err) {
		return &Failure{fmt.Errorf("the cluster refused %s: %s", c.ref, a.CauseAndFix(err))}
	}
	return a.Explain("write "+c.ref.String(), err)
}

// fresh is the wanted object with the labels and annotations that others have put on the live one.
func (c Change) fresh() render.Object {
	o := copyOf(c.want)
	join := func(live, want map[string]string, drops func(key string) bool) map[string]string {
		all := map[string]string{}
		for key, value := range live {
			if !drops(key) {
				all[key] = value
			}
		}
		maps.Copy(all, want)
		return all
	}
	o.SetLabels(join(c.live.GetLabels(), o.GetLabels(), c.dropped))
	o.SetAnnotations(join(c.live.GetAnnotations(), o.GetAnnotations(), c.drops))
	return o
}

// merged replaces the live object whole, so that no container or argument of an old install or of an
// edit survives. Only what the cluster itself assigns is kept.
func (c Change) merged() render.Object {
	o := c.fresh()
	kept := [][]string{
		{"metadata", "resourceVersion"}, {"metadata", "finalizers"}, {"metadata", "ownerReferences"},
		{"spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt"},
		podAnnotation(passwordChangeKey),
	}
	switch o.GetKind() {
	case "Service":
		kept = append(kept, []string{"spec", "clusterIP"}, []string{"spec", "clusterIPs"}, []string{"spec", "ipFamilies"}, []string{"spec", "ipFamilyPolicy"})
	case "ServiceAccount":
		kept = append(kept, []string{"secrets"}, []string{"imagePullSecrets"})
	}
	for _, path := range kept {
		_, set, _ := unstructured.NestedFieldNoCopy(o.Object, path...)
		if value, found, _ := unstructured.NestedFieldNoCopy(c.live.Object, path...); found && !set {
			_ = unstructured.SetNestedField(o.Object, value, path...) // fails only where the server will too
		}
	}
	return o
}

// essence is an object without what changes by itself.
func essence(o render.Object) render.Object {
	o = copyOf(o)
	delete(o.Object, "status")
	for _, field := range []string{"managedFields", "resourceVersion", "generation", "uid", "creationTimestamp", "selfLink"} {
		unstructured.RemoveNestedField(o.Object, "metadata", field)
	}
	annotations := o.GetAnnotations()
	maps.DeleteFunc(annotations, func(key, _ string) bool { return isCounter(key) })
	if len(annotations) == 0 {
		annotations = nil
	}
	o.SetAnnotations(annotations)
	return o
}

func isCounter(key string) bool {
	return key == "deployment.kubernetes.io/revision" || key == "deprecated.daemonset.template.generation"
}

func copyOf(o render.Object) render.Object { return render.Object{Unstructured: o.DeepCopy()} }

func sameField(a, b render.Object, path ...string) bool {
	inA, _, _ := unstructured.NestedFieldNoCopy(a.Object, path...)
	inB, _, _ := unstructured.NestedFieldNoCopy(b.Object, path...)
	return reflect.DeepEqual(inA, inB)
}
