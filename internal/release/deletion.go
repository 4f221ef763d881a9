package release

import (
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/render"
)

// resourcePolicyAnnotation is "keep" on an object that the user has asked Helm never to delete.
const resourcePolicyAnnotation = "helm.sh/resource-policy"

// isProtectedKind reports whether objects of a kind are never deleted, whatever a release record lists.
func isProtectedKind(kind string) bool {
	switch kind {
	case "Namespace", "Node", "PersistentVolume", "PersistentVolumeClaim", "CustomResourceDefinition":
		return true
	default:
		return false
	}
}

// hasKeepPolicy reports whether the user has asked Helm never to delete an object. That does not hold for a driver's
// workload, whose removal is what an adoption or an uninstall is for.
func hasKeepPolicy(o render.Object) bool {
	policy := strings.ToLower(strings.TrimSpace(o.GetAnnotations()[resourcePolicyAnnotation]))

	return policy == "keep" && !refOf(o).isWorkload()
}

// keepPolicyNote tells of an object that stays because of hasKeepPolicy.
func keepPolicyNote(o ref) string {
	return o.String() + " stays, because it has " + resourcePolicyAnnotation + ": keep"
}

// refuseHeldByFinalizers stops at an object that is on its way out, or that would be if we tried to replace it. Until
// its finalizers let it go, it can be neither repaired nor created again, and afterwards it is simply missing.
func refuseHeldByFinalizers(changes []Change) error {
	for _, c := range changes {
		if !exists(c.live) || c.Action == Delete {
			continue
		}

		finalizers := strings.Join(c.live.GetFinalizers(), ", ")

		switch {
		case c.live.GetDeletionTimestamp() != nil:
			return problem.New("%s is being deleted, and waits only for its finalizers (%s)", c.ref, finalizers).
				WithFix("once it is gone, run this again, which creates it anew")
		case c.Action == Replace && finalizers != "":
			return problem.New("%s must be replaced, since an immutable field changes, "+
				"but its finalizers (%s) would hold that up halfway", c.ref, finalizers).
				WithFix("remove them, or undo the change")
		}
	}

	return nil
}

// refuseTerminating stops at a namespace that is being deleted.
func refuseTerminating(namespace render.Object) error {
	if namespace.GetDeletionTimestamp() == nil {
		return nil
	}

	return problem.New("the namespace %s is Terminating, and all in it is being deleted", namespace.GetName()).
		WithFix("%s", kube.WaitForNamespace)
}
