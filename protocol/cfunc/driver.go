package cfunc

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"bist/instrument/build"
	"bist/instrument/testmode"
	"bist/preproc"
	"bist/preproc/project"
	"bist/preproc/syntax"
)

//go:embed c/driver.c
var driverSource string

// Function names the user's function, and the one that sets it up, if any.
type Function struct{ Name, Init string }

// finder keeps the definitions of a Function as units go by.
type finder struct {
	Function
	sync.Mutex
	found map[string]*syntax.Symbol
}

func (f *finder) look(unit *syntax.Unit) {
	f.Lock()
	defer f.Unlock()
	for _, name := range []string{f.Name, f.Init} {
		if s := unit.Symbols[name]; defines(unit, name) && (f.found[name] == nil || s.Storage == syntax.External) {
			f.found[name] = s
		}
	}
}

func defines(unit *syntax.Unit, function string) bool {
	s := unit.Symbols[function]
	return s != nil && s.Defined && s.Type.Kind == syntax.Func
}

func (f *finder) call() (*Call, error) {
	for _, name := range []string{f.Name, f.Init} {
		switch s := f.found[name]; {
		case name == "":
		case s == nil:
			return nil, fmt.Errorf("the sources define no function %s", name)
		case s.Storage != syntax.External:
			return nil, fmt.Errorf("%s is static, so no test can call it", name)
		}
	}
	return NewCall(f.found[f.Name], f.found[f.Init])
}

// Driver is a test-mode program that serves calls of a function.
type Driver struct {
	*build.Builder
	*build.Program
}

// Build makes the driver from the source that defines the function, and those that it needs. The caller closes it.
func (f Function) Build(ctx context.Context, p *project.Project) (_ *Driver, err error) {
	options, err := testmode.ProjectOptions(p)
	if err != nil {
		return nil, err
	}
	builder, err := build.New(options, append(slices.Clip(p.LinkFlags), "-Wl,--wrap=main"))
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			builder.Close()
		}
	}()
	definitions := &finder{Function: f, found: map[string]*syntax.Symbol{}}
	builder.Inspect = func(text *testmode.Text) error {
		definitions.look(text.Unit)
		return nil
	}
	var objects []*build.Object
	for _, result := range builder.CompileAll(ctx, p.Sources) {
		objects, err = append(objects, result.Value), errors.Join(err, result.Err)
	}
	if err != nil {
		return nil, err
	}
	call, err := definitions.call()
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(objects, func(o *build.Object) bool { return o.Defines(f.Name) })
	if at < 0 {
		return nil, fmt.Errorf("%s is only inline, so no test can call it", f.Name)
	}
	home := objects[at]
	source := preproc.Source{Path: filepath.Join(builder.Dir(), "driver.c"), Dir: home.Source.Dir, Compiler: home.Source.Compiler,
		Flags: append(slices.Clip(home.Source.Flags), "-w", "-std=gnu11")}
	if err := os.WriteFile(source.Path, []byte(call.Declarations()+call.Source()+driverSource), 0o666); err != nil {
		return nil, err
	}
	driver, err := builder.CompilePlain(ctx, source)
	if err != nil {
		return nil, err
	}
	linked := build.WithNeeded(home, objects)
	for _, o := range build.WithNeeded(driver, objects) {
		if !slices.Contains(linked, o) {
			linked = append(linked, o)
		}
	}
	program, err := builder.Link(ctx, linked...)
	return &Driver{builder, program}, err
}
