package cflags

import (
	"path/filepath"
	"regexp"
	"slices"
)

// DefaultCompiler is used where nothing names a compiler.
const DefaultCompiler = "gcc"

// launchers are the programs that stand before a compiler and pass the command on.
var launchers = []string{"ccache", "sccache", "distcc", "icecc"}

// WrapperFlags are the flags of "bist cc" itself, which stand before the compiler's.
var WrapperFlags = []string{"--coverage-only", "--counts", "--show"}

// inputPattern matches the names of a compiler's inputs, as against those of compilers, such as gcc-12.2.
var inputPattern = regexp.MustCompile(`^[-@]|\.([chisSoaCm]|cc|cpp|cxx|c\+\+|ii|obj|lo|so(\.\d+)*)$`)

// SplitCommand returns the real compiler of a build's command, or "" if it names none, and its arguments. Launchers
// and "bist cc" are dropped.
func SplitCommand(command []string) (compiler string, arguments []string) {
	for len(command) > 0 {
		switch {
		case slices.Contains(launchers, filepath.Base(command[0])) || slices.Contains(WrapperFlags, command[0]):
			command = command[1:]
		case filepath.Base(command[0]) == "bist" && len(command) > 1 && command[1] == "cc":
			command = command[2:]
		case inputPattern.MatchString(command[0]):
			return "", command
		default:
			return command[0], command[1:]
		}
	}
	return "", nil
}
