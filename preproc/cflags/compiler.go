package cflags

import (
	"path/filepath"
	"regexp"
	"slices"
)

// DefaultCompiler is used where nothing names a compiler.
const DefaultCompiler = "gcc"

// Ccache is the name of the compiler cache.
const Ccache = "ccache"

// launchers are the other programs that stand before a compiler and pass the command on.
var launchers = []string{"sccache", "distcc", "icecc"}

// WrapperFlags are the flags of "bist cc" itself, which stand before the compiler's.
var WrapperFlags = []string{"--coverage-only", "--counts", "--show"}

// inputPattern matches the names of a compiler's inputs, as against those of compilers, such as gcc-12.2.
var inputPattern = regexp.MustCompile(`^[-@]|\.([chisSoaCHmM]|cc|cp|cpp|CPP|cxx|c\+\+|hh|hpp|ii|sx|mm|obj|lo|so(\.\d+)*)$`)

// Command is a build's call of a compiler.
type Command struct {
	Cache     string // ccache, as the command names it, if it does
	Compiler  string // empty if it names none
	Arguments []string
}

// SplitCommand takes a build's command apart. Other launchers than ccache, and "bist cc", are dropped.
func SplitCommand(command []string) (split Command) {
	for len(command) > 0 {
		switch {
		case filepath.Base(command[0]) == Ccache:
			split.Cache, command = command[0], command[1:]
		case slices.Contains(launchers, filepath.Base(command[0])) || slices.Contains(WrapperFlags, command[0]):
			command = command[1:]
		case filepath.Base(command[0]) == "bist" && len(command) > 1 && command[1] == "cc":
			command = command[2:]
		case inputPattern.MatchString(command[0]):
			return Command{split.Cache, "", command}
		default:
			return Command{split.Cache, command[0], command[1:]}
		}
	}
	return split
}
