package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// No one value of GOGC suits all commands. Rendering keeps little and discards much, so it wants a high one. Reading a
// large cluster keeps much and waits for the network, so it wants a low one.
const (
	// smallHeap is what the heap may reach between two collections, however little of it is in use.
	smallHeap = 64 << 20
	// largeHeapPercent is the GOGC of a heap that needs more.
	largeHeapPercent = 40
)

// gcPercentFor returns the GOGC for a heap that has so many bytes in use.
func gcPercentFor(live uint64) int {
	// Go scales this smallest heap of its own by GOGC too.
	const goMinimum = 4 << 20

	toSmallHeap := 100*smallHeap/int(max(live, goMinimum)) - 100 //nolint:gosec // No heap is too large for an int.

	return max(toSmallHeap, largeHeapPercent)
}

// paceGC sets GOGC now, and again after each collection.
func paceGC() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercentFor(live[0].Value.Uint64()))

	// The next collection finds this pointer unreachable.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceGC() }, struct{}{})
}
