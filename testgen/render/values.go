package render

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"bist/internal/cstring"
	"bist/preproc/syntax"
	"bist/testgen/ctext"
	"bist/testgen/harness"
	"bist/testgen/search"
)

// given returns the bytes that a node gives its buffer.
func given(n *search.Node) []byte {
	if end := bytes.IndexByte(n.Bytes, 0); end >= 0 && n.Shape.Has(harness.Terminated) {
		return n.Bytes[:end]
	}
	return n.Bytes
}

// count is the engine's length_of.
func count(n *search.Node) int {
	switch s := n.Shape; {
	case n.Has(search.IsNull):
		return 0
	case s.Kind == harness.List:
		return len(n.Children) + int(syntax.Truth(s.Has(harness.Arguments)))
	case s.Has(harness.Terminated):
		return len(given(n))
	default:
		return max(len(n.Bytes)/int(s.Element.Type.Size)+int(n.Value), s.Least)
	}
}

func sized(n *search.Node) string {
	return fmt.Sprintf("%s, %d", cstring.Quote(string(n.Bytes)), len(n.Bytes))
}

func (w *caseWriter) handleText(n *search.Node) string {
	if made, known := w.handles[n.Value]; known {
		return made.text
	}
	return "NULL"
}

// value returns an expression or an initializer for a node, having declared what that needs. With `observed`, what a
// call writes to it is checked.
func (w *caseWriter) value(n, parent *search.Node, name string, observed bool) string {
	switch s := n.Shape; {
	case n.Has(search.IsNull):
		return "NULL"
	case s.Kind == harness.Int:
		return ctext.Integer(s.Type, n.Value)
	case s.Kind == harness.Real:
		return ctext.Real(s.Type, math.Float64frombits(n.Value))
	case s.Kind == harness.Handle:
		return w.handleText(n)
	case s.Kind == harness.Choice:
		if stub := s.Choices[n.Value].Stub; stub != nil {
			w.need(stub.Definition(true))
		}
		if s.Choices[n.Value].IsOutputFile && parent != nil && parent.Shape.Kind == harness.Call {
			w.checkWritten("bist_file_text("+s.Choices[n.Value].InTest+")", "NULL")
		}
		return s.Choices[n.Value].InTest
	case s.Kind == harness.Length:
		return w.length(n, parent, name, observed)
	case s.Kind == harness.Record && parent != nil && parent.Shape.Kind == harness.Call:
		return "(" + ctext.Declare(s.Type, "") + ")" + w.record(n)
	case s.Kind == harness.Record:
		return w.record(n)
	case s.Has(harness.InlineArray):
		return w.initializer(n)
	case s.Has(harness.Stream):
		if parent != nil && parent.Shape.Kind == harness.Call {
			w.checkWritten("bist_stream_text()", cstring.Quote(strings.Split(string(n.Bytes), "\x00")[0]))
		}
		return "bist_stream(" + sized(n) + ")"
	}
	w.lastBuffer = w.buffer(n, name, observed)
	return w.lastBuffer
}

func (w *caseWriter) length(n, parent *search.Node, name string, observed bool) string {
	least := math.MaxInt
	for i, sibling := range parent.Children {
		if n.Shape.Low>>i&1 != 0 {
			least = min(least, count(sibling))
		}
	}
	if n.Value != 0 {
		least = -1
	}
	if n.Shape.Has(harness.End) {
		return w.end(parent.Children[bits.TrailingZeros64(n.Shape.Low)], least)
	}
	if !n.Shape.Has(harness.Indirect) {
		return fmt.Sprint(least)
	}
	name = w.name(name)
	if w.code("%s = %d;", ctext.Declare(n.Shape.Element.Type, name), least); observed {
		w.afterCall = append(w.afterCall, w.check(n.Shape.Element.Type, name)...)
	}
	return "&" + name
}

// end returns a pointer past the buffer that has just been declared.
func (w *caseWriter) end(buffer *search.Node, length int) string {
	switch {
	case buffer.Has(search.IsNull):
		return "NULL"
	case length == 0:
		return w.lastBuffer
	}
	return fmt.Sprint(w.lastBuffer, " + ", length)
}

func (w *caseWriter) record(n *search.Node) string {
	var members []string
	for i, member := range n.Shape.Members {
		if text := w.value(n.Children[i], n, member.Name, false); !slices.Contains([]string{"0", "0.0", "0.0f", "NULL", "{0}"}, text) {
			members = append(members, "."+member.Name+" = "+text)
		}
	}
	return braced(members)
}

func braced(items []string) string {
	if len(items) == 0 {
		return "{0}"
	}
	return "{" + strings.Join(items, ", ") + "}"
}

func (w *caseWriter) elements(n *search.Node) (items []string) {
	for _, child := range n.Children {
		items = append(items, w.value(child, n, "element", false))
	}
	if n.Shape.Kind == harness.List {
		return items
	}
	t := n.Shape.Element.Type
	for element := range slices.Chunk(n.Bytes, int(t.Size)) {
		bits := binary.NativeEndian.Uint64(append(slices.Clone(element), make([]byte, 8)...))
		switch unused := 64 - 8*t.Size; {
		case t.Kind == syntax.Float && t.Size == 4:
			items = append(items, ctext.Real(t, float64(math.Float32frombits(uint32(bits)))))
		case t.Kind == syntax.Float:
			items = append(items, ctext.Real(t, math.Float64frombits(bits)))
		case t.Signed:
			items = append(items, ctext.Integer(t, uint64(int64(bits<<unused)>>unused)))
		default:
			items = append(items, ctext.Integer(t, bits))
		}
	}
	return items
}

func (w *caseWriter) initializer(n *search.Node) string {
	if s := n.Shape; s.Kind == harness.Bytes && s.Element.Type.Size == 1 && len(n.Bytes) > 0 {
		return cstring.Quote(string(given(n)))
	} else if s.Has(harness.Arguments) {
		return braced(slices.Concat([]string{`(char[]){"program"}`}, w.elements(n), []string{"NULL"}))
	}
	return braced(w.elements(n))
}

func (w *caseWriter) elementType(s *harness.Shape, name string) string {
	return ctext.Declare(s.Element.Type, name)
}

// buffer declares what a pointer leads to, unless a literal will do.
func (w *caseWriter) buffer(n *search.Node, name string, observed bool) string {
	s, length := n.Shape, count(n)
	isString, element := s.Has(harness.Terminated), s.Element.Type
	switch {
	case isString && !s.Has(harness.Writable|harness.End) && !n.Has(search.WasFreed) && ctext.IsText(element):
		return cstring.Quote(string(given(n)))
	case isString:
		length += 1 + int(n.Value)
	case s.Has(harness.Arguments):
		length++
	case length == 0 && s.Has(harness.End):
		name = w.name(name)
		w.code("%s = bist_heap(\"\", 0);", w.elementType(s, "*"+name))
		return name
	case length == 0 && !n.Has(search.WasFreed):
		return "bist_heap(\"\", 0)"
	}
	initializer, isSingle := w.initializer(n), s.Most == 1 && len(n.Children) == 1
	name = w.name(name)
	address := name
	if isSingle {
		address = "&" + name
		w.code("%s = %s;", w.elementType(s, name), initializer[1:len(initializer)-1])
	} else {
		w.code("%s = %s;", w.elementType(s, fmt.Sprintf("%s[%d]", name, length)), initializer)
	}
	switch {
	case n.Has(search.WasFreed):
		copied := w.name(name + "_block")
		w.code("%s = bist_heap(%s, sizeof %s);", w.elementType(s, "*"+copied), address, name)
		return copied
	case observed && s.Has(harness.Writable):
		w.afterCall = append(w.afterCall, w.checkBuffer(s, name, length, isSingle)...)
	}
	if n.Has(search.WrittenLater) {
		w.atEnd = append(w.atEnd, w.checkBuffer(s, name, length, isSingle)...)
	}
	return address
}
