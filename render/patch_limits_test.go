package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/render"
)

// doubling returns JSON patch operations, each of which doubles the field /big.
func doubling(from, to int) string {
	var operations strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&operations, "- {op: copy, from: /big, path: /big/c%d}\n", i)
	}

	return operations.String()
}

// aliasBomb returns YAML in which each level refers nine times to the one before.
func aliasBomb(levels int) string {
	bomb := "l0: &l0 [x, x, x, x, x, x, x, x, x]"
	for i := 1; i < levels; i++ {
		bomb += fmt.Sprintf(", l%d: &l%[1]d [%s]", i, strings.Repeat(fmt.Sprintf("*l%d, ", i-1), 9))
	}

	return "{" + bomb + "}"
}

// bomb is a list of patches that must be refused, with a part of the error.
type bomb struct {
	patches []string
	want    string
}

// bombs returns the cases by name. They have every object as their target.
func bombs() map[string]bomb {
	const (
		seed  = "- {op: add, path: /big, value: {a: [1, 2]}}\n"
		merge = "{kind: any, metadata: {name: any}, %s: %s}"
	)

	oneCopyEach := []string{seed}
	for i := range 26 {
		oneCopyEach = append(oneCopyEach, doubling(i, i+1))
	}

	// Each of its lines is indented by 100 spaces.
	deepText := strings.Repeat("{a: ", 50) + `"` + strings.Repeat(`a\n`, 300) + `"` + strings.Repeat("}", 50)

	var smallBombs []string
	for i := range 20 {
		smallBombs = append(smallBombs, fmt.Sprintf(merge, fmt.Sprint("big", i), aliasBomb(3)))
	}

	return map[string]bomb{
		"aliases in a merge patch": {
			patches: []string{fmt.Sprintf(merge, "big", aliasBomb(10))},
			want:    "patches[0]: line 1: aliases expand",
		},
		"aliases in a JSON patch": {
			patches: []string{"- {op: add, path: /big, value: " + aliasBomb(10) + "}"},
			want:    "aliases expand",
		},
		"copies in one patch": {
			patches: []string{seed + doubling(0, 26)},
			want:    "patches[0]: it copies more than 8 KiB",
		},
		"many lines, deep down": {
			patches: []string{"- {op: add, path: /big, value: " + deepText + "}"},
			want:    "add too much",
		},
		"aliases in many patches": {patches: smallBombs, want: "add too much"},
		"copies below the limit":  {patches: []string{seed + doubling(0, 8), doubling(8, 9)}, want: "add too much"},
		"one copy in each patch":  {patches: oneCopyEach, want: "add too much"},
	}
}

func renderPatched(target render.Target, patches ...string) (render.Output, error) {
	in := input()
	for _, patch := range patches {
		in.Patches = append(in.Patches, render.Patch{Patch: patch, Target: &target})
	}

	return render.Render(in)
}

func TestPatchesThatExplodeAreRefused(t *testing.T) {
	for name, c := range bombs() {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && len(c.patches) > 1 {
				t.Skip("it runs kustomize on large manifests")
			}

			_, err := renderPatched(render.Target{Name: ".*"}, c.patches...)
			if !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("got %.300v, want %q", err, c.want)
			}
		})
	}
}

func TestOrdinaryCopiesAliasesAndLargePatchesWork(t *testing.T) {
	out, err := renderPatched(render.Target{Kind: "Deployment"},
		"- {op: copy, from: /spec/template/spec/containers, path: /spec/template/spec/initContainers}",
		"{kind: any, metadata: {name: any, labels: &l {team: storage}}, spec: {template: {metadata: {labels: *l}}}}",
		"- {op: add, path: /metadata/annotations/large, value: "+strings.Repeat("x", 200<<10)+"}")
	if err != nil {
		t.Fatal(err)
	}

	deployments, _ := out.Objects().Split("Deployment")
	text, _ := deployments.YAML()

	for _, copied := range []string{"team: storage", "name: csi-attacher"} {
		if strings.Count(string(text), copied) != 2 {
			t.Errorf("want %q twice in:\n%.2000s", copied, text)
		}
	}
}

func BenchmarkRefusedPatch(b *testing.B) {
	for name, c := range bombs() {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()

			for b.Loop() {
				if _, err := renderPatched(render.Target{Name: ".*"}, c.patches...); err == nil {
					b.Fatal("it was accepted")
				}
			}
		})
	}
}
