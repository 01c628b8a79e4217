// Package engine is the whole-program analysis.
//
// It executes each function symbolically, callees first. A block is run for a small set of states, each standing for
// some paths; where paths meet, states that agree on their hazards (what is unset, null, freed or owned) are merged.
// The states at a function's end give its summary. A call applies that summary, or, where the caller hands over
// something that the summary cannot judge, runs the callee again on the caller's state.
//
// Whatever the engine loses track of counts as correct. A value that it had to forget is blurred, and a branch on a
// blurred value silences the hazards that depend on the path (see doubt.go). All budgets count steps, never time, so
// the findings do not depend on the machine.
//
// Not modelled: threads and signals, the values of floating types, aliases between pointers that a function is
// given, and allocations that fail unnoticed.
package engine

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"bist/internal/finding"
	"bist/preproc/analysis/ir"
	"bist/templates"
)

// Finding is a finding with the places that it stems from.
type Finding struct {
	finding.Finding
	// Origin is where the faulty value or object was made, if that is known.
	Origin finding.Position
	// Call is, for a fault that a caller causes, the call in that caller.
	Call finding.Position
}

// Result holds the findings, in no useful order and with repeats.
type Result struct {
	Findings []Finding
	// Simplified counts the functions that ran out of budget and got the cheaper analysis.
	Simplified int
	// Failed holds the functions on which the engine itself went wrong, with the cause.
	Failed []string
}

// Analyse checks the units as one program.
func Analyse(units []*ir.Unit, library *templates.Library) Result {
	p := link(units, library)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(p.functions)) {
		workers.Go(func() {
			// A function waits only for earlier ones, which some worker has already taken.
			m := newMachine()
			for i := next.Add(1) - 1; i < int64(len(p.functions)); i = next.Add(1) - 1 {
				m.analyse(p.functions[i])
			}
		})
	}
	workers.Wait()
	return p.result()
}

// verdict is what the analysis of one function yields, beside its summary.
type verdict struct {
	faults     []*fault
	simplified bool
	failure    string
	// followed says, for each callee, whether every call of it was run on the caller's state.
	followed map[*function]bool
	// seen holds the faults that arose in such runs, reported or not.
	seen map[faultKey]bool
}

// result gathers the findings. Where every call of a function was run on its caller's state, a fault on some paths
// that none of those runs met is dropped: the callers rule it out.
func (p *program) result() (r Result) {
	followed, seen := map[*function]bool{}, map[faultKey]bool{}
	for _, f := range p.functions {
		for callee := range f.verdict.followed {
			if callee.order > f.order {
				followed[callee] = false // it is part of a recursion
			}
		}
	}
	for _, f := range slices.Backward(p.functions) {
		if !followed[f] {
			for callee, always := range f.verdict.followed {
				before, called := followed[callee]
				followed[callee] = always && (before || !called)
			}
		}
		// Code elsewhere may call it too. Its risky calls, which are no faults, still go by the calls that are known.
		open := f.global.exposed || !f.global.Static && !p.hasMain
		for key := range f.verdict.seen {
			seen[key] = seen[key] || !followed[f] || open && key.rule != finding.RiskyCall
		}
		for _, fault := range f.verdict.faults {
			if fault.certain && fault.share > nearlyAll || !followed[f] || seen[fault.faultKey] || open && fault.rule != finding.RiskyCall {
				r.Findings = append(r.Findings, fault.finding)
			}
		}
		if f.verdict.simplified {
			r.Simplified++
		}
		if f.verdict.failure != "" {
			r.Failed = append(r.Failed, f.verdict.failure)
		}
	}
	return r
}
