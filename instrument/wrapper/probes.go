package wrapper

import (
	"regexp"
	"slices"

	"bist/internal/fspath"
	"bist/preproc/cflags"
)

// probePattern matches the files with which build systems try the compiler out.
var probePattern = regexp.MustCompile(`/conftest\.\w+$|/conftest(\.dir)?$|/conftest\.dir/` + // autoconf, automake, libtool
	`|/CMakeFiles/(CMakeTmp|CMakeScratch|cmTC_\w+\.dir|Find\w+|Check\w+|_CMakeLTOTest-\w+)/|/CompilerId\w+/` +
	`|/meson-private/` +
	`|/ztest\d+(\.\w+)?$`) // zlib's configure, and its many copies

// isProbe reports whether a build system is only asking what the compiler can do.
func isProbe(line cflags.Line, dir string) bool {
	return slices.ContainsFunc(line, func(a cflags.Argument) bool {
		path := fspath.From(dir, a.Value)
		return (a.Role == cflags.Input || a.Role == cflags.Output) && (probePattern.MatchString(path) || path == "/dev/null")
	})
}
