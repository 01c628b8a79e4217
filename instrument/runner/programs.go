// Package runner is "bist run": it builds each main among some sources into a program, and runs them in turn.
package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"sync"

	"bist/instrument/build"
	"bist/instrument/testmode"
	"bist/preproc"
	"bist/preproc/project"
)

// Program is a source with a main, and what became of it.
type Program struct {
	Name  string // its source, for messages
	Built *build.Program
	// Err says why it was not built; a failed source's own error is in Set.Sources.
	Err error
	// RunName names its run in the data folder, once it has run.
	RunName string
	Outcome build.Outcome
}

// Set is the programs among a project's sources.
type Set struct {
	Sources  []project.Result[*build.Object]
	Programs []*Program
	Warnings []string

	input *input
}

// ErrSource is the error of a program whose own source failed.
var ErrSource = errors.New("its source did not compile")

// Build compiles the sources, links each main with what it needs, and stores the static findings in the maps.
func Build(ctx context.Context, builder *build.Builder, sources []preproc.Source, options testmode.Options) (*Set, error) {
	// Old books, and beginners, leave declarations out. The newest compilers refuse that unless they are told.
	sources = slices.Clone(sources)
	for i := range sources {
		sources[i].Flags = slices.Concat([]string{"-Wno-implicit-function-declaration", "-Wno-implicit-int"}, sources[i].Flags)
	}
	var digests sync.Map
	builder.Inspect = func(text *testmode.Text) error {
		digests.Store(text.ID, text.Digest())
		return nil
	}
	set := &Set{Sources: builder.CompileAll(ctx, sources)}
	var objects []*build.Object
	var checked []testmode.Digest
	var mains []preproc.Source
	for _, result := range set.Sources {
		if result.Err == nil {
			digest, _ := digests.Load(result.Value.UnitID)
			objects, checked = append(objects, result.Value), append(checked, digest.(testmode.Digest))
			set.Warnings = append(set.Warnings, result.Value.Warnings...)
		}
		if result.Err == nil && result.Value.Defines("main") || result.Err != nil && seemsToHaveMain(result.Source) {
			mains = append(mains, result.Source)
		}
	}
	static, err := testmode.Conclude(checked, options)
	if err != nil {
		return nil, err
	}
	set.Warnings = append(set.Warnings, static.Warnings...)
	for _, result := range project.Each(ctx, "linking", mains, func(source preproc.Source) (*build.Program, error) {
		i := slices.IndexFunc(objects, func(o *build.Object) bool { return project.AbsPath(o.Source) == project.AbsPath(source) })
		if i < 0 {
			return nil, ErrSource
		}
		needed := build.WithNeeded(objects[i], objects)
		// A lone program is made of all the files, even those that act only through constructors or callbacks.
		if len(mains) == 1 && len(needed) < len(objects) {
			if program, err := builder.Link(ctx, slices.Concat(objects[i:], objects[:i])...); err == nil {
				return program, nil
			}
		}
		return builder.Link(ctx, needed...)
	}) {
		set.Programs = append(set.Programs, &Program{Name: project.Name(result.Source), Built: result.Value, Err: result.Err})
	}
	return set, ctx.Err()
}

var mainPattern = regexp.MustCompile(`\bmain\s*\(`)

// seemsToHaveMain guesses for a source that does not compile.
func seemsToHaveMain(source preproc.Source) bool {
	text, _ := os.ReadFile(project.AbsPath(source))
	return mainPattern.Match(text)
}

// PrintProblems says what could not be built or checked, and reports whether every source and program was built.
func (s *Set) PrintProblems(w io.Writer) (complete bool) {
	for _, warning := range s.Warnings {
		fmt.Fprintln(w, warning)
	}
	complete = project.PrintErrors(w, s.Sources) == 0
	for _, program := range s.Programs {
		if program.Err != nil && !errors.Is(program.Err, ErrSource) {
			complete = false
			fmt.Fprintf(w, "bist: cannot link %s:\n%v\n", program.Name, program.Err)
		}
	}
	return complete
}
