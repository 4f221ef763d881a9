package main

import (
	"runtime/debug"
	"slices"
)

// tuneGC sets the garbage collector up for a command line. The caller must keep the result alive.
func tuneGC(args []string) (ballast []byte) {
	// These read no large cluster. Rendering is bound by the processor, and discards much more than it keeps. So it
	// collects rarely, until a fleet nears the limit. That is soft: a heap that needs more gets it.
	if slices.Contains(args, "render") || slices.Contains(args, "version") {
		debug.SetGCPercent(500)
		debug.SetMemoryLimit(200 << 20)

		return nil
	}

	// Reading a large cluster keeps much, and mostly waits for the network. With a small one, so low a setting would
	// make the collector run all the time. The ballast prevents that. It is never touched, and so takes no memory.
	debug.SetGCPercent(30)

	return make([]byte, 32<<20)
}
