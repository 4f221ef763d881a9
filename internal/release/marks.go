package release

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/render"
)

// Helm's marks on an object.
const (
	managedByLabel      = "app.kubernetes.io/managed-by"
	releaseNameKey      = "meta.helm.sh/release-name"
	releaseNamespaceKey = "meta.helm.sh/release-namespace"
	resourcePolicyKey   = "helm.sh/resource-policy"
	helmManager         = "Helm"
)

// owned returns a copy with the marks by which Helm knows an object as the release's. A credential
// Secret is ours instead, and outside the release.
func owned(o render.Object, name, namespace string) render.Object {
	o = copyOf(o)
	mark := func(field, key, value string) {
		_ = unstructured.SetNestedField(o.Object, value, "metadata", field, key)
	}
	if o.GetKind() == "Secret" {
		mark("labels", managedByLabel, fieldManager)
		return o
	}
	mark("labels", managedByLabel, helmManager)
	mark("annotations", releaseNameKey, name)
	mark("annotations", releaseNamespaceKey, namespace)
	return o
}

// droppedKeys matches the marks of any chart, and what our earlier revisions had put on an object.
func droppedKeys(earlier render.Objects, r ref) func(string) bool {
	ours := map[string]string{}
	for _, o := range earlier {
		if refOf(o) == r {
			maps.Copy(ours, o.GetLabels())
			maps.Copy(ours, o.GetAnnotations())
		}
	}

	return func(key string) bool {
		_, wasOurs := ours[key]
		ofAChart := key != resourcePolicyKey && hasAnyPrefix(key, "meta.helm.sh/", "helm.sh/", "app.kubernetes.io/")

		return wasOurs || ofAChart
	}
}

// isKept reports whether the user has asked Helm never to delete an object. That does not hold for a driver's
// workload, whose removal is what an adoption or an uninstall is for.
func isKept(o render.Object) bool {
	policy := strings.ToLower(strings.TrimSpace(o.GetAnnotations()[resourcePolicyKey]))

	return policy == "keep" && !isWorkload(refOf(o))
}

// keptNote is for an object that stays because of isKept.
func keptNote(o ref) string {
	return o.String() + " stays, because it has " + resourcePolicyKey + ": keep"
}

// holdsCopy reports whether an annotation is one in which a tool keeps a copy of the whole object, with any password
// that it had then.
func holdsCopy(key string) bool {
	return hasAnyPrefix(key, corev1.LastAppliedConfigAnnotation, "kapp.k14s.io/original", "objectset.rio.cattle.io/applied",
		"banzaicloud.com/last-applied")
}

// mayHoldPassword reports whether an annotation of a credential Secret could be a copy of its data. Any may be, in
// any encoding, unless we know what it is.
func mayHoldPassword(key string) bool {
	return !hasAnyPrefix(key, "vsphere-install/", "meta.helm.sh/", resourcePolicyKey)
}

// drops reports whether an annotation of the live object is taken off it. A Secret loses the annotations of others
// when we take it over or change its data. In between they stay, or else we would fight the tool that adds them.
func (c Change) drops(key string) bool {
	if holdsCopy(key) || c.dropped(key) {
		return true
	}
	if c.ref.Kind != "Secret" {
		return false
	}

	takesOver := c.live.GetLabels()[managedByLabel] != fieldManager

	return mayHoldPassword(key) && (takesOver || !sameField(c.live, c.want, "data"))
}

// noteDroppedAnnotations names those that a Secret loses although they may be no copies.
func (s *Step) noteDroppedAnnotations() {
	for _, c := range s.Changes {
		if c.ref.Kind != "Secret" || !exists(c.live) || !exists(c.result) {
			continue
		}

		var lost []string
		for key := range c.live.GetAnnotations() {
			if _, stays := c.result.GetAnnotations()[key]; !stays && mayHoldPassword(key) && !holdsCopy(key) {
				lost = append(lost, key)
			}
		}

		if len(lost) > 0 {
			slices.Sort(lost)
			s.Notes = append(s.Notes, c.Object()+" loses the annotations "+strings.Join(lost, ", ")+
				", since any may hold a copy of a password; to keep one, set it under patches")
		}
	}
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
