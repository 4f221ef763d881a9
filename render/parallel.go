package render

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel converts the items on all processors. The results are in the items' order, and so is the choice of error.
func inParallel[T, R any](items []T, convert func(T) (R, error)) ([]R, error) {
	var (
		results = make([]R, len(items))
		errs    = make([]error, len(items))

		taken   atomic.Int64
		workers sync.WaitGroup
	)

	// A goroutine for each item would have to grow its stack anew, which costs more than a small item.
	work := func() {
		for {
			i := int(taken.Add(1)) - 1
			if i >= len(items) {
				return
			}

			results[i], errs[i] = convert(items[i])
		}
	}

	for range min(runtime.GOMAXPROCS(0), len(items)) - 1 {
		workers.Go(work)
	}

	work()
	workers.Wait()

	return results, cmp.Or(errs...)
}
