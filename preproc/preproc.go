// Package preproc is bist's precompiler. It runs the user's own preprocessor and reads the result into a
// syntax.Unit, in which every token knows its place in the user's files.
package preproc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"bist/preproc/limits"
	"bist/preproc/parser"
	"bist/preproc/scan"
	"bist/preproc/syntax"
)

// Source is a C file and the way to compile it.
type Source struct {
	Path     string   // absolute, or relative to Dir; __FILE__ repeats it
	Dir      string   // the compiler's working directory, absolute
	Compiler []string // the command, with any words that are part of it
	// Flags are the compiler's flags, without the source and without those that choose or name an output.
	Flags []string
}

// AllFlags returns the flags, after any that are words of the compiler's command.
func (s Source) AllFlags() []string { return slices.Concat(s.Compiler[1:], s.Flags) }

// CompilerError holds what the compiler said when it rejected a file.
type CompilerError struct{ Output string }

func (e *CompilerError) Error() string { return strings.TrimRight(e.Output, "\n") }

// Command returns the source's compiler with some arguments, in its folder, for a run without the terminal. When the
// context ends, the compiler and its passes get the signal on which they delete a half-written output.
func (s Source) Command(ctx context.Context, arguments []string) *exec.Cmd {
	command := exec.CommandContext(ctx, s.Compiler[0], slices.Concat(s.Compiler[1:], arguments)...)
	command.Dir, command.SysProcAttr = s.Dir, &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
	return command
}

// Run runs the compiler on the source with its flags and some more, and returns the standard output.
func (s Source) Run(ctx context.Context, more ...string) (string, error) {
	command := s.Command(ctx, slices.Concat(s.Flags, more, []string{"-x", "c", s.Path}))
	var stdout limits.Buffer
	var stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && stdout.Exceeded(s.Path, stderr.String()) != nil:
		return "", stdout.Exceeded(s.Path, stderr.String())
	case errors.As(err, &exit) && stderr.Len() > 0:
		return "", &CompilerError{stderr.String()}
	case err != nil:
		return "", fmt.Errorf("cannot run the compiler %s: %w", s.Compiler[0], err)
	}
	return stdout.String(), nil
}

// SearchPaths returns what the environment adds to the include path, for the keys of caches.
func SearchPaths() string { return os.Getenv("CPATH") + "\x00" + os.Getenv("C_INCLUDE_PATH") }

// Preprocess returns the source as test mode sees it, with its line markers and macro definitions.
func Preprocess(ctx context.Context, s Source) (string, error) {
	s.Compiler = limits.Capped(s.Compiler)
	// Fortified headers would swap the very calls that the templates protect. Errors can be without end, as
	// in a file that includes itself twice.
	return s.Run(ctx, "-E", "-dD", "-w", "-Wfatal-errors", "-U_FORTIFY_SOURCE", "-DBIST_TEST", "-D__BIST__")
}

// Read turns what Preprocess returned into a unit. Where a part cannot be read, the compiler has the last word:
// its message is the error, or, if it accepts the file, the part is listed in Unit.Unreadable.
func Read(ctx context.Context, s Source, expanded string) (*syntax.Unit, error) {
	if err := limits.CheckRoom(s.Path, scan.LikelyTokens(expanded)); err != nil {
		return nil, err
	}
	unit := scan.Tokens(expanded, s.Dir)
	if len(unit.Files) == 0 {
		return nil, fmt.Errorf("%s: the output of %s -E has no line markers", s.Path, s.Compiler[0])
	}
	if err := limits.Check(unit); err != nil {
		return nil, err
	}
	doubtful, err := parser.Parse(unit, s.AllFlags())
	if doubtful {
		if _, err := s.Run(ctx, "-fsyntax-only", "-w", "-DBIST_TEST"); err != nil {
			return nil, err
		}
	}
	return unit, err
}

// Load preprocesses and reads a source.
func Load(ctx context.Context, s Source) (*syntax.Unit, error) {
	expanded, err := Preprocess(ctx, s)
	if err != nil {
		return nil, err
	}
	return Read(ctx, s, expanded)
}
