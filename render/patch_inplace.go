package render

import (
	"errors"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"
)

// A kustomize build reads and writes every object, which takes as long as rendering them. Most patches only change
// some fields of a few objects, and for those this file calls the parts of kustomize that a build would call.

// errNeedsBuild is for a patch that does more than that.
var errNeedsBuild = errors.New("the patch needs a kustomize build")

// edit is an object, and its content after a patch.
type edit struct{ original, patched *resource.Resource }

// applyInPlace changes the objects that a patch selects. After an error none has changed, and a build must tell what
// the patch does or what is wrong with it.
func (p Patch) applyInPlace(objects resmap.ResMap) error {
	edits, err := p.edits(objects)
	if err != nil {
		return err
	}

	for _, e := range edits {
		if !e.changesOnlyFields() {
			return errNeedsBuild
		}
	}

	for _, e := range edits {
		// As in a build, this also turns each annotation into text.
		e.patched.RemoveBuildAnnotations()
		e.original.SetYNode(e.patched.YNode())
	}

	return nil
}

func (p Patch) edits(objects resmap.ResMap) ([]edit, error) {
	text := strings.TrimSpace(p.Patch)

	// A strategic merge patch has the form of an object. Any other text is tried as a JSON patch.
	merges, err := resourceFactory().SliceFromBytes([]byte(text))
	isJSONPatch := err != nil

	switch {
	case p.Target == nil && len(merges) == 1:
		return mergeIntoNamed(objects, merges[0])
	case p.Target == nil:
		return nil, errNeedsBuild
	}

	selected, err := objects.Select(*p.Target.selector())

	switch {
	case err != nil:
		return nil, err
	case len(selected) > 0 && isJSONPatch:
		return applyOperations(selected, text)
	case len(selected) > 0 && len(merges) == 1:
		return mergeIntoEach(selected, merges[0])
	default:
		return nil, errNeedsBuild
	}
}

// mergeIntoNamed applies a strategic merge patch to the object that it names.
func mergeIntoNamed(objects resmap.ResMap, patch *resource.Resource) ([]edit, error) {
	original, err := objects.GetById(patch.OrgId())
	if err != nil {
		return nil, err
	}

	patched := original.DeepCopy()

	return []edit{{original: original, patched: patched}}, patched.ApplySmPatch(patch)
}

// mergeIntoEach applies a strategic merge patch to some objects, whatever it names.
func mergeIntoEach(selected []*resource.Resource, patch *resource.Resource) ([]edit, error) {
	var edits []edit

	for _, original := range selected {
		patched := original.DeepCopy()

		alone := resmap.NewFactory(resourceFactory()).FromResource(patched)
		if err := alone.ApplySmPatch(resource.MakeIdSet(alone.Resources()), patch); err != nil {
			return nil, err
		}

		edits = append(edits, edit{original: original, patched: patched})
	}

	return edits, nil
}

// applyOperations applies a JSON patch with the library that kustomize uses, without its two trips through YAML text.
func applyOperations(selected []*resource.Resource, text string) ([]edit, error) {
	operations, err := decodeOperations(text)
	if err != nil {
		return nil, err
	}

	var edits []edit

	for _, original := range selected {
		before, err := jsonOf(original)
		if err != nil {
			return nil, err
		}

		after, err := operations.Apply(before)
		if err != nil {
			return nil, err
		}

		patched := newObject()
		if err := utiljson.Unmarshal(after, &patched.Object); err != nil {
			return nil, err
		}

		edits = append(edits, edit{original: original, patched: resourceOf(patched)})
	}

	return edits, nil
}

// decodeOperations reads a JSON patch as kustomize does, which takes a text that starts with a bracket for JSON.
func decodeOperations(text string) (jsonpatch.Patch, error) {
	if strings.HasPrefix(text, "[") {
		return jsonpatch.DecodePatch([]byte(text))
	}

	converted, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return nil, err
	}

	return jsonpatch.DecodePatch(converted)
}

// changesOnlyFields is false for what a build would act on: it drops a deleted object, follows a renamed one in the
// others' references, and obeys annotations of its own.
func (e edit) changesOnlyFields() bool {
	if e.patched.IsNilOrEmpty() || e.patched.CurId() != e.original.CurId() {
		return false
	}

	for key := range e.patched.GetAnnotations() {
		if strings.Contains(key, "config.kubernetes.io/") || strings.Contains(key, "config.k8s.io/") {
			return false
		}
	}

	_, invalid := e.patched.GetValidatedMetadata()
	hasEmptyItem, _ := e.patched.HasNilEntryInList()

	return invalid == nil && !hasEmptyItem && !hasDoubtfulValue(e.patched.YNode())
}

// hasDoubtfulValue reports whether the type of some value would depend on how a build writes it as text.
func hasDoubtfulValue(node *kyaml.Node) bool {
	if node.Kind != kyaml.ScalarNode {
		return slices.ContainsFunc(node.Content, hasDoubtfulValue)
	}

	switch node.ShortTag() {
	case kyaml.NodeTagString:
		return false
	case kyaml.NodeTagInt, kyaml.NodeTagFloat, kyaml.NodeTagBool, kyaml.NodeTagNull:
		// A merge gives a new value the quotes of the old one.
		isQuoted := node.Style != 0

		return isQuoted || node.Value == ""
	default:
		return true
	}
}
