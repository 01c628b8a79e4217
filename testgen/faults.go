package testgen

import (
	"context"
	"path/filepath"
	"slices"

	"bist/internal/finding"
	"bist/testgen/harness"
	"bist/testgen/search"
	"bist/testgen/suite"
)

// Fault is a fault with a test that reproduces it.
type Fault struct {
	finding.Finding
	Test, File string
}

// writeFaults adds a test for each fault that one reproduces.
func (g *generator) writeFaults(ctx context.Context, h *harness.Harness, found []search.Fault) (faults []Fault, err error) {
	d, err := g.newDraft(h, filepath.Join(g.Dir, suite.FaultsDir, g.fileName(h.Home)))
	if err != nil {
		return nil, err
	}
	d.Faults = true
	for _, fault := range found {
		c := newFaultCase(h, &fault)
		if first := g.faultHomes[c.Name]; first != nil && first != h.Home || slices.ContainsFunc(faults, func(f Fault) bool { return f.Test == c.Name }) {
			continue
		}
		if g.faultHomes[c.Name] = h.Home; d.names[c.Name] == 0 {
			d.Cases = append(d.Cases, c)
		}
		fault.Column = max(fault.Column, 1)
		faults = append(faults, Fault{finding.Finding{Position: fault.Position, Severity: finding.Error, Rule: finding.Rule(fault.Rule), Message: fault.Message}, c.Name, d.Path})
	}
	run, err := d.settle(ctx, func(results []suite.Result, _ bool) (changed bool) {
		for _, result := range results {
			if result.Passed {
				d.drop(result.Name)
				changed = true
			}
		}
		return changed
	})
	faults = slices.DeleteFunc(faults, func(f Fault) bool { return d.names[f.Test] == 0 && !slices.Contains(d.caseNames(), f.Test) })
	if run != nil {
		for _, logged := range run.Findings() {
			if i := slices.IndexFunc(faults, func(f Fault) bool {
				return f.File == d.Path && f.Position.File == logged.File && f.Line == logged.Line && f.Rule == logged.Rule
			}); i >= 0 {
				faults[i].Finding = logged
			}
		}
	}
	return faults, err
}
