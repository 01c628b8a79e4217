package harness

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"bist/preproc/syntax"
	"bist/testgen/ctext"
	"bist/testgen/trace"
)

// FuzzTarget is the name of a libFuzzer harness.
const FuzzTarget = "LLVMFuzzerTestOneInput"

// OpKind is the engine's bist_op_kind.
type OpKind uint8

// The kinds of operation.
const (
	Function OpKind = iota
	Declare         // a struct of the caller's
	Assign          // a global
	Feed            // a buffer and its length, in a struct
	Supply          // what a stub gives
	Stdin
	File
)

// OpFlags are the engine's bist_op_flags.
type OpFlags uint32

// The flags of an operation.
const (
	Target OpFlags = 1 << iota
	Internal
	Destroys
	Initializes
	NeedsInit
	Alone
	ReturnsMade
	ZeroIsGood
	ZeroIsBad
	MayFail
	ReturnsInt
	ReturnsPointer
)

// Op is one step that a test can take.
type Op struct {
	Index    int
	Kind     OpKind
	Flags    OpFlags
	Name     string
	Shape    *Shape
	Makes    uint64
	Group    int
	Setups   []*Op
	Unit     *Unit
	Function *syntax.Function
	Global   *syntax.Symbol
	Queue    *Queue
	Stub     *Stub
}

// Skip names a function that is not called directly.
type Skip struct{ Name, Reason string }

// Harness is all that can be done in the tests of one source file, its home.
type Harness struct {
	*Project
	Home    *Unit
	Linked  []*Unit // the home first
	Shapes  []*Shape
	Ops     []*Op
	Stubs   []*Stub
	Absent  []*syntax.Symbol // objects, and functions without a stub, that nothing defines
	Skipped []Skip
	// Sites holds those of all linked units, in order; Reached says which functions the targets lead to.
	Sites   []*trace.Site
	Reached map[*syntax.Function]bool
	Symbols []*syntax.Symbol          // that those use
	Helping map[*syntax.Function]bool // what the other operations lead to

	named   bool
	records map[*syntax.Record]*Shape
	handles []handleType
	setups  map[string]*Op
	queues  int
}

type handleType struct {
	key string
	typ *syntax.Type // the pointer
}

var (
	destroyerName   = regexp.MustCompile(`(?i)free|delete$|destroy|close|release|dispose|dealloc|(^|_)deinit|(?-i:De[iI]nit)|cleanup|fini$|_end$|[a-z](?-i:End)$`)
	initializerName = regexp.MustCompile(`(?i)init|setup|create|open|_new$`)
	removerName     = regexp.MustCompile(`(?i)remove|detach|unlink|erase|delete|replace|_del$|after|before`)
	privateHeader   = regexp.MustCompile(`(?i)(priv|intern|impl\b|_int\b)[^/]*\.h$`)
	sendingName     = regexp.MustCompile(`(?i)write|send|transmit|_tx|put|print|log`)
)

// Targets returns the unit's functions that are to be tested: the named ones, or else all.
func (u *Unit) Targets(names []string) (targets []*syntax.Function) {
	if fuzz := u.Defines(FuzzTarget); fuzz != nil && len(names) == 0 {
		names = []string{FuzzTarget}
	}
	for _, f := range u.Functions {
		if len(names) == 0 || slices.Contains(names, f.Symbol.Name) {
			targets = append(targets, f)
		}
	}
	return targets
}

// Partners returns the other units that make or change what the targets take.
func (p *Project) Partners(home *Unit, targets []*syntax.Function) (partners []*Unit) {
	h := &Harness{Project: p, Home: home}
	for _, f := range h.helpers(targets, p.Units) {
		if u := p.facts[f].unit; u != home && !slices.Contains(partners, u) {
			partners = append(partners, u)
		}
	}
	return partners
}

// New makes the harness for some of a unit's functions. missing names what no linked unit or library defines.
func (p *Project) New(linked []*Unit, targets []*syntax.Function, named bool, missing []string) *Harness {
	h := &Harness{
		Project: p, Home: linked[0], Linked: linked, named: named, Reached: map[*syntax.Function]bool{}, Helping: map[*syntax.Function]bool{},
		records: map[*syntax.Record]*Shape{}, setups: map[string]*Op{}, handles: make([]handleType, 1),
	}
	for _, u := range linked {
		h.Sites = append(h.Sites, u.Sites...)
	}
	for _, name := range missing {
		h.supplyMissing(name)
	}
	functions, symbols := p.reach(targets...)
	for _, f := range functions {
		h.Reached[f] = true
	}
	h.Symbols = symbols
	for _, f := range targets {
		if reason := h.addFunction(f, Target); reason != "" {
			h.Skipped = append(h.Skipped, Skip{f.Symbol.Name, reason})
		}
	}
	for _, f := range h.helpers(targets, linked) {
		h.addFunction(f, 0)
		helping, _ := p.reach(f)
		for _, g := range helping {
			h.Helping[g] = true
		}
	}
	for id := 1; id < len(h.handles); id++ {
		h.addDeclaration(uint64(id))
	}
	h.skipUnmakeable()
	h.findGroups()
	for _, op := range h.Ops {
		if op.Kind == Function {
			h.findSetups(op)
		}
	}
	return h
}

func (h *Harness) supplyMissing(name string) {
	for _, u := range h.Linked {
		if s := u.Symbols[name]; s != nil && s.Type.Kind == syntax.Func && canStub(s.Type) {
			stub := h.newStub(name, s.Type)
			stub.Missing, stub.Declared = true, u == h.Home
			return
		} else if s != nil {
			h.Absent = append(h.Absent, s)
			return
		}
	}
}

func (h *Harness) slotsOf(f *syntax.Function) []slot {
	slots := make([]slot, len(f.Params))
	for i, p := range f.Params {
		slots[i] = slot{name: cmp.Or(p.Name, "argument"), typ: p.Type, use: h.facts[f].params[i], rules: h.facts[f].unit.rules[f]}
	}
	return slots
}

// helpers returns the functions, other than targets, that a test may need first: they share a type of handle with a
// target, or a global.
func (h *Harness) helpers(targets []*syntax.Function, units []*Unit) (helpers []*syntax.Function) {
	keysOf := func(f *syntax.Function) (keys []string) {
		for _, s := range append(h.slotsOf(f), slot{typ: f.Symbol.Type.Elem, use: &usage{}}) {
			keys = append(keys, h.handleType(s))
		}
		return slices.DeleteFunc(keys, func(key string) bool { return key == "" })
	}
	stateOf := func(from ...*syntax.Function) (names []string) {
		_, symbols := h.reach(from...)
		for _, s := range symbols {
			if s.Defined && h.assigned[s.Name] {
				names = append(names, s.Name)
			}
		}
		return names
	}
	var wanted []string
	for _, f := range targets {
		if f.Symbol.Name == FuzzTarget {
			return nil
		}
		wanted = append(wanted, keysOf(f)...)
	}
	// A struct that the home initializes may mean something else to another unit.
	var initialized []string
	for _, f := range h.Home.Functions {
		if slots := h.slotsOf(f); len(slots) > 0 && initializerName.MatchString(f.Symbol.Name) && !h.isInternal(f) && f.Symbol.Type.Elem.Kind != syntax.Pointer {
			initialized = append(initialized, h.handleType(slots[0]))
		}
	}
	hasState := len(stateOf(targets...)) > 0
	for _, u := range units {
		for _, f := range u.Functions {
			s := f.Symbol
			if slices.Contains(targets, f) || s.Storage != syntax.External || s.Name == "main" || u != h.Home && (h.Home.Symbols[s.Name] == nil || h.exports[s.Name] != f || h.isInternal(f)) {
				continue
			}
			if slices.ContainsFunc(keysOf(f), func(key string) bool {
				return slices.Contains(wanted, key) && (u == h.Home || !slices.Contains(initialized, key))
			}) || u == h.Home && hasState && len(h.Assigns([]*syntax.Function{f})) > 0 {
				helpers = append(helpers, f)
			}
		}
	}
	return helpers
}

// handleType returns the key of the handle that a parameter takes, directly or in a variable; or "".
func (h *Harness) handleType(s slot) string {
	t := s.typ
	if t.Kind != syntax.Pointer {
		return ""
	}
	if t.Elem.Kind == syntax.Pointer && !s.use.walked {
		t = t.Elem
	}
	switch to := t.Elem; {
	case to.IsRecord() && !isStream(t) && !s.use.walked:
		return recordKey(to)
	case to.Kind == syntax.Void && to.Typedef != "":
		return to.Typedef
	case to.Kind == syntax.Void && t.Typedef != "" && h.isReturned(t.Typedef):
		return t.Typedef
	}
	return ""
}

func (h *Harness) isReturned(typedef string) bool {
	return !strings.Contains(strings.ToLower(typedef), "void") &&
		slices.ContainsFunc(h.Home.Functions, func(f *syntax.Function) bool { return f.Symbol.Type.Elem.Typedef == typedef })
}

func (h *Harness) handleID(s slot, pointer *syntax.Type) uint64 {
	key := h.handleType(s)
	id := slices.IndexFunc(h.handles, func(known handleType) bool { return known.key == key })
	if id < 0 {
		id, h.handles = len(h.handles), append(h.handles, handleType{key, pointer})
	}
	return uint64(id)
}

func (h *Harness) handle(s slot) *Shape {
	shape, pointer := &Shape{Kind: Handle, Type: s.typ, Flags: nullFlags(s)}, s.typ
	if pointer.Elem.Kind == syntax.Pointer {
		shape.Kind, pointer = Variable, pointer.Elem
	}
	if !pointer.Elem.Const {
		shape.Flags |= Writable
	}
	shape.Low = h.handleID(s, pointer)
	return h.add(shape)
}

func (h *Harness) addOp(op *Op, members ...Member) *Op {
	op.Index, op.Shape = len(h.Ops), h.add(&Shape{Kind: Call, Type: h.Home.Target.Int, Members: members, Op: op})
	h.Ops = append(h.Ops, op)
	return op
}

// isInternal reports a function whose callers are all known, and may keep to rules of their own.
func (p *Project) isInternal(f *syntax.Function) bool {
	s, u := f.Symbol, p.facts[f].unit
	isPrivate := s.Storage != syntax.External || s.Has("visibility") && u.isHidden(f) || strings.HasPrefix(s.Name, "_") ||
		slices.ContainsFunc(s.Declarators, func(d *syntax.Declarator) bool { return privateHeader.MatchString(u.FileOf(d.Name).Path) })
	return isPrivate && (p.facts[f].isCalled || s.AddressTaken)
}

// Serves returns the functions that a unit's tests should answer for: its own, and the internal ones that they lead to.
// It is nil where only other units have the right to call it.
func (p *Project) Serves(u *Unit) map[*syntax.Function]bool {
	if !slices.ContainsFunc(u.Functions, func(f *syntax.Function) bool { return !p.isInternal(f) }) {
		return nil
	}
	served := map[*syntax.Function]bool{}
	functions, _ := p.reach(u.Functions...)
	for _, f := range functions {
		other := p.facts[f].unit
		served[f] = other == u || !slices.ContainsFunc(other.Functions, func(g *syntax.Function) bool { return !p.isInternal(g) })
	}
	return served
}

func (u *Unit) isHidden(f *syntax.Function) bool {
	spans := append(each(f.Symbol.Declarators, func(d *syntax.Declarator) syntax.Span { return syntax.Span{First: max(0, d.First-16), Last: d.Last} }),
		syntax.Span{First: f.First, Last: f.Body.First})
	return slices.ContainsFunc(spans, func(span syntax.Span) bool {
		text := u.Expansion(span)
		return strings.Contains(text, `"hidden"`) || strings.Contains(text, `"internal"`)
	})
}

// addFunction returns the reason if it cannot.
func (h *Harness) addFunction(f *syntax.Function, flags OpFlags) string {
	u, name, result := h.facts[f].unit, f.Symbol.Name, f.Symbol.Type.Elem
	if u.rules[f].skip {
		return "it is marked to be skipped"
	} else if reason := whyUncallable(f); reason != "" {
		return reason
	}
	slots := h.slotsOf(f)
	if name == "main" && len(slots) >= 2 {
		slots[0].name, slots[1].use = "argc", &usage{walked: true}
	} else if name == FuzzTarget && len(slots) == 2 {
		slots[0].use, slots[1].name = &usage{walked: true, read: true}, "size"
	}
	op, members := &Op{Name: name, Flags: flags, Unit: u, Function: f}, []Member{}
	for i, shape := range h.shapesOf(slots, 0) {
		if shape == nil && slots[i].typ.Kind == syntax.Pointer && slots[i].use.nullTolerated {
			shape = h.add(&Shape{Kind: Choice, Type: slots[i].typ, Flags: nullFlags(slots[i])})
		} else if shape == nil {
			return fmt.Sprintf("bist cannot make its parameter '%s'", slots[i].typ.Declare(slots[i].name))
		}
		if members = append(members, Member{Name: f.Params[i].Name, Shape: shape}); shape.Kind == Variable {
			op.Makes = shape.Low
		}
	}
	if made := (slot{typ: result, use: &usage{}}); h.handleType(made) != "" && result.Elem.Kind != syntax.Pointer && op.Makes == 0 {
		op.Makes, op.Flags = h.handleID(made, result), op.Flags|ReturnsMade
	}
	if len(members) > 0 && members[0].Shape.Kind == Handle && members[0].Shape.Has(Writable) && op.Makes == 0 {
		switch {
		case len(members) == 1 && (slots[0].use.freed || destroyerName.MatchString(name)):
			op.Flags |= Destroys
		case initializerName.MatchString(name):
			op.Flags |= Initializes | map[syntax.TypeKind]OpFlags{syntax.Integer: ZeroIsGood, syntax.Bool: ZeroIsBad}[result.Kind]
		}
	}
	if result.Kind == syntax.Integer && result.Signed && result.Size == 4 {
		op.Flags |= ReturnsInt
	} else if result.Kind == syntax.Pointer {
		op.Flags |= ReturnsPointer
	}
	if name == "main" || name == FuzzTarget {
		op.Flags |= Alone
	}
	// What is to be taken out of a container must be in it, and nothing says how to arrange that.
	handles := len(slices.DeleteFunc(slices.Clone(members), func(m Member) bool { return m.Shape.Kind != Handle }))
	if h.isInternal(f) && !h.named || handles > 1 && removerName.MatchString(name) {
		op.Flags |= Internal
	}
	h.addOp(op, members...)
	return ""
}

func (h *Harness) hasOp(test func(*Op) bool) bool { return slices.ContainsFunc(h.Ops, test) }

// Subject returns the type of the handle that an operation takes first, or 0.
func (op *Op) Subject() uint64 {
	if members := op.Shape.Members; len(members) > 0 && members[0].Shape.Kind == Handle {
		return members[0].Shape.Low
	}
	return 0
}

// largestBlankState is the most members of a struct that a caller is thought to set up by zeroing it.
const largestBlankState = 8

// addDeclaration lets a test make a struct itself. Where the code has a constructor for it, that is a forgery.
func (h *Harness) addDeclaration(id uint64) {
	pointer := h.handles[id].typ
	t := pointer.Elem
	if !t.IsRecord() || !t.Record.Complete || t.Size > largestValue || !h.HomeKnows(t) {
		return
	}
	bare := *t
	if bare.Const = false; !ctext.Spellable(&bare) {
		return
	}
	value := h.sequence(&Shape{Type: h.Home.Target.PointerTo(&bare), Least: 1, Most: 1, Flags: Writable | Guessed}, &bare, 0)
	if value == nil {
		return
	}
	op := &Op{Kind: Declare, Name: h.handles[id].key, Makes: id, Flags: ReturnsMade}
	isState := slices.ContainsFunc(value.Element.Members, func(m Member) bool { return m.Shape.Has(Owned) })
	if h.hasOp(func(op *Op) bool { return op.Flags&Initializes != 0 && op.Subject() == id }) {
		op.Flags |= NeedsInit
	} else if isState && (len(t.Record.Fields) > largestBlankState || h.hasOp(func(op *Op) bool { return op.Makes == id && op.Subject() != id })) {
		op.Flags |= Internal
	}
	h.addOp(op, Member{Name: "value", Shape: value})
	members := value.Element.Members
	for i := 0; op.Flags&NeedsInit != 0 && h.isPublic(t) && i+1 < len(members); i++ {
		if members[i].Shape.Kind == Bytes && members[i+1].Shape.Kind == Length && members[i+1].Shape.Low == 1<<i {
			buffer, length := *members[i].Shape, *members[i+1].Shape
			buffer.Flags, length.Flags, length.Low = buffer.Flags&^(Owned|Nullable|Guessed), 0, 2
			feed := &Op{Kind: Feed, Name: members[i].Name}
			if !strings.Contains(members[i].Name, "next") && !strings.Contains(members[i+1].Name, "avail") {
				feed.Flags = Internal
			}
			h.addOp(feed, Member{Shape: h.add(&Shape{Kind: Handle, Type: pointer, Low: id, Flags: Writable})},
				Member{members[i].Name, h.add(&buffer), members[i].Field}, Member{members[i+1].Name, h.add(&length), members[i+1].Field})
		}
	}
}

func (h *Harness) isPublic(t *syntax.Type) bool {
	return h.hasOp(func(op *Op) bool {
		return op.Kind == Function && op.Flags&Internal == 0 && op.Subject() != 0 && h.handles[op.Subject()].key == recordKey(t)
	})
}

// findGroups ties each function to the initializer that its name goes with: decodeEnd to decodeInit, not to encodeInit.
func (h *Harness) findGroups() {
	var stems []string
	for _, op := range h.Ops {
		if at := initializerName.FindStringIndex(op.Name); op.Flags&Initializes != 0 && !slices.Contains(stems, op.Name[:at[0]]) {
			stems = append(stems, op.Name[:at[0]])
		}
	}
	slices.SortStableFunc(stems, func(a, b string) int { return len(b) - len(a) })
	for _, op := range h.Ops {
		if op.Kind == Function && op.Subject() != 0 {
			op.Group = 1 + slices.IndexFunc(stems, func(stem string) bool { return strings.HasPrefix(op.Name, stem) })
		}
	}
}

// skipUnmakeable names the targets that need a handle which nothing makes.
func (h *Harness) skipUnmakeable() {
	for _, op := range h.Ops {
		for _, m := range op.Shape.Members {
			if m.Shape.Kind == Handle && !m.Shape.Has(Nullable) && op.Flags&Target != 0 && !h.hasOp(func(maker *Op) bool { return maker.Makes == m.Shape.Low }) {
				op.Flags &^= Target
				h.Skipped = append(h.Skipped, Skip{op.Name, fmt.Sprintf("no function here makes a '%s'", m.Shape.Type)})
			}
		}
	}
}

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
	if op.Name == FuzzTarget {
		op.Setups = nil
		return
	}
	for _, s := range symbols {
		if h.Home.Symbols[s.Name] == s && op.Name != "main" && (isSettable(s) || slices.Contains(h.Absent, s) && s.Type.Size > 0 && s.Type.Kind != syntax.Func) {
			setup(s.Name, func() *Op { return h.addAssignment(s) })
		}
	}
	for _, entry := range h.Home.Fallible {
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
	if shape == nil {
		return nil
	}
	op := &Op{Kind: Assign, Name: s.Name, Global: s, Unit: h.Home}
	if (h.assigned[s.Name] && !s.Type.Volatile || s.Storage != syntax.External && !s.Type.Volatile) && s.Defined || s.Type.Kind == syntax.Pointer {
		op.Flags = Internal
	}
	return h.addOp(op, Member{Name: s.Name, Shape: shape})
}
