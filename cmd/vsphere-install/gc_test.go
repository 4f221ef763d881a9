package main

import "testing"

func TestGCPercent(t *testing.T) {
	for liveMiB, want := range map[uint64]int{0: 1500, 4: 1500, 16: 300, 32: 100, 48: 40, 4096: 40} {
		if got := gcPercentFor(liveMiB << 20); got != want {
			t.Errorf("with %d MiB in use, GOGC is %d, want %d", liveMiB, got, want)
		}
	}
}
