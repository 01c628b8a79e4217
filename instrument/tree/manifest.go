package tree

import (
	"os"
	"sync"
	"syscall"

	"bist/instrument/testmode"
)

// manifestName, in the mark folder, carries the format's version.
const manifestName = "manifest-1"

// stamp changes whenever a file does. It is zero for a file that does not exist.
type stamp struct {
	Size, Modified int64
	Inode          uint64
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), info.Sys().(*syscall.Stat_t).Ino}
}

// stamps looks at each file once, however many sources include it.
type stamps struct{ known sync.Map }

func (s *stamps) of(path string) stamp {
	known, ok := s.known.Load(path)
	if !ok {
		known, _ = s.known.LoadOrStore(path, stampOf(path))
	}
	return known.(stamp)
}

// input is a file that the preprocessor read.
type input struct {
	Path   string
	Stamp  stamp
	System bool
}

// entry is all that is kept of an instrumented source.
type entry struct {
	Key      string // of the options; empty if the entry must not be used again
	ID       string
	Inputs   []input
	Written  stamp // of its file in the tree
	Sides    []string
	Warnings []string
	Forced   []string // the headers that -include names
	// OwnMalloc reports that the source may give any of the tree's programs an allocator.
	OwnMalloc bool
}

func (e *entry) projectFiles() []string {
	var paths []string
	for _, in := range e.Inputs {
		if !in.System {
			paths = append(paths, in.Path)
		}
	}
	return paths
}

// manifest is what an earlier run left. Its keys are paths within the tree.
type manifest struct {
	Entries map[string]*entry
	// Files holds all that bist wrote, and so may delete. A copy has the stamp of its original.
	Files map[string]stamp
	// Static is the outcome of checking the units whose identities give CheckedKey.
	Static     testmode.Static
	CheckedKey string
}
