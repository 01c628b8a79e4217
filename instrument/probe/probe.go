// Package probe decides where a unit's coverage probes go, and writes the map that says what they mean.
//
// A point is something that a report asks about: a function's start, a line's first statement, an outcome of a
// condition. Most points get no probe, as other points' probes imply them; see infer.
package probe

import (
	"slices"
	"strings"
	"time"

	"bist/preproc/flow"
	"bist/preproc/syntax"
	"bist/runtime/rundata"
)

// Options chooses what the probes record.
type Options struct {
	UnitID  string // hexadecimal
	DataDir string // absolute
	// Threads says that the program has threads, which would slow each other by storing to the same flags. Probes
	// then test a flag first. A unit that starts threads itself, or is compiled with -pthread, needs no telling.
	Threads bool
	// Counts gives every point an atomic counter.
	Counts bool
	// CoverageOnly says that the unit has no checks, so that running its code says nothing of its faults.
	// Such a build is for speed, so its probes also take it that no access faults; see mayStop.
	CoverageOnly bool
	// MayCrash holds the accesses through a pointer that may be wild, which no check would foresee.
	MayCrash map[*syntax.Expr]bool
	// Bare says that the target is a microcontroller, which has no pages and may have no atomics, and so no Counts.
	Bare bool
}

// Wrap is text to put around an expression's value.
type Wrap struct{ Before, After string }

// Plan is the C that the rewriter inserts for coverage. None of it may hold a line break, but for Head.
type Plan struct {
	// Head stands at file scope, before the unit's own text.
	Head string
	// Entry holds declarations and statements for the start of a function's body.
	Entry map[*syntax.Function]string
	// Before holds statements to run at a statement's flow.Begin node.
	Before map[*syntax.Stmt]string
	// Around wraps an expression, which the rewriter has put in parentheses. It must keep the value's truth, and
	// for a switch's value or the left side of GNU's ?: the value itself.
	Around map[*syntax.Expr]Wrap
	// Case holds statements to run only when the switch itself jumps to this Case or Default, not on falling in.
	// Under a Switch without a default, it holds those to run when no case matches.
	Case map[*syntax.Stmt]string
	// OnFault gives, by an expression's At, the flag that the runtime must set at a fault there. No probe sets it:
	// but for the fault, a later one would have shown as much.
	OnFault map[int]int

	// Map says what the probes mean.
	Map *rundata.Map
	// Taken gives the point of each outcome that counts.
	Taken map[*flow.Edge]rundata.PointID
}

// planner holds what the functions of a unit share.
type planner struct {
	*Plan
	unit     *syntax.Unit
	options  Options
	files    map[int32]*rundata.File // by index in Unit.Files
	ordinals map[origin]int          // for functions that a macro defines
	prompt   map[*syntax.Symbol]bool // the functions that are sure to return
	words    int                     // of MC/DC bits
}

// New plans the probes of a unit, given the flow graph of each of its functions.
func New(unit *syntax.Unit, graphs []*flow.Graph, options Options) *Plan {
	options.Threads, options.Counts = options.Threads || usesThreads(unit), options.Counts && !options.Bare
	p := &planner{
		Plan: &Plan{
			Entry: map[*syntax.Function]string{}, Before: map[*syntax.Stmt]string{},
			Around: map[*syntax.Expr]Wrap{}, Case: map[*syntax.Stmt]string{}, OnFault: map[int]int{},
			Map: &rundata.Map{
				ID: options.UnitID, DataDir: options.DataDir, Built: time.Now(), Points: make([]rundata.Point, 1),
				Counted: options.Counts, CoverageOnly: options.CoverageOnly, BigEndian: unit.Target.BigEndian,
			},
			Taken: map[*flow.Edge]rundata.PointID{},
		},
		unit: unit, options: options, ordinals: map[origin]int{}, prompt: map[*syntax.Symbol]bool{},
	}
	p.listFiles()
	for _, graph := range graphs {
		p.prompt[graph.Function.Symbol] = p.isPrompt(graph)
	}
	for _, graph := range graphs {
		// A header of the project's, such as bist.h, can declare itself the system's.
		if !unit.Tokens[graph.Function.Body.First].System {
			p.plan(graph)
		}
	}
	for _, file := range p.Map.Files {
		slices.SortStableFunc(file.Marks, rundata.Mark.Compare)
	}
	p.finish()
	return p.Plan
}

func (p *planner) listFiles() {
	indexes := map[string]int{}
	for i, file := range p.unit.Files {
		if _, listed := indexes[file.Path]; !listed && (i == 0 || !file.System && !strings.HasPrefix(file.Name, "<")) {
			indexes[file.Path] = len(p.Map.Files)
			p.Map.Files = append(p.Map.Files, rundata.File{Path: file.Path, Hash: rundata.HashOf(file.Text)})
		}
	}
	p.files = map[int32]*rundata.File{}
	for i, file := range p.unit.Files {
		if index, listed := indexes[file.Path]; listed {
			p.files[int32(i)] = &p.Map.Files[index]
		} else {
			p.files[int32(i)] = &rundata.File{}
		}
	}
}

// fileOf returns the part of the map for the file that a token stands in.
func (p *planner) fileOf(token int) *rundata.File { return p.files[p.unit.Tokens[token].File] }

// usesThreads reports whether a unit starts threads, or is compiled for them.
func usesThreads(unit *syntax.Unit) bool {
	return slices.ContainsFunc([]string{"_REENTRANT", "_OPENMP", "pthread_create", "thrd_create"}, func(name string) bool {
		_, defined := unit.Predefined[name]
		return defined || unit.Symbols[name] != nil
	})
}
