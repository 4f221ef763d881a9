package render

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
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

// applyAll returns the objects after the patches. It applies them in place where it can.
func applyAll(patches []Patch, objects Objects) (Objects, error) {
	endTurn := takeTurn()
	defer endTurn()

	patched, err := applyEach(patches, objects, Patch.applyQuickly)
	if err == nil && passABuild(changedAmong(patched, objects)) {
		return patched, nil
	}

	// A build also finds some malformed objects. So only one for each patch can tell which of them is at fault.
	return applyEach(patches, objects, Patch.build)
}

// method is a way to apply a patch. It may change the objects that it is given.
type method func(Patch, resmap.ResMap) (resmap.ResMap, error)

// applyEach applies one patch at a time, so that an error can name its patch.
func applyEach(patches []Patch, objects Objects, apply method) (Objects, error) {
	resources, err := resourcesOf(objects)
	if err != nil {
		return nil, err
	}

	room := sizeOf(resources) + maxGrowth
	for i, patch := range patches {
		room += growthPerByte * len(patch.Patch)

		resources, err = patch.applyWithin(room, resources, apply)
		if err != nil {
			failure := problem.Of(err)

			return nil, refusal(fmt.Sprintf("patches[%d]", i), oneLine(failure.Cause), oneLine(failure.Fix))
		}
	}

	return objectsOf(resources)
}

// applyQuickly uses a build only for a patch that cannot be applied in place.
func (p Patch) applyQuickly(objects resmap.ResMap) (resmap.ResMap, error) {
	if err := p.applyInPlace(objects); err != nil {
		return p.build(objects)
	}

	return objects, nil
}

// changedAmong returns the patched objects that are not among the originals.
func changedAmong(patched, originals Objects) Objects {
	return slices.DeleteFunc(slices.Clone(patched), func(o Object) bool {
		return slices.ContainsFunc(originals, func(original Object) bool {
			return o.String() == original.String() && reflect.DeepEqual(o.Object, original.Object)
		})
	})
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
