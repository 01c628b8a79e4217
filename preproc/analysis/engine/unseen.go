package engine

import (
	"slices"
	"strings"

	"bist/preproc/analysis/ir"
)

var endingWords = strings.Fields("fatal die abort panic exit quit err fail throw raise usage oom bail assert longjmp check")

// mayNotReturn reports the name of an unseen function that may well end the program, although it is not declared so.
func mayNotReturn(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(endingWords, func(word string) bool { return strings.Contains(name, word) })
}

func (m *machine) mayHaveEnded(s *state) {
	m.silenceAll(s)
	s.ended = true
}

// errnoFunctions are what errno stands for in glibc and musl, newlib, and the BSDs.
var errnoFunctions = []string{"__errno_location", "__errno", "__error"}

func (m *machine) callUnknown(s *state, c *call, target *global) {
	e := &effects{reach: unseenReach(target, c.Call)}
	for i, v := range c.values {
		root := m.rootOf(v)
		if f := s.fact(root); f != nil && f.status&freed != 0 && c.Args[i].Type.Pointer {
			before := len(m.raised)
			if m.usedDead(s, v, m.argument(c, i)); len(m.raised) > before {
				m.raised[before].certain = false // it may only compare or print the pointer
			}
		}
		if g := m.symbols[root].global; g != nil && g.Function {
			e.reach = everything
		}
		m.handOver(s, c, i)
	}
	m.suffer(s, e)
	if target == nil && c.in.Type.Bits == 0 && mayNotReturn(c.site.Subject) || target != nil && target.mayNotReturn && c.Unused {
		m.mayHaveEnded(s)
	}
	if target == nil || !m.computePure(s, c, target) {
		m.giveResult(s, c, anything, target != nil && !slices.ContainsFunc(c.values, func(v value) bool { return v.sym != number }))
	}
	if target != nil && slices.Contains(errnoFunctions, target.Name) {
		m.symbols[m.get(s, c.in.Dst).sym].errno = true
	}
}

// computePure gives a library function that depends on nothing but one number, such as isdigit or fabs, the same
// result each time.
func (m *machine) computePure(s *state, c *call, target *global) bool {
	name := strings.TrimLeft(strings.TrimPrefix(target.Name, "__builtin"), "_")
	pure := target.entry != nil && target.entry.Family == "math" || strings.HasPrefix(name, "is") || strings.HasPrefix(name, "to") ||
		strings.HasSuffix(name, "abs")
	if !pure || !target.System || len(c.Args) != 1 || c.Args[0].Type.Pointer || c.Args[0].Record || c.in.B != ir.None {
		return false
	}
	v := c.values[0]
	id := m.term(term, ir.Invoke, v.sym, number, v.offset, int64(target.index), domainOf(c.in.Type))
	if v.sym == number {
		m.symbols[id].blur = blurred
	}
	m.set(s, c.in.Dst, value{sym: id, origin: anywhere})
	return true
}
