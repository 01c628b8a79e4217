package probe

import (
	"cmp"
	"fmt"
	"slices"

	"bist/internal/cstring"
	"bist/preproc/flow"
	"bist/preproc/syntax"
	"bist/runtime/rundata"
)

const counterSize = 8

// newProbe gives a point a flag or a counter, and returns the expression that records it.
func (p *planner) newProbe(at *point) string {
	record := &p.Map.Points[at.id]
	record.Kind, record.At = rundata.Flag, int32(p.Map.Size)
	if p.options.Counts {
		record.Kind = rundata.Counter
		p.Map.Size += counterSize
	} else {
		p.Map.Size++
		p.Map.Flags++
	}
	return fmt.Sprintf("BIST_HIT(%d)", record.At)
}

// emit writes the function's probes into the plan.
func (f *function) emit() {
	// Each holds expressions, followed by commas, for a leaf's false and true outcomes.
	leaves := map[*syntax.Expr][2]string{}
	add := func(leaf *syntax.Expr, truth bool, text string) {
		both := leaves[leaf]
		both[syntax.Truth(truth)] += text
		leaves[leaf] = both
	}
	f.emitBranchless()
	for _, at := range f.points {
		if at.evidence == fromSuccessors && at.faults {
			f.leaveToFaults(at)
		}
		if at.evidence != probed || f.Map.Points[at.id].Kind != rundata.Inferred {
			continue
		}
		hit := f.newProbe(at)
		if at.edges == nil && at.stmt == nil {
			f.Entry[f.graph.Function] += hit + "; "
		} else if s := f.statementAt(at); s != nil {
			f.Before[s] += hit + "; "
		} else if head := at.edges[0].From; head.Switch == nil {
			add(head.Cond, at.edges[0].Kind == flow.True, hit+", ")
		} else {
			for _, edge := range at.edges {
				f.Case[cmp.Or(edge.Label, head.Switch)] = hit + "; "
			}
		}
	}
	for _, d := range f.tracked {
		for _, v := range valuesOf(len(d.leaves)) {
			add(d.leaves[v.Condition].Cond, v.Truth, d.update(v))
		}
		declaration, around := d.frame()
		f.Entry[f.graph.Function] = declaration + f.Entry[f.graph.Function]
		f.Around[d.expr] = around
	}
	for leaf, both := range leaves {
		inner, outer := f.Around[leaf], wrapLeaf(both[0], both[1], f.keepsValue[leaf])
		f.Around[leaf] = Wrap{outer.Before + inner.Before, inner.After + outer.After}
	}
}

func (f *function) leaveToFaults(at *point) {
	f.newProbe(at)
	for _, node := range at.passes {
		if node.Kind == flow.Eval {
			f.OnFault[node.Expr.At] = int(f.Map.Points[at.id].At)
		}
	}
}

// statementAt returns the statement that starts exactly when a point is reached, if there is one. A probe there is
// less work for the compiler than one within a condition.
func (f *function) statementAt(at *point) *syntax.Stmt {
	if at.stmt != nil {
		return at.stmt
	}
	ways := 0
	for _, edge := range at.edges {
		ways += len(edge.To.Preds)
	}
	if ways != 2*len(at.edges)-1 { // each label but the first is also entered from the one before
		return nil
	}
	for _, node := range at.block.Nodes {
		switch s := node.Stmt; {
		case node.Kind != flow.Begin || f.untouchable[s]:
			return nil
		case !isLabel(s):
			return s
		}
	}
	return nil
}

func wrapLeaf(whenFalse, whenTrue string, keepsValue bool) Wrap {
	switch {
	case keepsValue:
		return Wrap{"__extension__({ __auto_type bist_value = ((void)0, ",
			fmt.Sprintf("); bist_value ? (%s1) : (%s0); bist_value; })", whenTrue, whenFalse)}
	case whenFalse == "":
		return Wrap{"(", fmt.Sprintf(" && (%s1))", whenTrue)}
	case whenTrue == "":
		return Wrap{"(", fmt.Sprintf(" || (%s0))", whenFalse)}
	}
	return Wrap{"(", fmt.Sprintf(" ? (%s1) : (%s0))", whenTrue, whenFalse)}
}

// finish puts the MC/DC words after the flags, and writes the declarations that the probes need.
func (p *planner) finish() {
	words := roundUp(p.Map.Size, wordBits/8)
	for i := range p.Map.Points {
		if record := &p.Map.Points[i]; record.Kind == rundata.Bit {
			record.At += int32(8 * words)
		}
	}
	p.Map.Size = words + p.words*wordBits/8
	// The stores are volatile so that the compiler neither delays them past a crash nor keeps them out of a loop.
	name, page, dataDir := "bist_flags_"+p.options.UnitID, p.pageSize(), p.options.DataDir
	way := ""
	if p.options.CoverageOnly {
		way = "PLAINLY_" // with no checks around them, assembly would hinder the optimizer
	}
	hit := "BIST_" + way + "RAISE(" + name + ", n)"
	if p.options.Counts {
		hit = "__atomic_fetch_add((unsigned long long *)(BIST_FLAGS + (n)), 1, __ATOMIC_RELAXED)"
	} else if p.options.Threads {
		hit = "BIST_" + way + "RAISE_ONCE(" + name + ", n)"
	}
	show := "__atomic_fetch_or(BIST_WORD(n), bits, __ATOMIC_RELAXED)"
	if p.options.Bare {
		page, dataDir, show = wordBits/8, "", "(*BIST_WORD(n) |= bits)"
	}
	// The array is not static, as an inline function with external linkage could not name it. coverage.c finds it
	// through the section.
	p.Head = fmt.Sprintf(`volatile _Bool %[1]s[%[2]d] __attribute__((__used__, __aligned__(%[3]d), __visibility__("hidden"))) = {0};
void bist_coverage_start(void) __attribute__((__visibility__("hidden")));
static const struct { volatile void *flags; __SIZE_TYPE__ size; const char *id, *data_dir; void (*start)(void); } bist_unit
  __attribute__((__used__, __retain__, __section__("bist_units"), __aligned__(sizeof(void *)))) =
  {%[1]s, %[2]d, "%[4]s", %[5]s, bist_coverage_start};
#define BIST_FLAGS %[1]s
#define BIST_HIT(n) %[6]s
#define BIST_WORD(n) ((volatile unsigned *)(BIST_FLAGS + %[7]d) + (n))
#define BIST_SHOWN(n, bits) (__builtin_expect(bits & ~*BIST_WORD(n), 0) && %[8]s)
`, name, roundUp(max(p.Map.Size, 1), page), page, p.options.UnitID, cstring.Quote(dataDir), hit, words, show)
}

// pageSize returns the largest page that the target's kernels use.
func (p *planner) pageSize() int {
	if slices.ContainsFunc([]string{"__x86_64__", "__i386__", "__arm__", "__riscv", "__s390__"}, func(macro string) bool {
		_, defined := p.unit.Predefined[macro]
		return defined
	}) {
		return 4 << 10
	}
	return 64 << 10
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }
