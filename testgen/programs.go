package testgen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"golang.org/x/sync/errgroup"

	"bist/instrument/build"
	"bist/instrument/probe"
	"bist/instrument/testmode"
	"bist/preproc"
	"bist/preproc/project"
	"bist/preproc/syntax"
	"bist/testgen/harness"
	"bist/testgen/search"
)

// variant is a way to build the sources for the engine: for the search, or changeable.
type variant struct {
	*build.Builder
	changeable bool
	units      map[string]*harness.Unit // by path
	objects    map[string]*build.Object
}

func (g *generator) newVariant(ctx context.Context, mode testmode.Options, scratch string, changeable bool) (v *variant, err error) {
	v = &variant{changeable: changeable, units: map[string]*harness.Unit{}, objects: map[string]*build.Object{}}
	for i, source := range g.project.Sources {
		v.units[project.AbsPath(source)] = &harness.Unit{Source: source, Number: i, Changeable: changeable}
	}
	stated := &harness.Stated{Context: ctx, Settings: g.project.Settings, Scratch: scratch}
	mode.DataDir = scratch
	mode.Replan = func(unit *syntax.Unit, plan *probe.Plan, lvalue func(*syntax.Symbol) string) string {
		return v.units[unit.Files[0].Path].Prepare(unit, plan, lvalue, mode.Templates, stated)
	}
	v.Builder, err = build.New(mode, slices.Concat(g.project.LinkFlags, search.LinkFlags()))
	return v, err
}

// compile builds those of some sources that it has not yet. Those that fail have a summary.
func (v *variant) compile(ctx context.Context, sources []preproc.Source) (compiled []*harness.Unit, failed []Summary) {
	sources = slices.DeleteFunc(slices.Clone(sources), func(s preproc.Source) bool { return v.objects[project.AbsPath(s)] != nil })
	for i, source := range sources {
		// Both levels make the system's headers read the same.
		sources[i].Flags = slices.Concat(source.Flags, []string{map[bool]string{false: "-O1", true: "-Og"}[v.changeable], "-g0", "-fno-common"})
	}
	for _, result := range v.CompileAll(ctx, sources) {
		path := project.AbsPath(result.Source)
		if err := cmp.Or(result.Err, errors.Join(v.units[path].Problems...)); err != nil {
			failed = append(failed, Summary{Source: path, Err: err})
		} else {
			compiled, v.objects[path] = append(compiled, v.units[path]), result.Value
		}
	}
	return compiled, failed
}

func (v *variant) link(ctx context.Context, engine string, h *harness.Harness) (*build.Program, error) {
	var objects []*build.Object
	for _, u := range h.Linked {
		objects = append(objects, v.objects[u.Path()])
	}
	return search.Link(ctx, v.Builder, engine, h, objects)
}

// compile builds the engine, and each source for the search.
func (g *generator) compile(ctx context.Context, mode testmode.Options, scratch string) ([]Summary, error) {
	var group errgroup.Group
	group.Go(func() (err error) {
		g.engine, err = search.Engine(ctx, g.project.Sources[0].Compiler, scratch)
		return err
	})
	compiled, failed := g.steady.compile(ctx, g.project.Sources)
	g.analysis = harness.Analyse(compiled, mode.Templates)
	return failed, cmp.Or(group.Wait(), ctx.Err())
}

// linkedWith returns a unit, some partners, and all that they need. No other program is among them.
func (g *generator) linkedWith(home *harness.Unit, partners []*harness.Unit) []*harness.Unit {
	var others []*build.Object
	units := map[*build.Object]*harness.Unit{}
	for _, u := range g.analysis.Units {
		if units[g.steady.objects[u.Path()]] = u; u.Defines("main") == nil && u.Defines(harness.FuzzTarget) == nil {
			others = append(others, g.steady.objects[u.Path()])
		}
	}
	var linked []*harness.Unit
	for _, start := range append([]*harness.Unit{home}, partners...) {
		for _, object := range build.WithNeeded(g.steady.objects[start.Path()], others) {
			if !slices.Contains(linked, units[object]) {
				linked = append(linked, units[object])
			}
		}
	}
	return linked
}

var undefined = regexp.MustCompile("undefined (?:reference to|symbol:) [`'‘]?([A-Za-z_$][\\w$]*)")

// link makes a unit's harness and its program. The linker says what needs a stub.
func (g *generator) link(ctx context.Context, home *harness.Unit) (*harness.Harness, *build.Program, error) {
	targets := home.Targets(g.Functions)
	linked := g.linkedWith(home, g.analysis.Partners(home, targets))
	for missing := []string{}; ; {
		h := g.analysis.New(linked, targets, len(g.Functions) > 0, missing)
		program, err := g.steady.link(ctx, g.engine, h)
		if err == nil {
			return h, program, nil
		}
		known := len(missing)
		for _, match := range undefined.FindAllStringSubmatch(err.Error(), -1) {
			if !slices.Contains(missing, match[1]) {
				missing = append(missing, match[1])
			}
		}
		if len(missing) == known {
			return nil, nil, err
		}
	}
}

// linkChangeable makes a second program for a harness, in which the engine can change the code.
func (g *generator) linkChangeable(ctx context.Context, h *harness.Harness) (*build.Program, error) {
	var sources []preproc.Source
	for _, u := range h.Linked {
		sources = append(sources, u.Source)
	}
	if _, failed := g.changeable.compile(ctx, sources); len(failed) > 0 {
		return nil, failed[0].Err
	}
	for _, u := range h.Linked {
		if twin := g.changeable.units[u.Path()]; len(twin.Sites) != len(u.Sites) || len(twin.Nudges) != len(u.Nudges) {
			return nil, fmt.Errorf("%s reads differently the second time", u.Path())
		}
	}
	return g.changeable.link(ctx, g.engine, h)
}
