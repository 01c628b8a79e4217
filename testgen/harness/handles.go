package harness

import (
	"fmt"
	"slices"
	"strings"

	"bist/preproc/syntax"
	"bist/testgen/ctext"
)

type handleType struct {
	key string
	typ *syntax.Type // the pointer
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

// largestBlankState is the most members of a struct that a caller is thought to set up by zeroing it.
const largestBlankState = 8

// addDeclaration lets a test make a struct itself. Where the code has a constructor for it, that is a forgery.
func (h *Harness) addDeclaration(id uint64) {
	pointer := h.handles[id].typ
	t := pointer.Elem
	if !t.IsRecord() || !t.Record.Complete || t.Size > largestValue || !h.homeKnows(t) {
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
