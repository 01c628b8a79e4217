package engine

import (
	"math"

	"bist/preproc/analysis/ir"
)

// sym names a quantity that is the same on all paths that know it: an input, an object's address, or a term built
// from others. It indexes machine.symbols, unless it is one of these marks.
type sym int32

const (
	number  sym = 0  // the value is just its offset
	unset   sym = -1 // the offset holds the bits that masking has set
	stale   sym = -2 // in a cell: something was known here, and may have changed
	nonzero sym = -3 // in a fill: characters, none of them a terminator
)

// value is sym+offset. Only a value with an origin can be at fault; one without has been silenced.
type value struct {
	offset int64
	sym    sym
	origin eventID
}

func constant(n int64) value { return value{offset: n, origin: anywhere} }

func (v value) plus(n int64) value {
	v.offset += n
	return v
}

func (v value) same(w value) bool { return v.sym == w.sym && v.offset == w.offset }
func (v value) isZero() bool      { return v.sym == number && v.offset == 0 }

// from returns v as computed from w, which is silent if w is.
func (v value) from(w value) value {
	if w.origin == silent {
		v.origin = silent
	}
	return v
}

type symbolKind uint8

const (
	input     symbolKind = iota // a value of which only its domain is known
	term                        // op applied to a and b, or to a and the constant x
	predicate                   // 1 if a lies in [x, y], or outside it where op is NotEqual; otherwise 0
	inside                      // an address within root, a bytes from its start
	// The rest are the addresses of objects that the engine knows.
	localObject
	heapObject
	streamObject
	globalObject
	literalObject
)

// blur says why a symbol stands for more values than the program can give it. A positive one names the loop whose
// counter it is.
type blur int32

const (
	sharp   blur = 0
	blurred blur = -1
)

func (b blur) with(other blur) blur {
	if b != sharp && other != sharp && b != other {
		return blurred
	}
	return b | other
}

type symbol struct {
	domain
	x, y       int64
	size       value // of an object, in bytes; stale if unknown
	a, b, root sym
	born       eventID
	blur       blur
	// merges has a bit for each merge that an input comes from, if each of its values is one that a merged path had.
	merges uint64
	mark   uint32
	// testedBy is the symbol of the first branch that depended on this one, and testedIn the block that it ends.
	testedBy  sym
	testedIn  *ir.Block
	frame     *frame // that made a local or a block
	global    *global
	literal   *ir.Literal
	kind      symbolKind
	op        ir.Op
	depth     uint8
	parameter uint8 // counts from 1, in the function under analysis
	// chosen marks what the world outside the program decides, so that each of its values can occur on any call.
	chosen   bool
	array    bool
	errno    bool // the address of errno
	measured bool // the length of a string, which the program has asked for
}

func (s *symbol) isObject() bool { return s.kind >= localObject }

const (
	least = math.MinInt64
	most  = math.MaxInt64
	// Deeper terms are rarely met twice, and slow to walk.
	deepestTerm = 4
)

func mix(hash uint64, words ...int64) uint64 {
	for _, word := range words {
		hash = (hash ^ uint64(word)) * 0x9e3779b97f4a7c15
		hash ^= hash >> 29
	}
	return hash
}

// intern returns the symbol with a key. If it is new, the caller fills it in before making another.
func (m *machine) intern(key uint64) (id sym, created *symbol) {
	if id, known := m.interned[key]; known {
		return id, nil
	}
	id, created = m.newSymbol()
	m.interned[key] = id
	return id, created
}

func (m *machine) newSymbol() (sym, *symbol) {
	id := sym(len(m.symbols))
	m.symbols = append(m.symbols, symbol{domain: anything, root: id, size: value{sym: stale}})
	return id, &m.symbols[id]
}

// here returns a new key for this step. States that take the step together get the same keys, so they merge well.
func (m *machine) here(words ...int64) uint64 {
	m.serial++
	return mix(m.moment+m.serial<<40, words...)
}

func (m *machine) fresh(d domain, b blur) value {
	id, created := m.intern(m.here(d.low, d.high, d.holeLow, d.holeHigh, int64(b)))
	if created != nil {
		created.domain, created.blur = d, b
	}
	return value{sym: id, origin: anywhere}
}

func (m *machine) unknown(t ir.Scalar) value { return m.fresh(domainOf(t), sharp) }

// term returns the symbol for an operation on two symbols and two constants.
func (m *machine) term(kind symbolKind, op ir.Op, a, b sym, x, y int64, d domain) sym {
	left, right := m.symbols[a], &m.symbols[b]
	depth, blur := max(left.depth, right.depth)+1, left.blur.with(right.blur)
	chosen := (left.chosen || a == number) && (right.chosen || b == number)
	if depth > deepestTerm && kind == term {
		return m.fresh(d, blurred).sym
	}
	id, created := m.intern(mix(uint64(kind)<<8|uint64(op), int64(a)<<32|int64(b), x, y, d.high))
	if created != nil {
		created.kind, created.op, created.a, created.b, created.x, created.y = kind, op, a, b, x, y
		created.domain, created.depth, created.blur, created.chosen = d, depth, blur, chosen
	}
	return id
}

// within returns the address that lies a symbolic number of bytes into an object.
func (m *machine) within(root, bytes sym) sym {
	if bytes == number {
		return root
	}
	id := m.term(inside, ir.Index, bytes, root, 0, 0, anything)
	m.symbols[id].root = root
	return id
}

// standIn returns an address of its own for something that lives in an object but has no bytes there, such as a
// bit-field or a string's length. A store into the object makes its cell stale, as it does for any inner address.
func (m *machine) standIn(at value, name int64, extent domain) value {
	root, offset := m.split(at)
	bytes := m.term(term, ir.BitField, offset.sym, number, offset.offset, name, extent)
	return value{sym: m.within(root, bytes), origin: at.origin}
}

// split returns the object or pointer that an address is based on, and the distance from it.
func (m *machine) split(address value) (root sym, offset value) {
	if address.sym <= number {
		return number, address
	}
	s := &m.symbols[address.sym]
	if offset = address; s.kind == inside {
		offset.sym = s.a
	} else {
		offset.sym = number
	}
	return s.root, offset
}

func (m *machine) rootOf(v value) sym {
	if v.sym <= number {
		return number
	}
	return m.symbols[v.sym].root
}

func (m *machine) constantValue(u *unit, c ir.Constant) value {
	switch c.Kind {
	case ir.Number:
		return constant(c.Value)
	case ir.Real:
		id, _ := m.intern(mix(1<<20, c.Value))
		return value{sym: id, origin: anywhere}
	case ir.GlobalAddress:
		g := u.globals[c.Index]
		id, created := m.intern(mix(2<<20, int64(g.index)))
		if created != nil {
			if created.kind, created.global = globalObject, g; !g.unpredictable {
				created.domain = notNull
			}
			if g.Size > 0 && !g.Function && g.Defined && !g.unpredictable {
				created.size = constant(g.Size)
			}
			created.born = m.event(declared, g.unit, &g.Site, silent)
		}
		return value{sym: id, origin: anywhere}
	case ir.LiteralText:
		id, created := m.intern(mix(3<<20, int64(u.index), int64(c.Index)))
		if created != nil {
			created.kind, created.literal, created.domain = literalObject, &u.Literals[c.Index], notNull
			created.size = constant(created.literal.Size)
		}
		return value{sym: id, origin: anywhere}
	}
	return m.unknown(ir.Scalar{})
}
