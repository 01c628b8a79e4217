// Package format reads printf and scanf formats, and checks them against the arguments of their calls.
package format

import (
	"strconv"
	"strings"

	"bist/templates"
)

// Absent stands for a width, a precision or an argument that a conversion does not have.
const Absent = -1

// Conversion is one % directive. Arguments count from the first after the format.
type Conversion struct {
	Text                             string
	Letter                           byte // '[' for a scan set; 0 if the directive is not valid
	Length                           string
	Width, Precision                 int
	Argument                         int
	WidthArgument, PrecisionArgument int  // printf's *
	Allocates                        bool // scanf's m
}

// Format is a parsed format.
type Format struct {
	Conversions []Conversion
	Plain       int // the characters that stand for themselves
	Arguments   int // how many the conversions take
}

type reader struct {
	rest string
	next int // argument
}

// Parse reads a format. It stops after a directive that is not valid, as the library's behaviour is then undefined.
func Parse(kind templates.FormatKind, text string) Format {
	text, _, _ = strings.Cut(text, "\x00")
	var f Format
	for r := (reader{rest: text}); r.rest != ""; {
		if r.rest[0] != '%' || r.skip("%%") {
			if f.Plain++; len(r.rest) == len(text) {
				r.rest = r.rest[1:]
			}
			text = r.rest
			continue
		}
		c := Conversion{Width: Absent, Precision: Absent, Argument: Absent, WidthArgument: Absent, PrecisionArgument: Absent}
		if r.rest = r.rest[1:]; kind == templates.Scanf {
			r.scanning(&c)
		} else {
			r.printing(&c)
		}
		c.Text, text = text[:len(text)-len(r.rest)], r.rest
		f.Conversions = append(f.Conversions, c)
		f.Arguments = max(f.Arguments, c.Argument+1, c.WidthArgument+1, c.PrecisionArgument+1)
		if c.Letter == 0 {
			break
		}
	}
	return f
}

func (r *reader) skip(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

func (r *reader) number() int {
	rest := strings.TrimLeft(r.rest, "0123456789")
	value, err := strconv.ParseInt(r.rest[:len(r.rest)-len(rest)], 10, 32)
	if r.rest = rest; err != nil {
		return Absent
	}
	return int(value)
}

// position reads the "2$" that names an argument.
func (r *reader) position() int {
	before := r.rest
	if n := r.number(); n > 0 && r.skip("$") {
		return n - 1
	}
	r.rest = before
	return Absent
}

func (r *reader) argument(position int) int {
	if position != Absent {
		return position
	}
	r.next++
	return r.next - 1
}

func (r *reader) lengthAndLetter(c *Conversion, letters string) {
	for _, length := range []string{"hh", "ll", "wf", "DD", "h", "l", "j", "z", "Z", "t", "L", "q", "w", "H", "D"} {
		if r.skip(length) {
			if c.Length = length; length[0] == 'w' {
				r.number()
			}
			break
		}
	}
	if r.rest != "" {
		if strings.IndexByte(letters, r.rest[0]) >= 0 {
			c.Letter = r.rest[0]
		}
		r.rest = r.rest[1:]
	}
	if c.Letter == 'C' || c.Letter == 'S' {
		c.Letter, c.Length = c.Letter+'a'-'A', "l"
	}
}

func (r *reader) printing(c *Conversion) {
	position := r.position()
	r.rest = strings.TrimLeft(r.rest, "-+ #0'I")
	if r.skip("*") {
		c.WidthArgument = r.argument(r.position())
	} else {
		c.Width = r.number()
	}
	if r.skip(".*") {
		c.PrecisionArgument = r.argument(r.position())
	} else if r.skip(".") {
		c.Precision = max(r.number(), 0)
	}
	if r.lengthAndLetter(c, "diouxXbBeEfFgGaAcCsSpnm%"); c.Letter != 0 && c.Letter != 'm' && c.Letter != '%' {
		c.Argument = r.argument(position)
	}
}

func (r *reader) scanning(c *Conversion) {
	position := r.position()
	flags := r.rest[:len(r.rest)-len(strings.TrimLeft(r.rest, "*'I"))]
	r.rest = r.rest[len(flags):]
	c.Width, c.Allocates = r.number(), r.skip("m")
	if r.lengthAndLetter(c, "diouxXbeEfFgGaAcCsSpn[%"); c.Letter == '[' {
		r.skip("^")
		r.skip("]")
		var closed bool
		if _, r.rest, closed = strings.Cut(r.rest, "]"); !closed {
			c.Letter = 0
		}
	}
	if c.Letter != 0 && c.Letter != '%' && !strings.Contains(flags, "*") {
		c.Argument = r.argument(position)
	}
}

// IsInteger reports a conversion of an integer to or from digits.
func (c Conversion) IsInteger() bool { return strings.IndexByte("diouxXbB", c.Letter) >= 0 }

// IsFloat reports a conversion of a floating value.
func (c Conversion) IsFloat() bool { return strings.IndexByte("eEfFgGaA", c.Letter) >= 0 }

// IsString reports a conversion of a terminated string.
func (c Conversion) IsString() bool { return c.Letter == 's' || c.Letter == '[' }
