package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// quietHeap is the size up to which the heap grows without a collection. Most commands end before that.
const quietHeap = 96 << 20

// ballast is never touched, so it takes no memory; the collector counts it as live all the same.
var ballast []byte //nolint:unused // it only has to be held

// tuneMemory spares short commands the collector's work, unless the user has tuned it.
func tuneMemory() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		// The first collection comes at 4 MB times this percentage. To make the ballast before it would start it.
		percent := debug.SetGCPercent(quietHeap / (4 << 20) * 100)
		runtime.AddCleanup(new([64]byte), func(percent int) {
			ballast = make([]byte, quietHeap/2)
			debug.SetGCPercent(percent)
		}, percent)
	}
}
