package render

import (
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// apply runs kustomize on a manifest, in memory. It must be called through applyWithin, which holds the lock and
// the limits.
func (p Patch) apply(manifest []byte) ([]byte, error) {
	patch := types.Patch{Patch: p.Patch}

	if p.Target != nil {
		patch.Target = p.Target.selector()

		if err := requireMatch(manifest, *patch.Target); err != nil {
			return nil, err
		}
	}

	dir, err := kustomizationDir(manifest, patch)
	if err != nil {
		return nil, err
	}

	result, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(dir, "/")
	if err != nil {
		return nil, problem.New("kustomize cannot apply it: %w", err).WithFix("correct the patch, or give it a target")
	}

	return result.AsYaml()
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

// kustomizationDir returns a file system whose root has the manifest, and a kustomization with the patch.
func kustomizationDir(manifest []byte, patch types.Patch) (filesys.FileSystem, error) {
	kustomization, err := json.Marshal(types.Kustomization{
		Resources: []string{"objects.yaml"},
		Patches:   []types.Patch{patch},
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

	return dir, nil
}

// requireMatch refuses a target that matches nothing, which kustomize itself passes over.
func requireMatch(manifest []byte, target types.Selector) error {
	factory := resmap.NewFactory(provider.NewDefaultDepProvider().GetResourceFactory())

	objects, err := factory.NewResMapFromBytes(manifest)
	if err != nil {
		return err
	}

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
