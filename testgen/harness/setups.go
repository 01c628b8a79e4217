package harness

import (
	"slices"
	"strings"

	"bist/preproc/syntax"
)

// Library functions by what they need of the harness.
var (
	stdinReaders = []string{"stdin", "scanf", "getchar", "gets", "vscanf"}
	fileUsers    = []string{"fopen", "fopen64", "open", "open64", "openat", "creat", "mkdir", "mkstemp", "freopen", "chdir", "pipe", "dup", "opendir"}
)

func uses(symbols []*syntax.Symbol, names ...string) bool {
	return slices.ContainsFunc(symbols, func(s *syntax.Symbol) bool { return !s.Defined && slices.Contains(names, s.Name) })
}

// Uses reports whether the targets lead to any of some library functions.
func (h *Harness) Uses(names ...string) bool { return uses(h.Symbols, names...) }

// CallsAny reports whether a function itself calls any of some library functions.
func (p *Project) CallsAny(f *syntax.Function, names ...string) bool {
	return uses(p.facts[f].callees, names...)
}

// findSetups lists the inputs of a function other than its arguments.
func (h *Harness) findSetups(op *Op) {
	functions, symbols := h.reach(op.Function)
	setup := func(key string, make func() *Op) {
		if _, tried := h.setups[key]; !tried {
			h.setups[key] = make()
		}
		if h.setups[key] != nil {
			op.Setups = append(op.Setups, h.setups[key])
		}
	}
	text := func(kind OpKind, name string) func() *Op {
		return func() *Op {
			char := h.Home.Target.Char
			return h.addOp(&Op{Kind: kind, Name: name}, Member{Shape: h.sequence(&Shape{Type: h.Home.Target.PointerTo(char), Flags: Scanned, Most: longestBuffer}, char, 0)})
		}
	}
	if uses(symbols, stdinReaders...) || op.Name == "main" && uses(symbols, "read") {
		setup("<stdin>", text(Stdin, "stdin"))
	}
	if uses(symbols, fileUsers...) {
		for _, name := range append([]string{fileNames[0]}, h.openedNames(functions)...) {
			setup("<file>"+name, text(File, name))
		}
	}
	indirect := slices.ContainsFunc(functions, func(f *syntax.Function) bool { return h.facts[f].callsIndirectly })
	for _, stub := range h.Stubs {
		if stub.Missing && uses(symbols, stub.Name) || !stub.Missing && indirect {
			op.Setups = append(op.Setups, each(stub.Queues, func(q *Queue) *Op { return q.Op })...)
		}
	}
	for _, r := range h.RegistersOf([]*Op{op}) {
		op.Flags |= Polls
		setup(r.Text(), func() *Op { return h.addRegisterAssignment(r) })
	}
	if op.Name == FuzzTarget {
		op.Setups = nil
		return
	}
	for _, s := range symbols {
		if h.Home.Symbols[s.Name] == s && op.Name != "main" && (isSettable(s) || slices.Contains(h.Absent, s) && s.Type.Size > 0 && s.Type.Kind != syntax.Func) {
			setup(s.Name, func() *Op { return h.addAssignment(s) })
		}
	}
	for _, entry := range h.Home.fallible {
		if indirect || uses(symbols, entry.Name) {
			op.Flags |= MayFail
		}
	}
}

// openedNames returns the plain file names that functions open.
func (h *Harness) openedNames(functions []*syntax.Function) (names []string) {
	for _, f := range functions {
		syntax.Visitor{Expr: func(e *syntax.Expr) bool {
			if callee := e.Callee(); callee != nil && slices.Contains(fileUsers, callee.Name) && len(e.Args) > 0 {
				if name := e.Args[0].Uncast(); name.Kind == syntax.StringConst && name.Text != "" && !strings.Contains(name.Text, "/") {
					names = append(names, name.Text)
				}
			}
			return true
		}}.WalkStmt(f.Body)
	}
	return names
}

func (h *Harness) addAssignment(s *syntax.Symbol) *Op {
	shape := h.shapeOf(slot{name: s.Name, typ: s.Type, use: &usage{read: true, nullTolerated: true}}, 0)
	if shape == nil || lockType.MatchString(s.Type.Typedef) {
		return nil
	}
	op := &Op{Kind: Assign, Name: s.Name, Global: s, Unit: h.Home}
	if (h.assigned[s.Name] && !s.Type.Volatile || s.Storage != syntax.External && !s.Type.Volatile) && s.Defined || s.Type.Kind == syntax.Pointer {
		op.Flags = Internal
	}
	return h.addOp(op, Member{Name: s.Name, Shape: shape})
}
