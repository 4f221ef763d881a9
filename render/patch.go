package render

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/resmap"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Patch is an entry of a kustomization's "patches": a strategic merge patch or a JSON patch, as text.
type Patch struct {
	Patch string
	// Target may be nil for a strategic merge patch that names its object.
	Target *Target
}

// Target selects objects as in a kustomization. Name and Namespace are regular expressions.
type Target struct {
	Group, Version, Kind              string
	Name, Namespace                   string
	LabelSelector, AnnotationSelector string
}

// groupMark is the annotation that carries an object's group through kustomize, which takes all objects as one list.
const groupMark = "vsphere-install/group"

// groups are the lists that an Output keeps its objects in: the namespaces, and those of each release.
type groups []*Objects

// patch applies the patches to all objects, in order.
func (o *Output) patch(patches []Patch) error {
	if len(patches) == 0 {
		return nil
	}

	lists := groups{&o.Namespaces}
	for i := range o.Releases {
		lists = append(lists, &o.Releases[i].Objects)
	}
	lists.mark()

	original := o.Objects()
	secretData := withholdSecretData(original)

	patched, err := applyAll(patches, original)
	if err != nil {
		return err
	}

	if err := refuseHarm(original, patched); err != nil {
		return err
	}

	restoreSecretData(patched, secretData)

	return lists.refill(patched)
}

// applyAll applies one patch at a time, so that an error can name its patch.
func applyAll(patches []Patch, objects Objects) (Objects, error) {
	endTurn := takeTurn()
	defer endTurn()

	resources, err := resourcesOf(objects)
	if err != nil {
		return nil, err
	}

	room := sizeOf(resources) + maxGrowth
	for i, patch := range patches {
		room += growthPerByte * len(patch.Patch)

		resources, err = patch.applyWithin(resources, room)
		if err != nil {
			failure := problem.Of(err)

			return nil, refusal(fmt.Sprintf("patches[%d]", i), oneLine(failure.Cause), oneLine(failure.Fix))
		}
	}

	return objectsOf(resources)
}

// apply returns the objects after the patch. It may change the given ones.
func (p Patch) apply(objects resmap.ResMap) (resmap.ResMap, error) {
	if err := p.applyInPlace(objects); err != nil {
		return p.build(objects)
	}

	return objects, nil
}

// oneLine joins the lines of a text. The errors of kustomize have several.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// mark gives each object the groupMark of its list.
func (g groups) mark() {
	for i, group := range g {
		for _, object := range *group {
			annotations := map[string]string{groupMark: strconv.Itoa(i)}
			maps.Copy(annotations, object.GetAnnotations())
			object.SetAnnotations(annotations)
		}
	}
}

// refill empties the lists, and puts each marked object into its own, without the mark.
func (g groups) refill(marked Objects) error {
	for _, group := range g {
		*group = nil
	}

	for _, object := range marked {
		annotations := object.GetAnnotations()

		i, err := strconv.Atoi(annotations[groupMark])
		if err != nil || i < 0 || i >= len(g) {
			cause := fmt.Sprintf("one replaces all annotations of %s", object)

			return refusal("patches", cause, "set single annotations instead")
		}

		delete(annotations, groupMark)

		if len(annotations) == 0 {
			annotations = nil
		}
		object.SetAnnotations(annotations)

		*g[i] = append(*g[i], object)
	}

	return nil
}
