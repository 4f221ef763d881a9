package release

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/render"
)

// withOwnerMarks returns a copy with the marks by which Helm knows an object as the release's. A credential Secret is
// ours instead, and outside the release.
func withOwnerMarks(o render.Object, rendered render.Release) render.Object {
	o = copyOf(o)

	mark := func(section, key, value string) {
		_ = unstructured.SetNestedField(o.Object, value, "metadata", section, key)
	}

	if o.GetKind() == "Secret" {
		mark("labels", driver.ManagedByLabel, driver.Tool)

		return o
	}

	mark("labels", driver.ManagedByLabel, "Helm")
	mark("annotations", driver.ReleaseNameAnnotation, rendered.Name)
	mark("annotations", driver.ReleaseNamespaceAnnotation, rendered.Namespace)

	return o
}

// staleKeyMatcher matches the labels and annotations of any chart, and those that our earlier revisions had put on an
// object.
func staleKeyMatcher(earlier render.Objects, target ref) func(key string) bool {
	ours := map[string]string{}

	for _, o := range earlier {
		if refOf(o) == target {
			maps.Copy(ours, o.GetLabels())
			maps.Copy(ours, o.GetAnnotations())
		}
	}

	return func(key string) bool {
		_, wasOurs := ours[key]

		return wasOurs || isChartKey(key)
	}
}

// isChartKey reports whether a label or an annotation is one that charts set. The keep policy is the user's.
func isChartKey(key string) bool {
	return key != resourcePolicyAnnotation && hasAnyPrefix(key, "meta.helm.sh/", "helm.sh/", "app.kubernetes.io/")
}

// holdsObjectCopy reports whether an annotation is one in which a tool keeps a copy of the whole object, with any
// password that it had then.
func holdsObjectCopy(key string) bool {
	return hasAnyPrefix(key,
		corev1.LastAppliedConfigAnnotation,
		"kapp.k14s.io/original",
		"objectset.rio.cattle.io/applied",
		"banzaicloud.com/last-applied",
	)
}

// mayHoldPassword reports whether an annotation of a credential Secret could be a copy of its data. Any may be, in
// any encoding, unless we know what it is.
func mayHoldPassword(key string) bool {
	return !hasAnyPrefix(key, "vsphere-install/", "meta.helm.sh/", resourcePolicyAnnotation)
}

// dropsAnnotation reports whether an annotation of the live object is taken off it. A Secret loses the annotations of
// others when we take it over or change its data. In between they stay, or else we would fight the tool that adds them.
func (c Change) dropsAnnotation(key string) bool {
	if holdsObjectCopy(key) || c.isStaleKey(key) {
		return true
	}

	if c.ref.Kind != "Secret" || !mayHoldPassword(key) {
		return false
	}

	takesOver := !driver.OwnerOf(c.live).OurCredentials
	changesData := !sameField(c.live, c.want, "data")

	return takesOver || changesData
}

// droppedAnnotationNotes name the annotations that Secrets lose although they may be no copies.
func droppedAnnotationNotes(changes []Change) []string {
	var notes []string

	for _, c := range changes {
		if c.ref.Kind != "Secret" || !exists(c.live) || !exists(c.result) {
			continue
		}

		var lost []string

		for key := range c.live.GetAnnotations() {
			_, stays := c.result.GetAnnotations()[key]
			if !stays && mayHoldPassword(key) && !holdsObjectCopy(key) {
				lost = append(lost, key)
			}
		}

		if len(lost) > 0 {
			slices.Sort(lost)

			notes = append(notes, c.Object()+" loses the annotations "+strings.Join(lost, ", ")+
				", since any may hold a copy of a password; to keep one, set it under patches")
		}
	}

	return notes
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
