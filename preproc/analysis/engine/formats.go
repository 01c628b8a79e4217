package engine

import (
	"fmt"
	"strconv"

	"bist/internal/finding"
	"bist/preproc/analysis/format"
	"bist/preproc/syntax"
	"bist/templates"
)

// text bounds the length of what a printf makes.
type text struct {
	known       bool
	least, most int64
	measured    bool // the program has asked for the length of each string without a bound
}

// convertArguments does what the conversions of a format do to their arguments.
func (m *machine) convertArguments(s *state, c *libraryCall) {
	at, first := c.values[c.Format.At], int(c.Format.First)
	m.readString(s, at, c.width(c.Format.At), most, m.argument(c.call, int(c.Format.At)))
	if c.Format.First == templates.None {
		for i := int(c.Format.At) + 1; i < len(c.values); i++ {
			m.handOver(s, c.call, i)
		}
		if c.Format.Kind == templates.Scanf {
			m.suffer(s, outsideEffects)
		}
		return
	}
	literal := m.symbols[m.rootOf(at)].literal
	var parsed format.Format
	if literal != nil && !c.Format.Wide && at.sym == m.rootOf(at) && at.offset == 0 {
		parsed = format.Parse(c.Format.Kind, literal.Text)
		c.produced = text{known: true, least: int64(parsed.Plain), most: int64(parsed.Plain), measured: true}
	}
	if c.Format.Kind == templates.Scanf {
		for _, conversion := range parsed.Conversions {
			if i := first + conversion.Argument; conversion.Argument != format.Absent && i < len(c.values) && c.Args[i].Type.Pointer {
				m.scanInto(s, c, conversion, i)
			}
		}
		for _, v := range c.values[first:] {
			m.clobber(s, v, endless)
		}
		return
	}
	for _, conversion := range parsed.Conversions {
		i := first + conversion.Argument
		if conversion.Letter == 0 || i >= len(c.values) {
			c.produced.known = false
			break
		}
		low, high := int64(0), int64(longestMessage)
		if conversion.Argument != format.Absent {
			low, high = m.print(s, c, conversion, i)
		}
		if conversion.WidthArgument != format.Absent && first+conversion.WidthArgument < len(c.values) {
			width := m.domain(s, c.values[first+conversion.WidthArgument])
			high = max(high, min(width.high, unbounded), -max(width.low, -unbounded))
		}
		c.produced.least += max(low, int64(conversion.Width))
		c.produced.most += max(high, int64(conversion.Width))
	}
}

const (
	longestMessage = 64  // of %m
	longestWhole   = 310 // the digits of a double before its point, with a sign
)

// print uses the argument of one conversion, and returns the least and most characters that it makes.
func (m *machine) print(s *state, c *libraryCall, conversion format.Conversion, i int) (low, high int64) {
	v, precision := c.values[i], int64(conversion.Precision)
	highest := precision
	if star := int(c.Format.First) + conversion.PrecisionArgument; conversion.PrecisionArgument != format.Absent {
		if highest = unbounded; star < len(c.values) && m.domain(s, c.values[star]).low >= 0 {
			highest = min(m.domain(s, c.values[star]).high, unbounded)
		}
	}
	switch letter := conversion.Letter; {
	case letter == 's' && c.Args[i].Type.Pointer:
		return m.printString(s, c, conversion, i, highest)
	case letter == 'n':
		m.clobber(s, v, endless)
		return 0, 0
	case letter == 'c':
		return 1, 1 + 5*syntax.Truth(conversion.Length != "")
	case conversion.IsFloat():
		if highest < 0 {
			highest = 6
		}
		if letter == 'f' || letter == 'F' {
			return 1, longestWhole + 1 + highest
		}
		return 1, highest + map[byte]int64{'g': 7, 'G': 7, 'e': 8, 'E': 8, 'a': 18, 'A': 18}[letter]
	}
	low, high = digits(conversion, m.domain(s, v).meet(domainOf(c.Args[i].Type)), c.Args[i].Type.Bits)
	return max(low, precision), max(high, highest+syntax.Truth(highest > high))
}

func (m *machine) printString(s *state, c *libraryCall, conversion format.Conversion, i int, precision int64) (low, high int64) {
	v, width, limit := c.values[i], 1+3*syntax.Truth(conversion.Length != ""), int64(most)
	if conversion.PrecisionArgument != format.Absent {
		limit = 0
	} else if precision >= 0 {
		limit = precision
	}
	if limit > 0 {
		m.readString(s, v, width, limit, m.argument(c.call, i))
	}
	if len(c.Writes) == 0 {
		return 0, unbounded
	}
	length := m.lengthOf(s, v, width, c.Args[i].Room)
	d := m.domain(s, length)
	if length.origin == silent {
		d.low = 0
	}
	if precision >= 0 {
		return min(d.low, limit), min(d.high, precision)
	}
	c.produced.measured = c.produced.measured && (d.high < unbounded/2 || m.isMeasured(length) || m.asksForLength(c, i))
	return d.low, d.high
}

// digits returns the least and most characters of an integer or a pointer.
func digits(conversion format.Conversion, d domain, bits uint8) (low, high int64) {
	base, signed := map[byte]int{'x': 16, 'X': 16, 'p': 16, 'o': 8, 'b': 2, 'B': 2}[conversion.Letter], false
	if base == 0 {
		base, signed = 10, conversion.Letter != 'u'
	}
	if narrow := map[string]uint8{"hh": 8, "h": 16}[conversion.Length]; narrow > 0 {
		bits = narrow
	} else {
		bits = max(bits, 32)
	}
	count := func(n int64) int64 {
		if signed {
			return int64(len(strconv.FormatInt(n, base)))
		}
		return int64(len(strconv.FormatUint(uint64(n)<<(64-bits)>>(64-bits), base)))
	}
	if low, high = 1, max(count(d.low), count(d.high)); d.isSingle() {
		low = high
	} else if !signed && (d.low < 0 || bits < 32) {
		high = count(-1)
	}
	if flagged := conversion.Text[1]; flagged == '#' || conversion.Letter == 'p' {
		high += 2
	} else if flagged == '+' || flagged == ' ' {
		high++
	}
	return low, high
}

func (m *machine) scanInto(s *state, c *libraryCall, conversion format.Conversion, i int) {
	target, u := c.values[i], m.argument(c.call, i)
	if u.writes = true; !m.checkAccess(s, target, constant(1), u) || !conversion.IsString() || conversion.Allocates {
		return
	}
	room, known := m.roomAt(target, u)
	known = known && room.sym == number && conversion.Length == ""
	limit := int64(unbounded)
	if conversion.Width != format.Absent {
		limit = int64(conversion.Width)
	}
	if len(c.Reads) > 0 && c.Reads[0].String {
		input := c.Reads[0].At
		limit = min(limit, m.domain(s, m.lengthOf(s, c.values[input], c.width(input), c.Args[input].Room)).high)
	}
	if known && limit < room.offset || !known && conversion.Width != format.Absent {
		return
	}
	f := &fault{faultKey: faultKey{u.site, finding.RiskyCall}, hint: "give the conversion a width, one less than the size of the buffer"}
	f.may = fmt.Sprintf("`%s` has no width, so `%s` may write past the end of `%s`", conversion.Text, u.site.Subject, u.pointer)
	if conversion.Width != format.Absent {
		f.may = fmt.Sprintf("`%s` may write %s into `%s`, which has room for %d", conversion.Text, bytes(limit+1), u.pointer, room.offset)
	}
	if known && conversion.Letter == 's' {
		f.hint = fmt.Sprintf("write %%%ds, which leaves room for the terminator", room.offset-1)
	}
	m.raise(s, f)
}
