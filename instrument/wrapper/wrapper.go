// Package wrapper stands in for the compiler.
//
// Each C source goes to the compiler twice: as it is, for the diagnostics and the dependency file, and as test-mode
// text, for the code. All else is passed on, and a link gains the allocator.
package wrapper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"bist/instrument/runtimelib"
	"bist/instrument/testmode"
	"bist/internal/atomicfile"
	"bist/internal/datadir"
	"bist/internal/fspath"
	"bist/internal/settings"
	"bist/preproc"
	"bist/preproc/cflags"
	"bist/preproc/project"
)

// Options holds the wrapper's own flags.
type Options struct {
	testmode.Mode
	// Show prints the test-mode text instead of compiling it.
	Show bool
}

// call is one run of the wrapper.
type call struct {
	Options
	dir      string
	compiler []string
	cache    []string // ccache, or nothing
	line     cflags.Line
	scratch  string
}

// Status is the compiler's failure. It has said why.
type Status int

func (s Status) Error() string { return fmt.Sprintf("the compiler's exit status is %d", int(s)) }

// Run does what the command, with or without a compiler at its start, would do, but in test mode.
func Run(ctx context.Context, command []string, options Options) (err error) {
	c := &call{Options: options}
	if c.dir, err = project.WorkingDir(); err != nil {
		return err
	}
	arguments, err := c.chooseCompiler(command)
	if err != nil {
		return err
	}
	c.line = cflags.Parse(cflags.Expand(arguments, c.dir))
	inputs := len(c.line.Words(cflags.Input))
	switch {
	case inputs == 0 || isProbe(c.line, c.dir) || c.line.Has("-###", "--version", "--help") || c.line.Incomplete(),
		inputs > 1 && c.stage() != "" && c.line.Has("-o"), c.overwritesInput(): // the compiler's to refuse
		return c.become(arguments)
	case c.line.Has("-E") && turnsCacheAway():
		return Status(1)
	case c.line.Has("-E", "-M", "-MM", "-fsyntax-only"), !c.links() && !slices.ContainsFunc(c.line, c.instruments):
		return c.become(append(arguments, "-DBIST_TEST"))
	}
	if c.scratch, err = os.MkdirTemp("", "bist-cc-"); err != nil {
		return err
	}
	defer os.RemoveAll(c.scratch)
	rest, err := c.compileSources(ctx)
	switch {
	case err != nil || c.Show || len(rest.Words(cflags.Input)) == 0:
		return err
	case c.links():
		return c.link(ctx, rest)
	}
	return c.run(ctx, append(rest.All(), "-DBIST_TEST"))
}

// chooseCompiler returns the arguments that follow the compiler.
func (c *call) chooseCompiler(command []string) ([]string, error) {
	split := cflags.SplitCommand(command)
	if wasCache() {
		split.Cache = cflags.Ccache
	}
	if path, err := exec.LookPath(split.Cache); err == nil {
		c.cache = []string{path}
	}
	if c.compiler = []string{split.Compiler}; split.Compiler == "" {
		s, err := settings.Find(c.dir)
		if err != nil {
			return nil, err
		}
		if c.compiler = s.Compiler(); len(c.compiler) == 0 {
			c.compiler = []string{cflags.DefaultCompiler}
		}
	}
	if _, err := exec.LookPath(c.compiler[0]); err != nil {
		return nil, fmt.Errorf("cannot run the compiler %s: %w", c.compiler[0], errors.Unwrap(err))
	}
	return split.Arguments, nil
}

// overwritesInput reports whether -o names one of the sources.
func (c *call) overwritesInput() bool {
	return slices.ContainsFunc(c.line, func(a cflags.Argument) bool { return a.IsC() && fspath.Same(a.Value, c.line.Value("-o")) })
}

// stage returns -S or -c, or "" if the compiler is to link.
func (c *call) stage() string {
	for _, stage := range []string{"-S", "-c"} {
		if c.line.Has(stage) {
			return stage
		}
	}
	return ""
}

// links reports whether the call makes a program or a shared library.
func (c *call) links() bool {
	isHeader := func(a cflags.Argument) bool {
		return a.Role == cflags.Input && (strings.HasSuffix(a.Language, "-header") || a.Language == "" && filepath.Ext(a.Value) == ".h")
	}
	return c.stage() == "" && !c.line.Has("-r") && len(c.line.Without(isHeader).Words(cflags.Input)) > 0
}

func (c *call) link(ctx context.Context, line cflags.Line) error {
	for i, argument := range line {
		if argument.Role != cflags.Input {
			continue
		}
		if object := runtimelib.WithoutAllocator(argument.Value); object != nil {
			path := filepath.Join(c.scratch, strconv.Itoa(i), filepath.Base(argument.Value))
			if err := atomicfile.Write(path, object, 0o666); err != nil {
				return err
			}
			line[i].Words = []string{path}
		}
	}
	// With no source left, clang would call the flags for sources unused.
	arguments := line.Without(func(a cflags.Argument) bool { return a.Role == cflags.Preprocess || a.Role == cflags.Depend }).All()
	if line.Has("-x") || slices.ContainsFunc(line, isOtherSource) {
		arguments = append(line.All(), "-DBIST_TEST")
	}
	if value := line.Value("-x"); value != "" && value != "none" {
		arguments = append(arguments, "-x", "none")
	}
	library, err := runtimelib.For(ctx, preproc.Source{Dir: c.dir, Compiler: c.compiler, Flags: line.SourceFlags()}, datadir.In(c.dir))
	if err != nil {
		return err
	}
	allocator := !c.CoverageOnly && !line.Has("-shared", "-nostdlib", "-nodefaultlibs", "-nolibc")
	return c.run(ctx, library.LinkArguments(arguments, allocator))
}

// isOtherSource reports whether a link's input is one that the compiler will preprocess.
func isOtherSource(a cflags.Argument) bool {
	return a.Role == cflags.Input && slices.Contains([]string{".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".S", ".m"}, filepath.Ext(a.Value))
}

// become replaces this process with the compiler.
func (c *call) become(arguments []string) error {
	command := slices.Concat(c.cache, c.compiler, arguments)
	path, err := exec.LookPath(command[0])
	if err == nil {
		err = syscall.Exec(path, command, os.Environ())
	}
	return fmt.Errorf("cannot run the compiler %s: %w", c.compiler[0], err)
}

// longestCommand is a length in bytes that every system allows.
const longestCommand = 100_000

// run runs the compiler on the wrapper's own streams.
func (c *call) run(ctx context.Context, arguments []string) error {
	if text := cflags.Response(arguments); len(text) > longestCommand {
		file, err := os.CreateTemp(c.scratch, "arguments")
		if err != nil {
			return err
		}
		_, err = file.Write(text)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		arguments = []string{"@" + file.Name()}
	}
	words := slices.Concat(c.cache, c.compiler, arguments)
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	// It stays in the terminal's group. On this signal it deletes a half-written output.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := command.Run()
	exit, failed := errors.AsType[*exec.ExitError](err)
	if failed && exit.Exited() {
		err = Status(exit.ExitCode())
	} else if failed {
		// Ctrl-C can end the compiler before bist has heard of it.
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	return cmp.Or(ctx.Err(), err)
}
