package render

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/vsphere-install/vsphere-install/profiles"
)

// examplePatch is a patch, and whether it must do without a build when it is the first.
type examplePatch struct {
	Patch
	isInPlace bool
}

func examplePatches() map[string]examplePatch {
	var (
		controller    = &Target{Kind: "Deployment"}
		plugin        = &Target{Kind: "DaemonSet", Name: "vsphere-csi-node"}
		featureStates = &Target{Name: "internal-feature-states.*"}
		everything    = &Target{Name: ".*"}
	)

	inPlace := func(target *Target, text string) examplePatch {
		return examplePatch{Patch: Patch{Patch: text, Target: target}, isInPlace: true}
	}
	built := func(target *Target, text string) examplePatch {
		return examplePatch{Patch: Patch{Patch: text, Target: target}}
	}
	metadata := func(fields string) string { return "{kind: any, metadata: {name: any, " + fields + "}}" }
	pod := func(fields string) string {
		return "{kind: any, metadata: {name: any}, spec: {template: {spec: {" + fields + "}}}}"
	}
	variable := func(name, value string) string {
		return pod("containers: [{name: vsphere-csi-node, env: [{name: " + name + ", value: " + value + "}]}]")
	}

	const service = "{apiVersion: v1, kind: Service, " +
		"metadata: {name: vsphere-csi-controller, namespace: vmware-system-csi}, spec: {type: NodePort}}"

	return map[string]examplePatch{
		"labels":          inPlace(everything, metadata("labels: {a: 'yes', b: on, c: '1e3', d: '007'}")),
		"annotations":     inPlace(controller, metadata(`annotations: {a: 1, b: true, c: "x\ny: ü", d: ""}`)),
		"an anchor":       inPlace(controller, metadata("labels: &l {a: b}, annotations: *l")),
		"a named object":  inPlace(nil, service),
		"a new container": inPlace(controller, pod("containers: [{name: a, image: b, ports: [{containerPort: 1}]}]")),
		"a removed one":   inPlace(controller, pod("containers: [{name: csi-resizer, $patch: delete}]")),
		"a replaced map":  inPlace(plugin, pod("nodeSelector: {$patch: replace, a: b}")),
		"a removed field": inPlace(plugin, pod("tolerations: null")),
		"numbers":         inPlace(plugin, pod("a: 1000000, b: 0.5, c: 0x10, d: 1e3")),
		"a variable":      inPlace(plugin, variable("MAX_VOLUMES_PER_NODE", "'30'")),
		"operations": inPlace(controller, `
			[{"op": "add", "path": "/spec/a", "value": ["\/\ud83d\ude00", "true", 1000000, 1.5, true, {}, [], ""]},
			 {"op": "add", "path": "/spec/b", "value": {"c": null}},
			 {"op": "copy", "from": "/spec/selector", "path": "/spec/d"}]`),
		"operations in YAML": inPlace(everything, "- {op: add, path: /metadata/annotations/a, value: yes}"),

		"a boolean for a text": built(featureStates, "{kind: a, metadata: {name: a}, data: {csi-migration: false}}"),
		"a number for a text":  built(plugin, variable("X_CSI_MODE", "30")),
		"a deletion":           built(&Target{Kind: "Service"}, "{$patch: delete, kind: any, metadata: {name: any}}"),
		"a new name": built(&Target{Kind: "ServiceAccount", Name: "vsphere-csi-node"},
			"- {op: replace, path: /metadata/name, value: renamed}"),
		"local config": built(&Target{Kind: "StorageClass"},
			metadata("annotations: {config.kubernetes.io/local-config: 'true'}")),
		"a date":             built(plugin, pod("a: 2020-01-01")),
		"an empty value":     built(plugin, pod("tolerations: [{key: a, value: }]")),
		"a malformed volume": inPlace(plugin, pod("volumes: [{name: a, configMap: text}]")),
		"a key given twice":  inPlace(plugin, pod("tolerations: [{key: a, key: b}]")),
		"two documents":      built(nil, service+"\n---\n"+service),
		"no match":           built(&Target{Kind: "CronJob"}, metadata("labels: {a: b}")),
		"no target":          built(nil, "- {op: remove, path: /spec}"),
		"a missing path":     built(controller, "- {op: remove, path: /nowhere}"),
		"YAML in brackets":   built(controller, "[{op: remove, path: /spec/replicas}]"),
		"no patch":           built(controller, "text"),
	}
}

func exampleInput() Input {
	vcenter := map[string]any{"server": "vc", "datacenters": []any{"dc"}, "username": "a@b", "password": "c"}
	profile, _ := profiles.Choose(profiles.Request{VSphere: profiles.VSphereVersion{Major: 8}, Kubernetes: "1.34"})
	values := map[string]any{"clusterID": "a", "vcenters": []any{vcenter}}

	return Input{Profile: profile, Values: values, SkipSchema: true}
}

func exampleObjects(t *testing.T) Objects {
	t.Helper()

	out, err := Render(exampleInput())
	if err != nil {
		t.Fatal(err)
	}

	objects := out.Objects()
	groups{&objects}.mark()

	return objects
}

// requireResultOfBuilds wants the objects, or the failure, that one kustomize build for each patch gives.
func requireResultOfBuilds(t *testing.T, objects Objects, patches ...Patch) {
	t.Helper()

	got, gotErr := applyAll(patches, objects)

	built, _ := resourcesOf(objects)

	for _, patch := range patches {
		var err error

		built, err = patch.build(built)
		if err != nil {
			if gotErr == nil {
				t.Errorf("the patches were applied, but a build says: %v", err)
			}

			return
		}
	}

	want, _ := objectsOf(built)
	if gotErr != nil || len(got) != len(want) {
		t.Fatalf("got %d objects and %v, but builds give %d", len(got), gotErr, len(want))
	}

	for i := range want {
		if !reflect.DeepEqual(got[i].Object, want[i].Object) {
			t.Errorf("got\n%v\nbut builds give\n%v", got[i].Object, want[i].Object)
		}
	}
}

func TestPatchingInPlaceGivesWhatABuildGives(t *testing.T) {
	objects := exampleObjects(t)

	for name, example := range examplePatches() {
		t.Run(name, func(t *testing.T) {
			resources, _ := resourcesOf(objects)

			err := example.applyInPlace(resources)
			if isInPlace := err == nil; isInPlace != example.isInPlace {
				t.Errorf("applyInPlace returned %v", err)
			}

			requireResultOfBuilds(t, objects, example.Patch)
		})
	}
}

func TestSeveralPatchesGiveWhatBuildsGive(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs many kustomize builds")
	}

	var (
		objects  = exampleObjects(t)
		examples = examplePatches()
		random   = rand.New(rand.NewPCG(18, 1)) //nolint:gosec // It is seeded on purpose.
	)

	var valid []string

	for _, name := range slices.Sorted(maps.Keys(examples)) {
		if _, err := applyAll([]Patch{examples[name].Patch}, objects); err == nil {
			valid = append(valid, name)
		}
	}

	for range 10 {
		random.Shuffle(len(valid), func(i, j int) { valid[i], valid[j] = valid[j], valid[i] })

		var patches []Patch
		for _, name := range valid[:6] {
			patches = append(patches, examples[name].Patch)
		}

		t.Run(fmt.Sprint(valid[:6]), func(t *testing.T) { requireResultOfBuilds(t, objects, patches...) })
	}
}
