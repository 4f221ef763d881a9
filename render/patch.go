package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/resid"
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

// groupMark carries an object's group through kustomize, which takes all objects as one list.
const groupMark = "vsphere-install/group"

func (o *Output) patch(patches []Patch) error {
	if len(patches) == 0 {
		return nil
	}
	groups := []*Objects{&o.Namespaces}
	for i := range o.Releases {
		groups = append(groups, &o.Releases[i].Objects)
	}
	for i, group := range groups {
		for _, object := range *group {
			annotations := map[string]string{groupMark: strconv.Itoa(i)}
			maps.Copy(annotations, object.GetAnnotations())
			object.SetAnnotations(annotations)
		}
	}
	secretData := withholdSecretData(o.Objects())
	manifest, err := o.Objects().YAML()
	if err != nil {
		return err
	}
	room := len(manifest) + maxGrowth
	for i, p := range patches {
		room += growthPerByte * len(p.Patch)

		manifest, err = p.applyWithin(manifest, room)
		if err != nil {
			return Problems{newProblem(fmt.Sprintf("patches[%d]", i), strings.Join(strings.Fields(err.Error()), " "))}
		}
	}
	patched, err := Parse(manifest)
	if err != nil {
		return err
	}
	if err := refuseHarm(o.Objects(), patched); err != nil {
		return err
	}
	for _, group := range groups {
		*group = nil
	}
	for _, object := range patched {
		annotations := object.GetAnnotations()
		i, err := strconv.Atoi(annotations[groupMark])
		if err != nil || i < 0 || i >= len(groups) {
			return Problems{newProblem("patches", fmt.Sprintf("one replaces all annotations of %s; set single annotations instead", object))}
		}
		if delete(annotations, groupMark); len(annotations) == 0 {
			annotations = nil
		}
		object.SetAnnotations(annotations)
		if data, isSecret := secretData[object.String()]; isSecret {
			_ = unstructured.SetNestedStringMap(object.Object, data, "data") // it is a field of the root
		}
		*groups[i] = append(*groups[i], object)
	}
	return nil
}

// withholdSecretData puts stand-ins in the place of the Secrets' values, and returns the real ones by object. So no
// patch can copy a password elsewhere, and no error of kustomize can quote one.
func withholdSecretData(objects Objects) map[string]map[string]string {
	withheld := map[string]map[string]string{}

	secrets, _ := objects.Split("Secret")
	for _, secret := range secrets {
		data, _, _ := unstructured.NestedStringMap(secret.Object, "data")
		withheld[secret.String()] = data

		for key := range data {
			_ = unstructured.SetNestedField(secret.Object, "withheld", "data", key) // data is a map, since it has keys
		}
	}

	return withheld
}

// refuseHarm keeps patches from taking a driver away, and passwords out of their text.
func refuseHarm(before, after Objects) error {
	for _, was := range before {
		i := slices.IndexFunc(after, func(o Object) bool { return o.String() == was.String() })
		kind := was.GetKind()
		optional := slices.Contains([]string{"Namespace", "Service", "ServiceMonitor", "StorageClass", "VolumeSnapshotClass"}, kind) || strings.HasSuffix(was.GetName(), "-psp")
		switch {
		case i < 0 && !optional:
			return Problems{newProblem("patches", fmt.Sprintf("one deletes, renames or moves %s, without which the driver cannot work; narrow its target", was))}
		case i >= 0 && kind == "Secret" && (after[i].Object["stringData"] != nil || !reflect.DeepEqual(was.Object["data"], after[i].Object["data"])):
			return Problems{newProblem("patches", fmt.Sprintf("one changes the data of %s, and Helm's records would keep its text; use existingSecret instead", was))}
		}
	}
	return nil
}

// apply must be called through applyWithin, which holds the lock and the limits.
func (p Patch) apply(manifest []byte) ([]byte, error) {
	patch := types.Patch{Patch: p.Patch}
	if t := p.Target; t != nil {
		patch.Target = &types.Selector{
			ResId:         resid.ResId{Gvk: resid.Gvk{Group: t.Group, Version: t.Version, Kind: t.Kind}, Name: t.Name, Namespace: t.Namespace},
			LabelSelector: t.LabelSelector, AnnotationSelector: t.AnnotationSelector,
		}
		if err := requireMatch(manifest, *patch.Target); err != nil {
			return nil, err
		}
	}
	kustomization, err := json.Marshal(types.Kustomization{Resources: []string{"objects.yaml"}, Patches: []types.Patch{patch}})
	if err != nil {
		return nil, err
	}
	dir := filesys.MakeFsInMemory()
	if err := errors.Join(dir.WriteFile("/kustomization.yaml", kustomization), dir.WriteFile("/objects.yaml", manifest)); err != nil {
		return nil, err
	}
	result, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(dir, "/")
	if err != nil {
		return nil, fmt.Errorf("kustomize cannot apply it: %w; correct the patch, or give it a target", err)
	}
	return result.AsYaml()
}

// Kustomize itself passes over a target that matches nothing.
func requireMatch(manifest []byte, target types.Selector) error {
	objects, err := resmap.NewFactory(provider.NewDefaultDepProvider().GetResourceFactory()).NewResMapFromBytes(manifest)
	if err != nil {
		return err
	}
	matches, err := objects.Select(target)
	if err != nil {
		return fmt.Errorf("its target is malformed: %w; correct it", err)
	}
	if len(matches) > 0 {
		return nil
	}
	var kinds, names []string
	for _, o := range objects.Resources() {
		kinds = append(kinds, o.GetKind())
		if o.GetKind() == target.Kind {
			names = append(names, o.GetName())
		}
	}
	if len(names) > 0 {
		return fmt.Errorf("its target matches no object; the objects of kind %s are %s", target.Kind, strings.Join(names, ", "))
	}
	slices.Sort(kinds)
	return fmt.Errorf("its target matches no object; the kinds are %s", strings.Join(slices.Compact(kinds), ", "))
}
