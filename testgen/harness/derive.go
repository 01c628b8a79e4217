package harness

import (
	"cmp"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"bist/internal/boundary"
	"bist/internal/cstring"
	"bist/preproc/syntax"
	"bist/testgen/ctext"
)

// The files that a path may name. The first can be given content.
var fileNames = []string{"input.dat", "output.dat", "missing/none"}

var (
	lengthName = regexp.MustCompile(`(?i)len|size|count|cnt|^n$|^n_|^num|^nb|^n(elem|memb|items|bytes)|^sz|sz$|bytes$|^cap|capacity|^avail|^argc$|^max$`)
	pathName   = regexp.MustCompile(`(?i)^(path|file|file_?name|fname|file_?path|path_?name)$`)
	statusName = regexp.MustCompile(`(?i)err|status`)
	codeName   = regexp.MustCompile(`(?i)^(err(or)?_?(no|num|code)?|status|code|op|token|cookie|handle)$`)
	sizeType   = regexp.MustCompile(`(size|len|off(set|32|64)?)_t$`)
	endName    = regexp.MustCompile(`(?i)(^|_|^p)(end|lim(it)?|stop|last)(_?p(tr)?)?$|(?-i:[a-z]End)$`)
	// lockType matches those that are free when zeroed, and that a call may wait on for ever when they are not.
	lockType = regexp.MustCompile(`^(pthread_(mutex|rwlock|cond)|mtx|cnd)_t$`)
	backLink = regexp.MustCompile(`(?i)prev|parent|back|tail|last|owner`)
)

// slot is a parameter or a member, with all that is known of it.
type slot struct {
	name  string
	typ   *syntax.Type
	use   *usage
	field *syntax.Field
	rules *rules
}

func (h *Harness) add(s *Shape) *Shape {
	s.Index = len(h.Shapes)
	h.Shapes = append(h.Shapes, s)
	return s
}

func isStream(t *syntax.Type) bool {
	return t.Kind == syntax.Pointer && t.Elem.Name == "struct _IO_FILE"
}

func isBuffer(t *syntax.Type) bool {
	return t.Kind == syntax.Pointer && t.Elem.Kind != syntax.Func && !isStream(t) && (t.Elem.Size > 0 || t.Elem.Kind == syntax.Void && t.Typedef == "" || t.Elem.Kind == syntax.Void && t.Elem.Typedef == "" && !strings.Contains(strings.ToLower(t.Typedef), "handle"))
}

// isLengthOf reports whether an integer may count the elements of a buffer.
func isLengthOf(length, buffer slot, adjacent bool) bool {
	t := length.typ
	if t.Kind == syntax.Pointer && length.field == nil && !length.use.walked && length.use.read && adjacent {
		t = t.Elem
	}
	if t.Kind != syntax.Integer || t.Enumerators != nil || t.Size > 8 || !isBuffer(buffer.typ) || length.field != nil && length.field.Bits > 0 {
		return false
	}
	named, element := lengthName.MatchString(length.name), buffer.typ.Elem
	switch {
	case element.IsRecord() || element.Kind == syntax.Pointer:
		return buffer.use.walked && (named || length.use.bounds) || length.name == "argc"
	case !adjacent:
		return named && buffer.use.walked && length.field == nil && length.typ == t && (!buffer.use.asString || buffer.use.written) && (!ctext.IsText(element) || !element.Const || length.use.bounds)
	case named:
		return buffer.use.walked || length.field != nil || !buffer.use.dereferenced && !buffer.use.read
	}
	return length.typ == t && length.use.bounds && buffer.use.walked && !buffer.use.asString && length.field == nil
}

// isEndOf reports whether a parameter points past the buffer that the one before it starts.
func isEndOf(end, buffer slot) bool {
	return end.field == nil && isBuffer(end.typ) && isBuffer(buffer.typ) && endName.MatchString(end.name) && !end.use.dereferenced &&
		(buffer.use.walked || end.use.compared && buffer.use.compared && !end.typ.Elem.IsRecord()) && end.typ.Elem.Kind == buffer.typ.Elem.Kind && end.typ.Elem.Size == buffer.typ.Elem.Size
}

// pair returns, for each buffer, the index of its length, or -1.
func pair(slots []slot) []int {
	lengths := slices.Repeat([]int{-1}, len(slots))
	for i := range slots {
		// In f(to, from, size), a whole string needs no size.
		isSource := i > 0 && slots[i].use.asString && slots[i-1].use.written
		if i+1 < len(slots) && (!isSource && isLengthOf(slots[i+1], slots[i], true) || isEndOf(slots[i+1], slots[i])) {
			lengths[i] = i + 1
		}
	}
	for i := range slots {
		if lengths[i] < 0 && i > 0 && !slices.Contains(lengths, i-1) && slots[i-1].typ.IsInteger() && lengthName.MatchString(slots[i-1].name) && isLengthOf(slots[i-1], slots[i], true) {
			lengths[i] = i - 1
		}
	}
	for i := range slots {
		for j := len(slots) - 1; j >= 0 && lengths[i] < 0; j-- {
			if j != i && !slices.Contains(lengths, i) && isLengthOf(slots[j], slots[i], false) {
				lengths[i] = j
			}
		}
	}
	return lengths
}

// shapesOf returns the shapes of a call's parameters or a record's members, nil for those that bist cannot make.
func (h *Harness) shapesOf(slots []slot, depth int) []*Shape {
	lengths, shapes := pair(slots), make([]*Shape, len(slots))
	for i, s := range slots {
		if lengths[i] >= 0 {
			if shapes[i] = h.pointer(s, true, depth); shapes[i] == nil {
				lengths[i] = -1
			}
		}
	}
	for i, s := range slots {
		switch {
		case shapes[i] != nil:
		case i > 0 && lengths[i-1] == i && isEndOf(s, slots[i-1]):
			shapes[i] = h.add(&Shape{Kind: Length, Flags: End, Type: s.typ, Element: shapes[i-1].Element, Low: 1 << (i - 1), High: math.MaxInt32})
			shapes[i-1].Flags |= End
		case slices.Contains(lengths, i):
			shapes[i] = h.length(s, i, lengths, shapes)
		case s.field == nil && h.handleType(s) != "":
			shapes[i] = h.handle(s)
		default:
			shapes[i] = h.shapeOf(s, depth)
		}
	}
	for i, shape := range shapes {
		// In f(base, count, size) and f(cells, rows, columns), one length is not the whole story.
		if j := lengths[i] + 1; lengths[i] > i && j < len(slots) && slots[j].typ.IsInteger() && !slices.Contains(lengths, j) &&
			(slots[j].use.bounds || lengthName.MatchString(slots[j].name)) {
			shape.Flags |= Guessed
		}
		// In encode(text, size, out), the size is the text's, and the result may need more.
		if j := lengths[i]; j > 0 && j != i+1 && lengths[j-1] == j && slots[i].use.written && (j < i || slots[i].typ.Elem.Name != slots[j-1].typ.Elem.Name) {
			shape.Flags |= Guessed
		}
		if shape != nil && shape.Has(Terminated) && (shape.Has(Writable) && len(slots) > 1 || slots[i].use.indexedByParameter) && lengths[i] < 0 {
			shape.Flags |= Guessed
		}
	}
	return shapes
}

func (h *Harness) length(s slot, index int, lengths []int, shapes []*Shape) *Shape {
	shape, counter := &Shape{Kind: Length, Type: s.typ}, s
	if s.typ.Kind == syntax.Pointer {
		shape.Flags, counter.typ = Indirect|Writable, s.typ.Elem
	}
	shape.Element = h.number(counter)
	shape.High = min(shape.Element.High, math.MaxInt32)
	if counter.typ.Signed && int64(shape.Element.Low) < 0 && s.name != "argc" {
		shape.Flags |= Signed
	}
	for i, buffer := range shapes {
		if lengths[i] != index {
			continue
		}
		shape.Low |= 1 << i
		buffer.Most = min(buffer.Most, int(shape.High))
		buffer.Least = min(max(buffer.Least, int(int64(shape.Element.Low))), buffer.Most)
		if s.name == "argc" && buffer.Kind == List {
			buffer.Flags, buffer.Least, buffer.Element.Flags = Arguments, 0, Terminated|Characters|Writable
		}
	}
	return h.add(shape)
}

func (h *Harness) shapeOf(s slot, depth int) *Shape {
	switch t := s.typ; {
	case len(h.Shapes) > mostShapes:
	case t.IsArithmetic() && ctext.Erased(t) != "":
		return h.number(s)
	case t.IsRecord():
		return h.record(t, depth)
	case t.Kind == syntax.Array && t.Len > 0 && t.Size > 0:
		return h.sequence(&Shape{Type: t, Flags: InlineArray, Most: int(min(t.Len, longestBuffer))}, t.Elem, depth)
	case isStream(t):
		return h.sequence(&Shape{Type: t, Flags: Stream | Characters | Scanned | nullFlags(s), Most: longestBuffer}, h.Home.Target.Char, depth)
	case t.Kind == syntax.Pointer && t.Elem.Kind == syntax.Func:
		return h.callback(s)
	case t.Kind == syntax.Pointer:
		return h.pointer(s, false, depth)
	}
	return nil
}

func nullFlags(s slot) Flags {
	switch {
	case s.use.nullTested && s.field == nil:
		return Nullable | NullTested
	case s.use.nullTolerated || s.field != nil:
		return Nullable
	}
	return 0
}

func (h *Harness) number(s slot) *Shape {
	t, shape := s.typ, &Shape{Type: s.typ}
	var bounds [2]*big.Float
	var constants []*big.Float
	if s.rules != nil {
		bounds, constants = s.rules.ranges[s.name], slices.Clone(s.rules.constants)
	}
	for _, c := range s.use.constants[:min(len(s.use.constants), 24)] {
		if c.IsConst {
			constants = append(constants, new(big.Float).SetInt64(c.Value))
		} else if !math.IsNaN(c.Real) && !math.IsInf(c.Real, 0) {
			constants = append(constants, big.NewFloat(c.Real))
		}
	}
	if t.Kind == syntax.Float {
		r := boundary.FloatType(int(min(8*t.Size, 64)))
		shape.Kind, shape.Low, shape.High = Real, math.Float64bits(math.Inf(-1)), math.Float64bits(math.Inf(1))
		if bounds[0] != nil {
			r.Min, r.Max = asReal(bounds[0]), asReal(bounds[1])
			shape.Low, shape.High = math.Float64bits(r.Min), math.Float64bits(r.Max)
		}
		for _, value := range boundary.Valid(r.Cases(each(constants, asReal)...)) {
			shape.Values = append(shape.Values, math.Float64bits(value))
		}
		return h.add(shape)
	}
	bits := int(8 * t.Size)
	if s.field != nil && s.field.Bits > 0 {
		bits = s.field.Bits
	}
	r := boundary.IntType(bits, t.Signed)
	if t.Kind == syntax.Bool || strings.HasSuffix(strings.ToLower(t.Typedef), "bool") {
		r = boundary.Ints(0, 1)
	}
	if bounds[0] != nil && r.Contains(asInteger(bounds[0])) {
		r.Min = asInteger(bounds[0])
	}
	if bounds[1] != nil && r.Contains(asInteger(bounds[1])) {
		r.Max = asInteger(bounds[1])
	}
	shape.Low, shape.High, shape.Values = bitsOf(r.Min), bitsOf(r.Max), each(boundary.Valid(r.Cases(each(constants, asInteger)...)), bitsOf)
	if t.Signed {
		shape.Flags = Signed
	}
	if t.Signed && (lengthName.MatchString(s.name) && len(s.name) > 1 || sizeType.MatchString(t.Typedef)) {
		shape.Flags |= Counting
	}
	if codeName.MatchString(s.name) && !s.use.compared && bounds[0] == nil && t.Enumerators == nil {
		shape.Flags |= Coded
	}
	if len(t.Enumerators) > 0 && bounds[0] == nil {
		shape.Flags, shape.Values = shape.Flags|Listed, each(t.Enumerators, func(e syntax.Enumerator) uint64 { return uint64(e.Value) })
		// One more value reaches a switch's default; the engine doubts the last.
		shape.Values = append(shape.Values, slices.MaxFunc(shape.Values, func(a, b uint64) int { return cmp.Compare(int64(a), int64(b)) })+1)
	}
	return h.add(shape)
}

func each[T, U any](list []T, convert func(T) U) (converted []U) {
	for _, item := range list {
		converted = append(converted, convert(item))
	}
	return converted
}

func asReal(f *big.Float) float64 {
	value, _ := f.Float64()
	return value
}

func asInteger(f *big.Float) *big.Int {
	if value, _ := f.Int(nil); value != nil {
		return value
	}
	return new(big.Int)
}

func bitsOf(value *big.Int) uint64 {
	if value.Sign() < 0 {
		return uint64(value.Int64())
	}
	return value.Uint64()
}

// sequence completes the shape of an array, or of what a pointer leads to.
func (h *Harness) sequence(shape *Shape, element *syntax.Type, depth int) *Shape {
	if element.Kind == syntax.Void {
		element = h.Home.Target.Basic["unsigned char"]
	}
	if shape.Element = h.shapeOf(slot{typ: element, use: &usage{}}, depth+1); shape.Element == nil {
		return nil
	}
	if ctext.IsText(element) {
		shape.Flags |= Characters
	}
	isPlainNumber := element.Kind == syntax.Integer && element.Enumerators == nil || element.Kind == syntax.Float && element.Size <= 8
	if shape.Kind = Bytes; !isPlainNumber || shape.Most == 1 {
		shape.Kind, shape.Most, shape.Least = List, min(shape.Most, longestList), min(shape.Least, longestList)
		shape.Flags &^= Room | Characters
	}
	shape.Most = min(shape.Most, max(1, longestBuffer/int(element.Size)))
	return h.add(shape)
}

func (h *Harness) pointer(s slot, paired bool, depth int) *Shape {
	element := s.typ.Elem
	shape := &Shape{Type: s.typ, Flags: nullFlags(s), Most: longestBuffer}
	if !element.Const {
		shape.Flags |= Writable
	}
	if element.Kind == syntax.Void && s.use.castTo != nil && !paired {
		element = s.use.castTo.Elem
	}
	isByte := element.Kind == syntax.Integer && element.Size == 1
	isResult := !element.Const && (s.use.written && !s.use.read || !s.use.read && !s.use.asString && s.field == nil || strings.Contains(strings.ToLower(s.name), "out") || strings.Contains(strings.ToLower(s.name), "dest"))
	switch {
	case element.Kind != syntax.Void && (element.Size <= 0 || element.Size > largestValue || !ctext.Spellable(element)), element.IsRecord() && depth > 6:
		return nil
	case ctext.IsText(element) && !paired && (s.use.asPath || pathName.MatchString(s.name)):
		shape.Kind, shape.Choices = Choice, each(fileNames, func(name string) Option {
			return Option{InTest: cstring.Quote(name), InTable: cstring.Quote(name), IsOutputFile: name == fileNames[1]}
		})
		return h.add(shape)
	case paired && (s.use.asString && isByte && !isResult):
		shape.Flags |= Terminated
	case paired:
	case isByte && (ctext.IsText(element) || s.use.asString) && !isResult:
		shape.Flags |= Terminated | Characters
	case element.Kind == syntax.Void:
		shape.Flags, shape.Least = shape.Flags|Guessed|Owned, 64
	case s.use.walked || isByte && s.field != nil || ctext.IsText(element):
		shape.Flags, shape.Least = shape.Flags|Guessed, map[bool]int{true: 64, false: 4}[element.IsArithmetic()]
	default:
		shape.Flags, shape.Least, shape.Most = shape.Flags|Guessed, 1, 1
		if element.Kind == syntax.Integer && element.Size == 4 && s.field == nil && statusName.MatchString(s.name) {
			shape.Flags |= Status
		}
	}
	if s.use.indexedByParameter {
		shape.Flags |= Strided
	}
	if isResult {
		shape.Flags |= Room
	}
	if shape = h.sequence(shape, element, depth); shape != nil && element.Kind == syntax.Pointer && (isResult || !paired) {
		shape.Element.Flags |= Nullable
	}
	return shape
}

func (h *Harness) record(t *syntax.Type, depth int) *Shape {
	if known := h.records[t.Record]; known != nil {
		return known
	}
	if !t.Record.Complete || t.Size <= 0 {
		return nil
	}
	shape := h.add(&Shape{Kind: Record, Type: t})
	h.records[t.Record] = shape
	if lockType.MatchString(t.Typedef) {
		return shape
	}
	fields, hidesPointer := filledFields(t, 0)
	var slots []slot
	for _, field := range fields[:min(len(fields), mostMembers)] {
		slots = append(slots, slot{name: field.Name, typ: field.Type, use: h.member(t, field.Name), field: field})
	}
	shapes := h.shapesOf(slots, depth)
	isPlainChain := !slices.ContainsFunc(slots, func(s slot) bool { return backLink.MatchString(s.name) }) && slices.ContainsFunc(slots, func(s slot) bool { return pointsTo(s.typ, t) })
	for i, member := range shapes {
		if member == nil {
			// A placeholder keeps the places that lengths go by.
			member = h.placeholder()
		}
		if h.assigned[recordKey(t)+"."+slots[i].name] && !isPlainChain && member.Kind != Length || member.Kind == Choice && len(member.Choices) > 0 && member.Choices[0].Stub != nil {
			owned := *member
			owned.Flags |= Owned
			member = h.add(&owned)
		}
		shape.Members = append(shape.Members, Member{slots[i].name, member, slots[i].field})
	}
	if hidesPointer {
		shape.Members = append(shape.Members, Member{Shape: h.placeholder()})
	}
	return shape
}

// placeholder stands for a member that a test leaves as it is. It is always null, so the engine doubts a bad address.
func (h *Harness) placeholder() *Shape {
	return h.add(&Shape{Kind: Choice, Type: h.Home.Target.VoidPointer, Flags: Nullable})
}

// filledFields returns the members that a test gives values: those of anonymous members too, and one of each union. It
// reports whether a union has a pointer among its others.
func filledFields(t *syntax.Type, offset int64) (filled []*syntax.Field, hidesPointer bool) {
	fields := slices.DeleteFunc(slices.Clone(t.Record.Fields), func(f *syntax.Field) bool {
		return f.Offset == syntax.Unknown || f.Name == "" && !f.Type.IsRecord()
	})
	if t.Kind == syntax.Union && len(fields) > 0 {
		chosen := slices.MaxFunc(fields, func(a, b *syntax.Field) int { return cmp.Compare(unionRank(a), unionRank(b)) })
		hidesPointer = slices.ContainsFunc(fields, func(f *syntax.Field) bool { return f != chosen && holdsPointer(f.Type) })
		fields = []*syntax.Field{chosen}
	}
	for _, field := range fields {
		moved := *field
		if moved.Offset += offset; field.Name != "" {
			filled = append(filled, &moved)
			continue
		}
		inner, hides := filledFields(field.Type, moved.Offset)
		filled, hidesPointer = append(filled, inner...), hidesPointer || hides
	}
	return filled, hidesPointer
}

func holdsPointer(t *syntax.Type) bool {
	t = t.Innermost()
	return t.Kind == syntax.Pointer || t.IsRecord() && slices.ContainsFunc(t.Record.Fields, func(f *syntax.Field) bool { return holdsPointer(f.Type) })
}

// unionRank prefers the largest member, and one that holds no address.
func unionRank(f *syntax.Field) int64 {
	return f.Type.Size + 1024*syntax.Truth(f.Type.Kind != syntax.Pointer)
}

func pointsTo(pointer, record *syntax.Type) bool {
	return pointer.Kind == syntax.Pointer && pointer.Elem.Record == record.Record
}
