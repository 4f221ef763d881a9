package render_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/vsphere-install/vsphere-install/profiles"
	"github.com/vsphere-install/vsphere-install/render"
)

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomInput differs from others in what turns templates on and off. Some of them cannot work.
func randomInput(t *testing.T, random *rand.Rand) render.Input {
	t.Helper()

	profile, err := profiles.Choose(profiles.Request{
		VSphere:      profiles.VSphereVersion{Major: oneOf(random, 7, 8)},
		Kubernetes:   oneOf(random, "1.24", "1.34"),
		Distribution: oneOf(random, "kubeadm", "rke2"),
	})
	if err != nil {
		t.Fatal(err)
	}

	isOn := func() map[string]any { return map[string]any{"enabled": oneOf(random, true, true, false)} }

	in := inputWithLogin(oneOf(random, "a@b", "c@d", "e@f", "no domain"), oneOf(random, "one", "<no value>"))
	in.Profile, in.SkipSchema = profile, true
	in.Values["clusterID"] = oneOf(random, "a", "b")
	in.Values["cpi"] = isOn()
	in.Values["csi"] = map[string]any{
		"enabled": oneOf(random, true, true, false), "windows": isOn(), "prometheusRule": isOn(),
	}

	return in
}

// requireSameAsAlone compares the objects, the notes, the YAML and the error. Then it spoils the objects, as their
// caller may, which no later result must show.
func requireSameAsAlone(t *testing.T, batch *render.Batch, in render.Input) (works bool) {
	t.Helper()

	want, wantErr := render.Render(in)

	got, err := batch.Render(in)
	if !reflect.DeepEqual(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
		t.Errorf("for %v, got\n%v and %v\nwant\n%v and %v", in.Values, got.Objects(), err, want.Objects(), wantErr)
	}

	for _, object := range got.Objects() {
		for range 2 {
			wantText, _ := object.YAML()

			if text, _ := batch.YAML(object); !bytes.Equal(text, wantText) {
				t.Errorf("got\n%s\nwant\n%s", text, wantText)
			}

			object.SetLabels(map[string]string{"spoiled": "yes"})
		}
	}

	return err == nil
}

func TestABatchGivesWhatRenderGives(t *testing.T) {
	batch := render.NewBatch()
	defer batch.Close()

	var (
		random  = rand.New(rand.NewPCG(18, 2)) //nolint:gosec // It is seeded on purpose.
		works   = make([]bool, 24)
		workers sync.WaitGroup
	)

	for i := range works {
		in := randomInput(t, random)
		workers.Go(func() { works[i] = requireSameAsAlone(t, batch, in) })

		// Some run side by side, and later ones get what they have left.
		if i%3 == 2 {
			workers.Wait()
		}
	}

	if !slices.Contains(works, true) || !slices.Contains(works, false) {
		t.Errorf("the inputs must both work and fail: %v", works)
	}
}
