// Package build makes test-mode programs from sources, and runs them.
//
//	options, err := testmode.ProjectOptions(p)
//	builder, err := build.New(options, p.LinkFlags)
//	defer builder.Close()
//	program, err := builder.Program(ctx, p.Sources)
//	outcome, err := program.Run(ctx, build.Run{Timeout: time.Second})
package build

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bist/instrument/runtimelib"
	"bist/instrument/testmode"
	"bist/preproc"
	"bist/preproc/cflags"
	"bist/preproc/limits"
	"bist/preproc/project"
)

// Builder keeps objects and programs in a scratch folder until it is closed. It is safe for concurrent use.
type Builder struct {
	// Inspect, if set, sees each text before it is compiled. It is called from many goroutines.
	Inspect func(*testmode.Text) error

	options   testmode.Options
	linkFlags []string
	dir       string
}

// Object is a compiled source.
type Object struct {
	Source   preproc.Source
	Path     string
	UnitID   string   // empty if it is not instrumented
	Files    []string // the project's files that it was made from, by absolute path
	Warnings []string // the parts that stay unchecked
	// Defined and Needed hold its external symbols.
	Defined, Needed []string
}

// New returns a builder whose programs are linked with the flags, and with the maths and thread libraries.
func New(options testmode.Options, linkFlags []string) (*Builder, error) {
	dir, err := os.MkdirTemp("", "bist-build-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	return &Builder{options: options, linkFlags: linkFlags, dir: dir}, err
}

// Dir returns the scratch folder, where a caller may put sources of its own.
func (b *Builder) Dir() string { return b.dir }

// Close deletes all that was built.
func (b *Builder) Close() error { return os.RemoveAll(b.dir) }

// scratchPath returns a fresh path with the given base name.
func (b *Builder) scratchPath(name string) (string, error) {
	dir, err := os.MkdirTemp(b.dir, "")
	return filepath.Join(dir, name), err
}

// Compile instruments a source, writes its map and compiles it. If the compiler rejects the source, the error is a
// preproc.CompilerError with its own message.
func (b *Builder) Compile(ctx context.Context, source preproc.Source) (*Object, error) {
	// Test-mode text can be valid where the source is not, and only the source's own errors mean anything.
	verdict := make(chan error, 1)
	judging, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		_, err := source.Run(judging, "-fsyntax-only", "-w", "-DBIST_TEST")
		verdict <- err
	}()
	text, err := testmode.Make(ctx, source, b.options)
	if _, refused := errors.AsType[*limits.Error](err); refused || project.Rejected(err) {
		stop()
		<-verdict
		return nil, err
	} else if rejection := <-verdict; rejection != nil {
		return nil, rejection
	} else if err != nil {
		return nil, err
	}
	if err := text.WriteMap(); err != nil {
		return nil, err
	}
	if b.Inspect != nil {
		if err := b.Inspect(text); err != nil {
			return nil, err
		}
	}
	object := &Object{Source: source, UnitID: text.ID, Files: text.Files(), Warnings: text.Warnings()}
	return b.finish(object, func() error {
		err := Job{Text: text, Stage: "-c", Output: object.Path}.Run(ctx)
		if project.Rejected(err) {
			// An error may come late in the compiler, as one in inline assembly does.
			if _, rejection := source.Run(ctx, "-c", "-w", "-DBIST_TEST", "-o", object.Path); rejection != nil {
				return rejection
			}
			return Miscarriage(source, err)
		}
		return err
	})
}

// CompilePlain compiles a source as it is, without checks or probes: a test driver, say.
func (b *Builder) CompilePlain(ctx context.Context, source preproc.Source) (*Object, error) {
	object := &Object{Source: source}
	return b.finish(object, func() error {
		_, err := source.Run(ctx, "-c", "-w", "-fno-lto", "-DBIST_TEST", "-o", object.Path)
		return err
	})
}

func (b *Builder) finish(object *Object, compile func() error) (_ *Object, err error) {
	if object.Path, err = b.scratchPath(stem(object.Source) + ".o"); err != nil {
		return nil, err
	}
	if err := compile(); err != nil {
		return nil, err
	}
	object.Defined, object.Needed, err = runtimelib.Symbols(object.Path)
	return object, err
}

// CompileAll compiles sources in parallel. A file that fails alone, but that another includes, has no result.
func (b *Builder) CompileAll(ctx context.Context, sources []preproc.Source) []project.Result[*Object] {
	if len(sources) > 0 {
		// The first link would otherwise wait for it.
		ready := make(chan struct{})
		defer func() { <-ready }()
		go func() {
			defer close(ready)
			_, _ = runtimelib.For(ctx, sources[0], b.options.DataDir)
		}()
	}
	results := project.Each(ctx, "building", sources, func(source preproc.Source) (*Object, error) { return b.Compile(ctx, source) })
	return project.WithoutFragments(results, func(object *Object) []string { return object.Files })
}

// Link makes a program of some objects, with the compiler and flags of the first.
func (b *Builder) Link(ctx context.Context, objects ...*Object) (*Program, error) {
	source := objects[0].Source
	library, err := runtimelib.For(ctx, source, b.options.DataDir)
	if err != nil {
		return nil, err
	}
	program := &Program{DataDir: b.options.DataDir}
	if program.Path, err = b.scratchPath(stem(source)); err != nil {
		return nil, err
	}
	arguments := cflags.Parse(source.Flags).Words(cflags.Compile)
	for _, object := range objects {
		arguments = append(arguments, object.Path)
		if object.UnitID != "" {
			program.UnitIDs = append(program.UnitIDs, object.UnitID)
		}
	}
	arguments = slices.Concat(arguments, b.linkFlags, []string{"-w", "-lm", "-pthread", "-o", program.Path})
	return program, Compiler(ctx, source, library.LinkArguments(arguments, !b.options.CoverageOnly))
}

// Program compiles the sources and links all of them. The error joins those of the sources that failed.
func (b *Builder) Program(ctx context.Context, sources []preproc.Source) (*Program, error) {
	var objects []*Object
	var failures []error
	for _, result := range b.CompileAll(ctx, sources) {
		objects, failures = append(objects, result.Value), append(failures, result.Err)
	}
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	return b.Link(ctx, objects...)
}

func stem(source preproc.Source) string {
	return strings.TrimSuffix(filepath.Base(source.Path), filepath.Ext(source.Path))
}
