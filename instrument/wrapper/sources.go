package wrapper

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"bist/instrument/build"
	"bist/instrument/runtimelib"
	"bist/instrument/testmode"
	"bist/internal/atomicfile"
	"bist/internal/datadir"
	"bist/internal/settings"
	"bist/internal/toolcache"
	"bist/preproc"
	"bist/preproc/cflags"
	"bist/preproc/project"
)

// instruments reports whether an argument is a source for bist to instrument.
func (c *call) instruments(a cflags.Argument) bool {
	// A C++ compiler takes a .c file for C++.
	if !a.IsC() || a.Language == "" && strings.Contains(filepath.Base(c.compiler[0]), "++") {
		return false
	}
	return a.Value == "-" || !testmode.IsInstrumented(a.Value)
}

// compileSources compiles the C sources, and returns what is left of the line. In a link, objects take their places.
func (c *call) compileSources(ctx context.Context) (cflags.Line, error) {
	var rest cflags.Line
	add := func(language, input string) {
		if language = cmp.Or(language, "none"); language != cmp.Or(rest.Value("-x"), "none") {
			rest = append(rest, cflags.Parse([]string{"-x", language})...)
		}
		rest = append(rest, cflags.Argument{Words: []string{input}, Role: cflags.Input, Value: input})
	}
	var group errgroup.Group
	// With one small source there is little to share out, and idle threads spin.
	if inputs := c.line.Words(cflags.Input); len(inputs) == 1 && isSmall(inputs[0]) {
		runtime.GOMAXPROCS(1)
	}
	group.SetLimit(runtime.GOMAXPROCS(0))
	// Each file's diagnostics wait for those of the one before.
	turn := make(chan struct{})
	close(turn)
	for i, argument := range c.line {
		switch {
		case c.instruments(argument):
			output := cmp.Or(c.line.Value("-o"), stem(filepath.Base(argument.Value))+strings.NewReplacer("-c", ".o", "-S", ".s").Replace(c.stage()))
			if c.stage() == "" {
				output = filepath.Join(c.scratch, strconv.Itoa(i)+"-"+stem(filepath.Base(argument.Value))+".o")
				add("", output)
			}
			mine, next := turn, make(chan struct{})
			turn = next
			group.Go(func() error { return c.compile(ctx, argument.Value, output, mine, next) })
		case argument.Role == cflags.Input:
			add(argument.Language, argument.Value)
		case argument.Role != cflags.Language:
			rest = append(rest, argument)
		}
	}
	return rest, group.Wait()
}

// compile makes a source's object, and has the compiler judge the original.
func (c *call) compile(ctx context.Context, path, output string, turn <-chan struct{}, done chan<- struct{}) error {
	source, err := c.source(path)
	if err != nil {
		close(done)
		return err
	}
	job := build.Job{Standalone: !c.links(), Allocator: !c.CoverageOnly, Cache: c.cache, Stage: cmp.Or(c.stage(), "-c"), Output: output}
	building, abandon := context.WithCancel(ctx)
	defer abandon()
	rejection := sync.OnceValue(func() error {
		defer close(done)
		<-turn
		err := c.run(ctx, c.diagnosticArguments(source, path, job.Text))
		if err != nil {
			abandon()
		}
		return err
	})
	// A short parse is not worth a processor that make may have a use for.
	if !c.wantsLateWarnings() && isSmall(source.Path) && rejection() != nil {
		return rejection()
	}
	options, err := c.options(source)
	if err == nil {
		job.Runtime, err = runtimelib.For(ctx, source, options.DataDir)
	}
	if err != nil {
		return cmp.Or(rejection(), err)
	}
	job.Text, err = testmode.Make(ctx, source, options)
	if c.Show {
		if err = cmp.Or(rejection(), err); err != nil {
			return err
		}
		warnOfUnchecked(job.Text)
		return show(job)
	}
	if err == nil {
		go rejection() //nolint:errcheck // it is asked again below
		err = job.Run(building)
	}
	if refusal := cmp.Or(rejection(), ctx.Err()); refusal != nil {
		return withoutOutput(output, refusal)
	}
	if err != nil {
		return c.compileUnchecked(ctx, source, job, err)
	}
	warnOfUnchecked(job.Text)
	return withoutOutput(output, record(job.Text, options, path != "-"))
}

func isSmall(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.Size() < 64<<10
}

// withoutOutput deletes the output after a failure, or make would not come back for it.
func withoutOutput(output string, failure error) error {
	if info, err := os.Lstat(output); failure != nil && err == nil && info.Mode().IsRegular() {
		os.Remove(output)
	}
	return failure
}

func warnOfUnchecked(text *testmode.Text) {
	for _, warning := range text.Warnings() {
		fmt.Fprintln(os.Stderr, warning)
	}
}

// compileUnchecked lets the compiler have the last word on a source whose test-mode build failed.
func (c *call) compileUnchecked(ctx context.Context, source preproc.Source, job build.Job, cause error) error {
	if err := c.run(ctx, slices.Concat(source.Flags, []string{"-w", "-DBIST_TEST", job.Stage, "-x", "c", source.Path, "-o", job.Output})); err != nil {
		return err
	}
	if project.Rejected(cause) {
		cause = build.Miscarriage(source, cause)
	}
	fmt.Fprintf(os.Stderr, "bist: warning: %v; it is compiled without checks\n", cause)
	return nil
}

func show(job build.Job) error {
	job.Standalone = false
	parts, err := job.Source()
	if err == nil {
		_, err = io.WriteString(os.Stdout, strings.Join(parts, ""))
	}
	return err
}

// source returns the way to preprocess an input. Standard input is kept as a file, which reports can then show.
func (c *call) source(path string) (preproc.Source, error) {
	source := preproc.Source{Path: path, Dir: c.dir, Compiler: c.compiler, Flags: c.line.SourceFlags()}
	if path != "-" {
		return source, nil
	}
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		return source, err
	}
	source.Path = filepath.Join(datadir.In(c.dir), "stdin", toolcache.Key(string(text))+".c")
	source.Flags = slices.Concat([]string{"-iquote", ".", "-fmacro-prefix-map=" + source.Path + "=<stdin>"}, source.Flags)
	return source, atomicfile.Write(source.Path, text, 0o666)
}

func (c *call) options(source preproc.Source) (testmode.Options, error) {
	path := project.AbsPath(source)
	s, err := settings.Find(path, c.dir)
	if err != nil {
		return testmode.Options{}, err
	}
	options, err := testmode.NewOptions(s, datadir.ForSource(path, c.dir))
	options.Mode, options.Threads = c.Mode, testmode.FlagsShowThreads(c.line.All())
	return options, err
}

// record keeps what later commands need: the unit's map with its static findings, and the flags of a named source.
func record(text *testmode.Text, options testmode.Options, named bool) error {
	_, err := project.Contained(text.Source, func(preproc.Source) (testmode.Static, error) {
		return testmode.Conclude([]testmode.Digest{text.Digest()}, options)
	})
	if err != nil {
		err = text.WriteMap()
	}
	if err != nil || !named {
		return err
	}
	datadir.Signpost(text.Source.Dir, options.DataDir)
	return project.Record(options.DataDir, text.Source)
}

func stem(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }
