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

func aliasBomb(levels int) string {
	bomb := "l0: &l0 [x, x, x, x, x, x, x, x, x]"
	for i := 1; i < levels; i++ {
		bomb += fmt.Sprintf(", l%d: &l%[1]d [%s]", i, strings.Repeat(fmt.Sprintf("*l%d, ", i-1), 9))
	}

	return "{" + bomb + "}"
}

type bomb struct {
	patches []string
	want    string
}

// bombs have every object as their target.
func bombs() map[string]bomb {
	const (
		seed  = "- {op: add, path: /big, value: {a: [1, 2]}}\n"
		merge = "{kind: any, metadata: {name: any}, big: %s}"
	)

	oneCopyEach := []string{seed}
	for i := range 26 {
		oneCopyEach = append(oneCopyEach, doubling(i, i+1))
	}

	var smallBombs []string
	for i := range 20 {
		smallBombs = append(smallBombs, strings.Replace(fmt.Sprintf(merge, aliasBomb(3)), "big", fmt.Sprint("big", i), 1))
	}

	return map[string]bomb{
		"aliases in a merge patch": {[]string{fmt.Sprintf(merge, aliasBomb(10))}, "patches[0]: line 1: aliases expand"},
		"aliases in a JSON patch":  {[]string{"- {op: add, path: /big, value: " + aliasBomb(10) + "}"}, "aliases expand"},
		"aliases in many patches":  {smallBombs, "add too much"},
		"copies in one patch":      {[]string{seed + doubling(0, 26)}, "patches[0]: it copies more than 8 KiB"},
		"copies below the limit":   {[]string{seed + doubling(0, 8), doubling(8, 9)}, "add too much"},
		"one copy in each patch":   {oneCopyEach, "add too much"},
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
		_, err := renderPatched(render.Target{Name: ".*"}, c.patches...)
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %.300v, want %q", name, err, c.want)
		}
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
	if strings.Count(string(text), "team: storage") != 2 || strings.Count(string(text), "name: csi-attacher") != 2 {
		t.Errorf("the patches have not all been applied:\n%.2000s", text)
	}
}

func BenchmarkRefusedPatch(b *testing.B) {
	for name, c := range bombs() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := renderPatched(render.Target{Name: ".*"}, c.patches...); err == nil {
					b.Fatal("it was accepted")
				}
			}
		})
	}
}
