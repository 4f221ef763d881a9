package render

import (
	"encoding/json"
	"fmt"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	"k8s.io/utils/lru"
)

// A Batch renders many inputs, such as those of a fleet, with the results of Render in about half the time. It parses
// each chart's templates once instead of for each input, and reads and writes a manifest that they have in common once.
//
// It is safe for concurrent use. A nil Batch works too, and saves no time.
type Batch struct {
	// parsed has the Objects of the latest manifests, and written the YAML of the latest objects by their JSON.
	parsed, written *lru.Cache

	mu sync.Mutex
	// idle has the loops that no input is using, by chart.
	idle map[*chart.Chart][]*engineLoop
}

// NewBatch returns a Batch, which must be closed.
func NewBatch() *Batch {
	// Most manifests depend only on the versions, so this is enough for a fleet with dozens of combinations.
	const mostManifests = 512

	return &Batch{
		parsed:  lru.New(mostManifests),
		written: lru.New(mostManifests),
		idle:    map[*chart.Chart][]*engineLoop{},
	}
}

// Render is like the function Render.
func (b *Batch) Render(in Input) (Output, error) {
	// An engineLoop relies on how our own charts are written.
	if b == nil || len(in.Charts) > 0 {
		return Render(in)
	}

	return renderWith(b, in)
}

// YAML is like Object.YAML. The caller must not change the result.
func (b *Batch) YAML(o Object) ([]byte, error) {
	if b == nil {
		return o.YAML()
	}

	key, err := json.Marshal(o.Object)
	if err != nil {
		return nil, fmt.Errorf("writing %s: %w", o, err)
	}

	return remember(b.written, string(key), o.YAML)
}

// Close ends the goroutines of the Batch. No call of Render may be under way.
func (b *Batch) Close() {
	if b == nil {
		return
	}

	b.mu.Lock()
	defer b.mu.Unlock()

	for _, loops := range b.idle {
		for _, loop := range loops {
			loop.stop()
		}
	}

	clear(b.idle)
}

func (b *Batch) execute(c *chart.Chart, s scope) (map[string]string, error) {
	loop := b.take(c)

	files, succeeded := loop.execute(s)
	if !succeeded {
		// The error has ended the loop. A call of its own gives the error as it would be without a Batch.
		return direct{}.execute(c, s)
	}

	b.mu.Lock()
	defer b.mu.Unlock()

	b.idle[c] = append(b.idle[c], loop)

	return files, nil
}

// take returns a loop for the caller alone.
func (b *Batch) take(c *chart.Chart) *engineLoop {
	b.mu.Lock()
	defer b.mu.Unlock()

	idle := b.idle[c]
	if len(idle) == 0 {
		return startEngineLoop(c)
	}

	b.idle[c] = idle[1:]

	return idle[0]
}

func (b *Batch) parse(manifest string) (Objects, error) {
	objects, err := remember(b.parsed, manifest, func() (Objects, error) { return direct{}.parse(manifest) })

	return objects.clone(), err
}

// remember returns the cache's value for a key, which it computes if there is none.
func remember[T any](cache *lru.Cache, key string, compute func() (T, error)) (T, error) {
	if known, isKnown := cache.Get(key); isKnown {
		return known.(T), nil
	}

	value, err := compute()
	if err == nil {
		cache.Add(key, value)
	}

	return value, err
}
