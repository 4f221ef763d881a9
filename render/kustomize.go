package render

import (
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// build runs kustomize on the objects and the patch, in memory.
func (p Patch) build(objects resmap.ResMap) (resmap.ResMap, error) {
	patch := types.Patch{Patch: p.Patch}

	if p.Target != nil {
		patch.Target = p.Target.selector()

		if err := requireMatch(objects, *patch.Target); err != nil {
			return nil, err
		}
	}

	manifest, err := objects.AsYaml()
	if err != nil {
		return nil, err
	}

	result, err := kustomize(manifest, patch)
	if err != nil {
		return nil, problem.New("kustomize cannot apply it: %w", err).WithFix("correct the patch, or give it a target")
	}

	// Only the text of the result has its final types.
	manifest, err = result.AsYaml()
	if err != nil {
		return nil, err
	}

	patched, err := Parse(manifest)
	if err != nil {
		return nil, err
	}

	return resourcesOf(patched)
}

// passABuild reports whether kustomize finds no fault in the objects.
func passABuild(objects Objects) bool {
	manifest, err := objects.YAML()
	if err != nil {
		return false
	}

	_, err = kustomize(manifest)

	return err == nil
}

// prepareMerges has kustomize read its schema of the Kubernetes API if a strategic merge patch will need it. That takes
// longer than rendering the charts, and can be done beside it.
func prepareMerges(patches []Patch) {
	isMerge := func(p Patch) bool { return strings.Contains(p.Patch, "metadata:") }
	if !slices.ContainsFunc(patches, isMerge) {
		return
	}

	endTurn := takeTurn()
	defer endTurn()

	openapi.Schema()
}

func (t Target) selector() *types.Selector {
	return &types.Selector{
		ResId: resid.ResId{
			Gvk:       resid.Gvk{Group: t.Group, Version: t.Version, Kind: t.Kind},
			Name:      t.Name,
			Namespace: t.Namespace,
		},
		LabelSelector:      t.LabelSelector,
		AnnotationSelector: t.AnnotationSelector,
	}
}

// kustomize builds a kustomization of a manifest and some patches.
func kustomize(manifest []byte, patches ...types.Patch) (resmap.ResMap, error) {
	kustomization, err := json.Marshal(types.Kustomization{
		Resources: []string{"objects.yaml"},
		Patches:   patches,
	})
	if err != nil {
		return nil, err
	}

	dir := filesys.MakeFsInMemory()
	if err := dir.WriteFile("/kustomization.yaml", kustomization); err != nil {
		return nil, err
	}

	if err := dir.WriteFile("/objects.yaml", manifest); err != nil {
		return nil, err
	}

	return krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(dir, "/")
}

// requireMatch refuses a target that matches nothing, which kustomize itself passes over.
func requireMatch(objects resmap.ResMap, target types.Selector) error {
	matches, err := objects.Select(target)
	if err != nil {
		return problem.New("its target is malformed: %w", err).WithFix("correct it")
	}

	if len(matches) == 0 {
		return problem.New("its target matches no object").WithFix("%s", possibleTargets(objects, target.Kind))
	}

	return nil
}

// possibleTargets names the objects of a kind or, if there is none, all the kinds.
func possibleTargets(objects resmap.ResMap, kind string) string {
	var kinds, names []string
	for _, o := range objects.Resources() {
		kinds = append(kinds, o.GetKind())
		if o.GetKind() == kind {
			names = append(names, o.GetName())
		}
	}

	if len(names) > 0 {
		return "the objects of kind " + kind + " are " + strings.Join(names, ", ")
	}

	slices.Sort(kinds)

	return "the kinds are " + strings.Join(slices.Compact(kinds), ", ")
}
