package harness

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"bist/internal/cstring"
	"bist/preproc/syntax"
	"bist/testgen/ctext"
)

// Stub stands in for a function that is missing, or for a callback. What it gives comes from queues.
type Stub struct {
	Name    string
	Type    *syntax.Type
	Missing bool
	// Declared reports that the home unit has its prototype, which a test's definition must then match.
	Declared bool
	Queues   []*Queue

	sent map[int]int // for each parameter that leads to bytes for it to read, the one that counts them, or -1 for a string
}

// Queue holds the results of a stub, or what it writes through one parameter.
type Queue struct {
	Name      string
	Index     int
	Parameter int // -1 for the result
	Length    int // the parameter that counts the elements, or -1
	Op        *Op
}

func (h *Harness) newStub(name string, t *syntax.Type) *Stub {
	stub := &Stub{Name: name, Type: t, sent: map[int]int{}}
	h.Stubs = append(h.Stubs, stub)
	slots := each(t.Params, func(p syntax.Param) slot {
		return slot{name: p.Name, typ: p.Type, use: &usage{walked: true, bounds: p.Type.Typedef == "size_t"}}
	})
	lengths := pair(slots)
	supply := func(suffix string, element *syntax.Type, parameter, length int) {
		values := h.sequence(&Shape{Type: h.Home.Target.PointerTo(element), Most: 256}, element, 1)
		if values == nil {
			return
		}
		if element.Kind == syntax.Pointer {
			values.Element.Flags |= Nullable
		}
		queue := &Queue{Name: strings.TrimPrefix(name, "bist_") + "_" + suffix, Index: h.queues, Parameter: parameter, Length: length}
		queue.Op = h.addOp(&Op{Kind: Supply, Name: queue.Name, Queue: queue, Stub: stub}, Member{Name: "values", Shape: values})
		stub.Queues = append(stub.Queues, queue)
		h.queues++
	}
	for i, p := range t.Params {
		if to := p.Type.Elem; p.Type.Kind == syntax.Pointer && !to.Const && (to.IsArithmetic() && !ctext.IsText(to) || lengths[i] >= 0 && to.Size <= 1 || to.IsRecord() && to.Size > 0 && h.isFlat(to)) &&
			!sendingName.MatchString(name) {
			supply(fmt.Sprint("argument", i+1), to, i, lengths[i])
		} else if p.Type.Kind == syntax.Pointer && to.Size <= 1 && (to.Const || sendingName.MatchString(name)) &&
			(lengths[i] >= 0 && t.Params[lengths[i]].Type.IsInteger() || ctext.IsText(to)) {
			stub.sent[i] = lengths[i]
		}
	}
	if result := t.Elem; result.IsArithmetic() || result.Kind == syntax.Pointer && result.Elem.Kind != syntax.Func {
		supply("results", result, -1, -1)
	}
	return stub
}

// isFlat reports a record without pointers that the home unit can name.
func (h *Harness) isFlat(t *syntax.Type) bool {
	return ctext.Spellable(t) && !slices.ContainsFunc(t.Record.Fields, func(f *syntax.Field) bool { return f.Type.Kind == syntax.Pointer })
}

func canStub(t *syntax.Type) bool {
	return ctext.Erased(t.Elem) != "" && !slices.ContainsFunc(t.Params, func(p syntax.Param) bool { return ctext.Erased(p.Type) == "" })
}

func (h *Harness) callback(s slot) *Shape {
	t, shape := s.typ.Elem, &Shape{Kind: Choice, Type: s.typ, Flags: nullFlags(s)}
	takes := func(kind syntax.TypeKind) bool { return len(t.Params) == 1 && t.Params[0].Type.Kind == kind }
	switch {
	case t.Elem.Kind == syntax.Pointer && takes(syntax.Integer) && h.Home.Symbols["malloc"] != nil:
		own := fmt.Sprint("bist_fallible_malloc_", h.Home.Number)
		if !strings.Contains(h.Home.redirections(""), " malloc ") {
			own = "bist_real_malloc"
		}
		shape.Choices = []Option{{InTest: "malloc", InTable: own}, {InTest: "bist_malloc", InTable: "bist_real_malloc"}}
	case t.Elem.Kind == syntax.Void && takes(syntax.Pointer) && destroyerName.MatchString(s.name) && s.field != nil && h.Home.Symbols["free"] != nil:
		shape.Choices = []Option{{InTest: "free", InTable: "bist_real_free"}}
	case t.Elem.Kind == syntax.Pointer && t.Elem.Elem.Kind == syntax.Void, !canStub(t), !ctext.Spellable(t), s.field != nil && destroyerName.MatchString(s.name):
		// Nothing that a stub could give would do for an allocator.
		if shape.Flags&Nullable == 0 {
			return nil
		}
	default:
		name := "bist_" + ctext.Identifier(s.name) + "_callback"
		i := slices.IndexFunc(h.Stubs, func(stub *Stub) bool { return !stub.Missing && stub.Type.String() == t.String() })
		if i < 0 {
			for slices.ContainsFunc(h.Stubs, func(stub *Stub) bool { return stub.Name == name }) {
				name += "_"
			}
			i = len(h.Stubs)
			h.newStub(name, t).Declared = true
		}
		shape.Choices = []Option{{InTest: h.Stubs[i].Name, InTable: h.Stubs[i].Name, Stub: h.Stubs[i]}}
	}
	return h.add(shape)
}

// Definition returns the stub's C: for a test file, or else for the engine's table.
func (s *Stub) Definition(inTest bool) string {
	spell := func(t *syntax.Type, name string) string {
		if inTest && s.Declared {
			return ctext.Declare(t, name)
		}
		return ctext.Erased(t) + " " + name
	}
	var text, body strings.Builder
	var parameters []string
	event := []string{cstring.Quote(strings.TrimPrefix(s.Name, "bist_"))}
	for i, p := range s.Type.Params {
		if parameters = append(parameters, spell(p.Type, fmt.Sprint("p", i+1))); p.Type.IsArithmetic() && len(event) <= 6 {
			event = append(event, fmt.Sprint("p", i+1))
		}
	}
	if s.Type.Variadic {
		parameters = append(parameters, "...")
	} else if len(parameters) == 0 {
		parameters = []string{"void"}
	}
	returns := s.Type.Elem.Kind != syntax.Void
	if returns {
		fmt.Fprintf(&body, "    %s = 0;\n", spell(s.Type.Elem, "result"))
	}
	if inTest {
		fmt.Fprintf(&body, "    BIST_EVENT(%s);\n", strings.Join(event, ", "))
	} else {
		fmt.Fprintf(&body, "    bist_saw_bytes(%s, -1);\n", event[0])
		for _, name := range event[1:] {
			fmt.Fprintf(&body, "    bist_saw(%s);\n", name)
		}
	}
	for _, i := range slices.Sorted(maps.Keys(s.sent)) {
		size := "-1"
		if length := s.sent[i]; length >= 0 && s.Type.Params[length].Type.IsInteger() {
			size = fmt.Sprintf("p%d > 0 ? (long)p%[1]d : 0", length+1)
		}
		fmt.Fprintf(&body, "    %s(p%d, %s);\n", map[bool]string{true: "bist_event_bytes", false: "bist_saw_bytes"}[inTest], i+1, size)
	}
	for _, q := range s.Queues {
		take, to, size := fmt.Sprintf("bist_take(&bist_supplies[%d]", q.Index), "&result", "sizeof result"
		if inTest {
			take = "bist_dequeue(&" + q.Name
			fmt.Fprintf(&text, "static struct bist_queue %s;\n", q.Name)
		}
		if q.Parameter >= 0 {
			to, size = fmt.Sprint("p", q.Parameter+1), fmt.Sprint(max(1, s.Type.Params[q.Parameter].Type.Elem.Size))
		}
		if q.Length >= 0 && s.Type.Params[q.Length].Type.IsInteger() {
			size = fmt.Sprintf("p%d > 0 ? p%[1]d * %s : 0", q.Length+1, size)
		}
		fmt.Fprintf(&body, "    %s, %s, %s);\n", take, to, size)
	}
	if returns {
		body.WriteString("    return result;\n")
	}
	fmt.Fprintf(&text, "%s {\n%s}\n", spell(s.Type.Elem, s.Name+"("+strings.Join(parameters, ", ")+")"), &body)
	return text.String()
}
