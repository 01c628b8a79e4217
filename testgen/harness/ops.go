package harness

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"bist/preproc/syntax"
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
	Polls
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
	Precedes []*Op // the functions after which, by its comment, it must not be called
	Setups   []*Op
	Unit     *Unit
	Function *syntax.Function
	Global   *syntax.Symbol
	Register *Register // that is assigned, in place of a global
	Queue    *Queue
	Stub     *Stub
}

// Skip names a function that is not called directly.
type Skip struct{ Name, Reason string }

// Harness is all that can be done in the tests of one source file, its home.
type Harness struct {
	*Project
	Home      *Unit
	Linked    []*Unit // the home first
	Shapes    []*Shape
	Ops       []*Op
	Stubs     []*Stub
	Absent    []*syntax.Symbol // objects, and functions without a stub, that nothing defines
	Skipped   []Skip
	States    []State
	Registers []Register
	// Sites and Nudges hold those of all linked units, in order; Reached says which functions the targets lead to.
	Sites   []*trace.Site
	Nudges  []*trace.Nudge
	Reached map[*syntax.Function]bool
	Symbols []*syntax.Symbol          // that those use
	Helping map[*syntax.Function]bool // what the other operations lead to

	named   bool
	records map[*syntax.Record]*Shape
	views   map[*syntax.Record]*View
	handles []handleType
	setups  map[string]*Op
	queues  int
}

var (
	destroyerName   = regexp.MustCompile(`(?i)free|delete$|destroy|close|release|dispose|dealloc|(^|_)deinit|(?-i:De[iI]nit)|cleanup|fini$|_end$|[a-z](?-i:End)$`)
	initializerName = regexp.MustCompile(`(?i)init|setup|create|open|_new$`)
	removerName     = regexp.MustCompile(`(?i)remove|detach|unlink|erase|delete|replace|_del$|after|before`)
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
		records: map[*syntax.Record]*Shape{}, views: map[*syntax.Record]*View{}, setups: map[string]*Op{}, handles: make([]handleType, 1),
	}
	for _, u := range linked {
		h.Sites, h.Nudges = append(h.Sites, u.Sites...), append(h.Nudges, u.Nudges...)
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
	h.Registers = h.RegistersOf(h.Ops)
	h.findStates()
	for _, op := range h.Ops {
		if op.Kind == Function {
			h.findSetups(op)
			h.readOrder(op)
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

func (h *Harness) addOp(op *Op, members ...Member) *Op {
	op.Index, op.Shape = len(h.Ops), h.add(&Shape{Kind: Call, Type: h.Home.Target.Int, Members: members, Op: op})
	h.Ops = append(h.Ops, op)
	return op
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
