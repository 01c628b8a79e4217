package parser

import (
	"sort"
	"strconv"
	"strings"

	"bist/preproc/syntax"
)

// recordLayout lays out a record by the System V rules.
type recordLayout struct {
	union, packed, unknown bool
	most                   int64 // the limit of #pragma pack
	bits, end, align       int64
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

// alignment returns what the attributes ask for. Anything but a plain number leaves the layout unknown.
func (r *recordLayout) alignment(attributes []attribute) (align int64) {
	for _, a := range attributes {
		if a.name != "aligned" {
			continue
		}
		var n int64
		if len(a.args) == 1 {
			n, _ = strconv.ParseInt(a.args[0].Text, 0, 64)
		}
		r.unknown, align = r.unknown || n <= 0, max(align, n)
	}
	return align
}

func (r *recordLayout) fieldAlign(t *syntax.Type, attributes []attribute) int64 {
	align := t.Align
	if r.packed || hasAttribute(attributes, "packed") {
		align = 1
	}
	return max(1, min(max(align, r.alignment(attributes)), r.most))
}

func (r *recordLayout) place(f *syntax.Field, attributes []attribute) {
	align, size := r.fieldAlign(f.Type, attributes), f.Type.Size
	r.align = max(r.align, align)
	r.occupy(f, roundUp(r.bits, align*8), max(size, 0)*8)
	if flexible := f.Type.Kind == syntax.Array && !f.Type.VLA && f.Type.Elem.Size != syntax.Unknown; size == syntax.Unknown && !flexible || f.Type.Align == 0 {
		r.unknown, f.Offset = true, syntax.Unknown
	}
}

func (r *recordLayout) placeBits(f *syntax.Field, attributes []attribute) {
	align, start, width := r.fieldAlign(f.Type, attributes), r.bits, int64(f.Bits)
	r.unknown = r.unknown || f.Type.Size == syntax.Unknown || hasAttribute(attributes, "aligned")
	if unit := max(1, f.Type.Align) * 8; width == 0 || align == f.Type.Align && !r.packed && start%unit+width > f.Type.Size*8 {
		start = roundUp(start, unit)
	}
	if f.Name != "" {
		r.align = max(r.align, align)
	}
	r.occupy(f, start, width)
}

func (r *recordLayout) occupy(f *syntax.Field, start, bits int64) {
	f.Offset, f.Shift, r.end = start/8, int(start%8), max(r.end, start+bits)
	if !r.union {
		r.bits = start + bits
		if r.unknown {
			f.Offset = syntax.Unknown
		}
	}
}

func (r *recordLayout) size() int64 {
	if r.unknown {
		return syntax.Unknown
	}
	return roundUp(r.end, r.align*8) / 8
}

// packChange is the limit on alignment from a token on.
type packChange struct {
	token int
	most  int64
}

func packChanges(tokens []syntax.Token, usual int64) []packChange {
	changes := []packChange{{-1, usual}}
	var saved []int64
	for i := range tokens {
		if tokens[i].Kind != syntax.Directive {
			continue
		}
		pragma := packPragma.FindStringSubmatch(tokens[i].Text)
		if pragma == nil {
			continue
		}
		most := changes[len(changes)-1].most
		for word := range strings.SplitSeq(pragma[1], ",") {
			word = strings.TrimSpace(word)
			switch n, _ := strconv.ParseInt(word, 0, 64); {
			case word == "push":
				saved = append(saved, most)
			case word == "pop" && len(saved) > 0:
				most, saved = saved[len(saved)-1], saved[:len(saved)-1]
			case word == "":
				most = changes[0].most
			case n > 0:
				most = n
			}
		}
		changes = append(changes, packChange{i, most})
	}
	return changes
}

func (l *lowering) packAt(token int) int64 {
	return l.packing[sort.Search(len(l.packing), func(i int) bool { return l.packing[i].token > token })-1].most
}
