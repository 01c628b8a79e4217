package wrapper

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"bist/instrument/testmode"
	"bist/preproc"
	"bist/preproc/cflags"
	"bist/preproc/syntax"
)

// diagnosticArguments returns the arguments that make the compiler judge a source, and write its dependency file.
// The text is nil if it has not been made.
func (c *call) diagnosticArguments(source preproc.Source, path string, text *testmode.Text) []string {
	// These flags would leave files beside an object that this pass does not make.
	flags := cflags.Parse(source.Flags).Without(func(a cflags.Argument) bool {
		return slices.Contains([]string{"--coverage", "-ftest-coverage", "-fstack-usage", "-gsplit-dwarf"}, a.Option)
	})
	arguments := slices.Concat(flags.All(), c.line.Words(cflags.Depend, cflags.Trace))
	if c.line.Has("-MD", "-MMD") {
		// The compiler would derive these two from its output.
		target := cmp.Or(c.line.Value("-o"), stem(filepath.Base(path))+".o")
		if !c.line.Has("-MF") {
			arguments = append(arguments, "-MF", stem(target)+".d")
		}
		if !c.line.Has("-MT", "-MQ") {
			arguments = append(arguments, "-MQ", target)
		}
	}
	stage := []string{"-fsyntax-only"}
	if c.wantsLateWarnings() {
		stage = []string{"-S", "-g0", "-o", filepath.Join(c.scratch, "diagnosed.s")}
		if text != nil && text.GCCVersion() >= 9 && !warnsOfMachineCode(text) {
			stage = append(stage, "-dx") // stop at the first form of each function's machine code
		}
	}
	return slices.Concat(arguments, stage, []string{"-DBIST_TEST", "-x", "c", source.Path})
}

// wantsLateWarnings reports whether the build asks for warnings, such as -Wreturn-type or -Warray-bounds, that gcc
// finds only as it makes code. clang finds its own with the syntax.
func (c *call) wantsLateWarnings() bool {
	path, _ := exec.LookPath(c.compiler[0])
	path, _ = filepath.EvalSymlinks(path)
	return !strings.Contains(filepath.Base(c.compiler[0])+filepath.Base(path), "clang") && !c.line.Has("-w") &&
		slices.ContainsFunc(c.line, func(a cflags.Argument) bool {
			return a.Role == cflags.Compile && strings.HasPrefix(a.Option, "-W") && !strings.HasPrefix(a.Option, "-Wno-")
		})
}

// warnsOfMachineCode reports whether gcc may have a warning left when it allocates registers and lays out frames.
func warnsOfMachineCode(text *testmode.Text) bool {
	asks := func(option string) bool {
		return slices.ContainsFunc([]string{"frame-larger-than", "stack-usage", "disabled-optimization", "unsafe-loop", "-fstack-check"},
			func(name string) bool { return strings.Contains(option, name) })
	}
	return slices.ContainsFunc(text.Source.AllFlags(), asks) || slices.ContainsFunc(text.Unit.Tokens, func(t syntax.Token) bool {
		return t.Kind == syntax.Directive && asks(t.Text) || t.Kind == syntax.Word && !text.Unit.Files[t.File].System && returnsTwice(t.Text)
	})
}

// returnsTwice matches the names that may lead to -Wclobbered.
func returnsTwice(name string) bool {
	return strings.Contains(name, "setjmp") || slices.Contains([]string{"returns_twice", "vfork", "getcontext", "savectx"}, strings.Trim(name, "_"))
}
