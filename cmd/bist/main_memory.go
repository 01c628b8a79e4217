package main

import (
	"os"
	"runtime/debug"
)

// quietHeap is the size up to which the heap grows without a collection. Most commands end before that.
const quietHeap = 96 << 20

// ballast is never touched, so it takes no memory; the collector counts it as live all the same.
var ballast []byte //nolint:unused // it only has to be held

// tuneMemory spares short commands the collector's work, unless the user has tuned it.
func tuneMemory() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		percent := debug.SetGCPercent(-1)
		ballast = make([]byte, quietHeap/2)
		debug.SetGCPercent(percent)
	}
}
