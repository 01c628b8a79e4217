package cflags

import (
	"path/filepath"
	"slices"
	"strings"
)

// DefaultCompiler is used where nothing names a compiler.
const DefaultCompiler = "gcc"

// launchers are the programs that stand before a compiler and pass the command on.
var launchers = []string{"ccache", "sccache", "distcc", "icecc"}

// IsLauncher reports whether a program only passes a compiler's command on.
func IsLauncher(program string) bool { return slices.Contains(launchers, filepath.Base(program)) }

// SplitCommand returns the real compiler of a build's command, and its arguments. Launchers and "bist cc" are dropped.
func SplitCommand(command []string) (compiler string, arguments []string) {
	for len(command) > 0 {
		switch {
		case IsLauncher(command[0]):
			command = command[1:]
		case filepath.Base(command[0]) == "bist" && len(command) > 1 && command[1] == "cc":
			command = command[2:]
		case strings.HasPrefix(command[0], "-") || filepath.Ext(command[0]) == ".c":
			return DefaultCompiler, command
		default:
			return command[0], command[1:]
		}
	}
	return DefaultCompiler, nil
}
