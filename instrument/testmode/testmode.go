// Package testmode takes a source to its test-mode text. The tree writer, the compiler wrapper and the build of a
// program all start here.
package testmode

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"

	"bist/instrument"
	"bist/instrument/probe"
	"bist/internal/settings"
	"bist/internal/toolcache"
	"bist/preproc"
	"bist/preproc/project"
	"bist/preproc/syntax"
	"bist/templates"
)

// Mode holds the choices that every command which instruments offers.
type Mode struct {
	CoverageOnly bool
	Counts       bool // count executions, instead of setting flags
}

// Options says how to instrument the sources of one command.
type Options struct {
	Mode
	Settings  *settings.Settings
	Templates *templates.Library
	DataDir   string // absolute
	Threads   bool   // some part of the program has threads
	Replan    instrument.Replan
}

// Text is an instrumented source.
type Text struct {
	Source preproc.Source
	ID     string
	Unit   *syntax.Unit
	Output *instrument.Output
	// Forced holds the macros of the headers that come before the source's first line: those of -include, and the
	// C library's own.
	Forced []string

	options Options
}

// version changes with bist itself.
var version = sync.OnceValue(func() string {
	path, _ := os.Executable()
	return toolcache.ProgramStamp(path)
})

// Key returns a digest of all that shapes a source's text, but for the files that the preprocessor reads.
func (o Options) Key(source preproc.Source) string {
	return toolcache.Key(slices.Concat(
		[]string{version(), o.Settings.Path, string(o.Settings.Text), o.DataDir, fmt.Sprint(o.Mode, o.Threads)},
		[]string{source.Dir, source.Path, toolcache.ProgramStamp(source.Compiler[0])}, source.Compiler, source.Flags)...)
}

// Make instruments a source. A fault in any stage comes back as an error.
func Make(ctx context.Context, source preproc.Source, options Options) (*Text, error) {
	return project.Contained(source, func(source preproc.Source) (*Text, error) {
		expanded, err := preproc.Preprocess(ctx, source)
		if err != nil {
			return nil, err
		}
		unit, err := preproc.Read(ctx, source, expanded)
		if err != nil {
			return nil, err
		}
		// Columns and comments are in the files alone.
		parts := []string{options.Key(source), expanded}
		for _, file := range unit.Files {
			parts = append(parts, string(file.Text))
		}
		text := &Text{Source: source, ID: toolcache.Key(parts...)[:16], Unit: unit, Forced: forcedMacros(unit, expanded), options: options}
		text.Output = instrument.Rewrite(unit, instrument.Options{
			Probes: probe.Options{
				UnitID: text.ID, DataDir: options.DataDir, Threads: options.Threads,
				CoverageOnly: options.CoverageOnly, Counts: options.Counts,
			},
			CoverageOnly: options.CoverageOnly,
			Flags:        source.AllFlags(),
			Templates:    options.Templates,
			Enabled:      options.Settings.Enabled,
			Replan:       options.Replan,
		})
		return text, nil
	})
}

// Files returns the absolute paths of the project's files that the text was made from.
func (t *Text) Files() []string {
	var paths []string
	for _, file := range t.Unit.Files {
		if !file.System {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// Defines reports whether the source defines a function or object that other files can name.
func (t *Text) Defines(name string) bool {
	symbol := t.Unit.Symbols[name]
	return symbol != nil && symbol.Defined && symbol.Storage == syntax.External ||
		slices.ContainsFunc(t.Unit.Unreadable, func(u syntax.Unreadable) bool { return u.Function == name })
}

// TakesAllocator reports whether the source is the one of its program to carry bist's allocator.
func (t *Text) TakesAllocator() bool { return t.Defines("main") && !t.Defines("malloc") }

// GCCVersion returns gcc's major version on x86-64, where bist knows its passes, and otherwise 0. clang claims 4.
func (t *Text) GCCVersion() int {
	if t.Unit.Predefined["__x86_64__"].Body == "" {
		return 0
	}
	version, _ := strconv.Atoi(t.Unit.Predefined["__GNUC__"].Body)
	return version
}

// Warnings returns a line for each part of the project's files that stays unchecked.
func (t *Text) Warnings() []string {
	var lines []string
	for _, part := range t.Unit.Unreadable {
		if file := t.Unit.FileOf(part.Token); !file.System {
			what := "a declaration"
			if part.Function != "" {
				what = fmt.Sprintf("function '%s'", part.Function)
			}
			lines = append(lines, fmt.Sprintf("%s: warning: bist cannot read %s, which stays unchecked: %s", t.place(part.Token), what, part.Reason))
		}
	}
	for _, entry := range t.options.Templates.Own() {
		if s := t.Unit.Symbols[entry.Name]; s != nil && s.Type.Prototyped && len(s.Type.Params) != len(entry.Parameters) {
			lines = append(lines, fmt.Sprintf("%s: warning: template.%s in bist.toml is not used here: %s", t.place(s.Token), entry.Name, templates.Mismatch))
		}
	}
	return lines
}

func (t *Text) place(token int) string {
	place := t.Unit.Position(token)
	place.File = project.Name(preproc.Source{Path: place.File})
	return place.String()
}
