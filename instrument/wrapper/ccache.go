package wrapper

// ccache must stand between bist and the compiler, where it sees the test-mode text. In front of bist it would hand
// out objects without their maps, and miss a change to bist.toml. So where it calls bist to preprocess, bist fails;
// ccache then stores nothing and becomes bist, in the same process, which calls it again from the right side.

import (
	"fmt"
	"os"
	"path/filepath"

	"bist/preproc/cflags"
)

// notePath names the empty folder that tells a process that it was ccache a moment ago.
func notePath(process int) string {
	return filepath.Join(os.TempDir(), fmt.Sprintf("bist-ccache-%d", process))
}

// turnsCacheAway reports whether ccache is the caller, and if so leaves the note for it.
func turnsCacheAway() bool {
	if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", os.Getppid())); string(name) != cflags.Ccache+"\n" {
		return false
	}
	_ = os.Mkdir(notePath(os.Getppid()), 0o700) // without it, nothing is cached
	return true
}

// wasCache reports whether this process was a ccache that has been turned away.
func wasCache() bool {
	// ccache sets this for the compiler, so that it is not called twice.
	return os.Remove(notePath(os.Getpid())) == nil && os.Unsetenv("CCACHE_DISABLE") == nil
}
