package lab

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
)

// Finalizer is for tests to hold up a deletion with. Reset removes it.
const Finalizer = "example.com/lab"

// resources lists what tests create, owners before what they own.
func resources() (all []schema.GroupVersionResource) {
	for _, name := range strings.Fields(`
		deployments.v1.apps daemonsets.v1.apps replicasets.v1.apps controllerrevisions.v1.apps pods.v1. nodes.v1. namespaces.v1.
		resourcequotas.v1. serviceaccounts.v1. secrets.v1. configmaps.v1. services.v1. events.v1.
		persistentvolumeclaims.v1. persistentvolumes.v1.
		roles.v1.rbac.authorization.k8s.io rolebindings.v1.rbac.authorization.k8s.io
		clusterroles.v1.rbac.authorization.k8s.io clusterrolebindings.v1.rbac.authorization.k8s.io leases.v1.coordination.k8s.io
		storageclasses.v1.storage.k8s.io csidrivers.v1.storage.k8s.io csinodes.v1.storage.k8s.io volumeattachments.v1.storage.k8s.io
		mutatingwebhookconfigurations.v1.admissionregistration.k8s.io customresourcedefinitions.v1.apiextensions.k8s.io`) {
		resource, _ := schema.ParseResourceArg(name)
		all = append(all, *resource)
	}
	return all
}

// Object is an object and the resource that it is of.
type Object struct {
	Resource schema.GroupVersionResource
	*unstructured.Unstructured
}

// Key names the object, as in "secrets/kube-system/name".
func (o Object) Key() string { return o.Resource.Resource + "/" + o.GetNamespace() + "/" + o.GetName() }

// Objects lists all that has been added since the start.
func (c *Cluster) Objects(ctx context.Context) (added []Object, err error) {
	kinds := resources()
	lists := make([]*unstructured.UnstructuredList, len(kinds))
	var group errgroup.Group
	for i, resource := range kinds {
		group.Go(func() (err error) {
			// The API server's own roles are most of the bytes.
			lists[i], err = c.Dynamic.Resource(resource).List(ctx, metav1.ListOptions{LabelSelector: "!kubernetes.io/bootstrapping,!apiserver.kubernetes.io/identity"})
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, list := range lists {
		for j := range list.Items {
			o := Object{kinds[i], &list.Items[j]}
			builtIn := o.GetNamespace() == "kube-public" || o.GetNamespace() == "kube-node-lease" ||
				c.baseline["namespaces//"+o.GetNamespace()] && strings.HasPrefix(o.GetName(), "default-token-") ||
				o.GetName() == "kubernetes" || o.GetName() == "extension-apiserver-authentication" || strings.HasPrefix(o.GetName(), "kube-apiserver-")
			if !builtIn && !c.baseline[o.Key()] {
				added = append(added, o)
			}
		}
	}
	return added, nil
}

func (c *Cluster) takeBaseline(ctx context.Context) error {
	objects, err := c.Objects(ctx)
	c.baseline = map[string]bool{}
	for _, o := range objects {
		c.baseline[o.Key()] = true
	}
	return err
}

// Reset deletes all that has been added, which is much quicker than starting anew.
func (c *Cluster) Reset(ctx context.Context) error {
	c.Kubelet.RunWith(nil)
	return wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		objects, err := c.Objects(ctx)
		var group errgroup.Group
		group.SetLimit(4)
		for _, o := range objects {
			group.Go(func() error { return c.destroy(ctx, o) })
		}
		return len(objects) == 0, errors.Join(err, group.Wait())
	})
}

func (c *Cluster) destroy(ctx context.Context, o Object) error {
	resource := c.Dynamic.Resource(o.Resource).Namespace(o.GetNamespace())
	if slices.Contains(o.GetFinalizers(), Finalizer) {
		release := []byte(`{"metadata":{"finalizers":null}}`)
		_, _ = resource.Patch(ctx, o.GetName(), types.MergePatchType, release, metav1.PatchOptions{}) // or else the next round
	}

	err := resource.Delete(ctx, o.GetName(), metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
	if o.GetKind() == "Namespace" && o.GetDeletionTimestamp() != nil { // no namespace controller runs
		unstructured.RemoveNestedField(o.Object, "spec", "finalizers")
		_, err = resource.Update(ctx, o.Unstructured, metav1.UpdateOptions{}, "finalize")
	}
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}
